#include "core/binary/function_reader.h"

#include <algorithm>

#include "core/binary/ignored_hints.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"

namespace spvlegal {

void FunctionReader::Read(const RawInst& start) {
  function_ = AsFunction(Define(start));
  debug_.StartFunction(function_);
  parameters_.clear();
  RawInst inst = stream_.At(start.end);
  for (; inst.op != spv::OpFunctionEnd; inst = stream_.At(inst.end)) {
    if (!debug_.Consume(inst) && !IsIgnoredHint(inst)) ReadInstruction(inst);
  }
  if (block_) WordStream::Refuse(inst, "the block before it has no terminator");
  // rust-gpu leaves out the parameters of an import; those made from the function's type then stand in.
  if (!function_->entry() && parameters_.empty()) return;
  if (parameters_.size() != function_->parameters().size()) {
    WordStream::Refuse(inst, "the function's parameters do not match its type");
  }
  module_.SetParameters(function_, parameters_);
}

Inst* FunctionReader::Define(const RawInst& inst) {
  Inst* node = ids_.Define(inst);
  if (const LocationId location = debug_.location()) node->set_location(location);
  return node;
}

void FunctionReader::ReadInstruction(const RawInst& inst) {
  if (IsInternedOp(inst) || ids_.IsSymbol(inst)) {
    ids_.Get(inst.result, inst);
    return;
  }
  const bool is_structure = inst.op == spv::OpLabel || inst.op == spv::OpFunctionParameter;
  if (is_structure && block_) WordStream::Refuse(inst, "the block before it has no terminator");
  if (inst.op == spv::OpFunctionParameter) {
    if (function_->entry()) WordStream::Refuse(inst, "it stands after a block");
    parameters_.push_back(Define(inst));
  } else if (inst.op == spv::OpLabel) {
    block_ = AsBlock(ids_.Define(inst));
    function_->Insert(block_);
  } else {
    if (!block_) WordStream::Refuse(inst, "it is not inside a block");
    ReadCode(inst);
  }
}

void FunctionReader::ReadCode(const RawInst& inst) {
  Inst* code = Define(inst);
  block_->Insert(code);
  debug_.NoteCode(code);
  if (inst.op == spv::OpFunctionCall && code->arg(0)->op() != spv::OpFunction) {
    module_.Rewrite(code, spv::OpFunctionPointerCallINTEL, code->operands());
  } else if (inst.op == spv::OpExtInst && debug_.IsAbort(inst)) {
    // The set, the number and the kind of abort come before the format.
    const bool has_format = code->size() > 3 && code->arg(3)->op() == spv::OpString;
    module_.Rewrite(code, kOpAbort,
                    has_format ? Operands(code->operands().subspan(3)) : Operands({module_.String("")}));
    code->set_type(nullptr);
  } else if (IsPtrAccessChain(inst.op) || inst.op == spv::OpPtrDiff) {
    StateStride(inst, code);
  } else if (inst.op == spv::OpImageQueryFormat || inst.op == spv::OpImageQueryOrder) {
    // LLVM's back end takes the result for that of the OpenCL C function.
    constexpr uint32_t kLlvmBackEnd = 43;
    if (stream_.generator() == kLlvmBackEnd && stream_.generator_version() <= 22)
      module_.Decorate(code, kGivesOpenClValue);
  } else if (IsTerminator(inst.op)) {
    block_ = nullptr;
    debug_.EndBlock();
  }
}

// Languages differ in how they pad structs and vectors of three lanes, and Rust has two such vectors, which only their
// ids tell apart. So a step over one goes through a pointer type that states the stride of the input's own arrays.
void FunctionReader::StateStride(const RawInst& inst, Inst* step) {
  const Inst* type = step->arg(0)->type();
  if (module_.semantics.has_c_layout || !IsPointer(type) || type->Has(spv::DecorationArrayStride)) return;
  const RawInst element = stream_.Definition(stream_.Definition(stream_.Definition(inst[0]).type)[1]);
  if (element.op != spv::OpTypeStruct && (element.op != spv::OpTypeVector || element[1] != 3)) return;
  const std::optional<uint32_t> stride = StrideOf(element.result);
  if (!stride) return;
  const Decoration stated = module_.NewDecoration(spv::DecorationArrayStride, {Lit(*stride)});
  Inst* strided = module_.Intern(spv::OpTypePointer, nullptr, type->operands(),
                                 module_.NewAttributes({.decorations = {&stated, 1}}));
  for (uint32_t i = 0; i < (inst.op == spv::OpPtrDiff ? 2 : 1); ++i) {
    if (step->arg(i)->type() != type) continue;
    step->set_operand(i, Builder(module_).Before(step).Emit(spv::OpBitcast, strided, {step->arg(i)}));
  }
}

std::optional<uint32_t> FunctionReader::StrideOf(uint32_t element) {
  if (const std::optional<uint32_t> size = annotations_.StatedSize(element)) return size;
  for (; !arrays_.empty(); arrays_.pop_back()) {
    const RawInst array = stream_.At(arrays_.back());
    const RawInst stride = annotations_.Find(array.result, spv::DecorationArrayStride);
    if (stride.offset == 0) continue;
    uint32_t& least = strides_.try_emplace(array[0], stride[2]).first->second;
    least = std::min(least, stride[2]);
  }
  const auto found = strides_.find(element);
  return found == strides_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace spvlegal
