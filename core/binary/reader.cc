#include "core/binary/reader.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "core/binary/debug_reader.h"
#include "core/binary/id_table.h"
#include "core/binary/word_stream.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/workgroup_size.h"

namespace spvlegal {
namespace {

// A WorkgroupSize constant overrides the size of every entry point, so it must not outlive its own input. It becomes a
// plain constant, and an execution mode of the entry points from `first_entry` on.
void ConfineWorkgroupSize(Module& module, size_t first_entry) {
  Inst* size = FindWorkgroupSize(module);
  if (!size || !IsVector(size->type()) || Lanes(size->type()) != 3) return;
  ExecutionMode mode = {spv::ExecutionModeLocalSizeId, {}};
  for (uint32_t axis = 0; axis < 3; ++axis) {
    Inst* length = nullptr;
    if (size->op() == spv::OpSpecConstantOp) {
      length = module.Intern(size->op(), size->type()->arg(0), {Lit(spv::OpCompositeExtract), size, Lit(axis)});
    } else if (ListsParts(size) && (IsReplicated(size) || axis < size->size())) {
      length = ListedPart(size, axis);
    }
    // The verifier has yet to run, and refuses these.
    if (!length || !IsInt(length->type())) return;
    mode.operands.emplace_back(length);
  }
  std::erase(module.pinned, size);
  size->set_attributes(nullptr);
  if (std::ranges::all_of(mode.operands, [](Operand axis) { return ConstantBits(axis.id()).has_value(); })) {
    mode.mode = spv::ExecutionModeLocalSize;
    for (Operand& axis : mode.operands) axis = Lit(ConstantBits(axis.id()).value_or(1));
  }
  for (EntryPoint& entry : std::span(module.entry_points).subspan(first_entry)) {
    if (!HasWorkgroups(entry.model)) continue;
    std::erase_if(entry.modes, [](const ExecutionMode& each) {
      return each.mode == spv::ExecutionModeLocalSize || each.mode == spv::ExecutionModeLocalSizeId;
    });
    entry.modes.push_back(mode);
  }
}

bool IsVariable(spv::Op op) { return op == spv::OpVariable || op == spv::OpUntypedVariableKHR; }

class Reader {
 public:
  Reader(std::span<const uint32_t> words, Module& module)
      : stream_(words), module_(module), debug_(stream_, module), ids_(stream_, module, debug_) {}

  void Read() {
    const bool is_first_input = module_.version == 0;
    const size_t first_entry = module_.entry_points.size();
    ConfineWorkgroupSize(module_, 0);
    module_.version = std::max(module_.version, stream_.version());
    module_.instruction_limit += limits::kGrowthFactor * stream_.size();

    // Annotations come first, since they are part of what a type is.
    uint32_t offset = kHeaderWords;
    for (; offset < stream_.size() && stream_.At(offset).op != spv::OpFunction; offset = stream_.At(offset).end) {
      ids_.Annotate(stream_.At(offset));
    }
    for (offset = kHeaderWords; offset < stream_.size();) {
      const RawInst inst = stream_.At(offset);
      offset = inst.end;
      if (!debug_.Consume(inst)) ReadInstruction(inst);
    }
    if (function_) throw FatalError(Code::kMalformed, "the input is truncated: its last function has no end");
    if (memory_model_.offset == 0) throw FatalError(Code::kMalformed, "the module has no OpMemoryModel");
    ReadMemoryModel(is_first_input);
    TypePointers(module_);
    for (const RawInst& inst : entry_points_) ReadEntryPoint(inst);
    for (const RawInst& inst : modes_) ReadExecutionMode(inst);
    if (!is_first_input) ConfineWorkgroupSize(module_, first_entry);
  }

  std::vector<Inst*> Nodes() const { return ids_.Nodes(); }

 private:
  void ReadInstruction(const RawInst& inst) {
    if (IsInternedOp(inst)) {
      Inst* global = ids_.Define(inst);
      if (global->Has(spv::DecorationSpecId) || global->Has(spv::DecorationBuiltIn)) module_.pinned.push_back(global);
    } else if (IsVariable(inst.op) && inst[0] != spv::StorageClassFunction) {
      module_.variables.push_back(Define(inst));
    } else if (function_) {
      ReadInFunction(inst);
    } else {
      ReadAtTopLevel(inst);
    }
  }

  Inst* Define(const RawInst& inst) {
    Inst* node = ids_.Define(inst);
    if (const LocationId location = debug_.location()) node->set_location(location);
    return node;
  }

  void ReadAtTopLevel(const RawInst& inst) {
    switch (inst.op) {
      case spv::OpCapability: module_.Declare(static_cast<spv::Capability>(ids_.Decode(inst)[0].literal())); break;
      case spv::OpExtension: module_.DeclareExtension(inst.Text(0)); break;
      case spv::OpMemoryModel: memory_model_ = inst; break;
      case spv::OpEntryPoint: entry_points_.push_back(inst); break;
      case spv::OpExecutionMode:
      case spv::OpExecutionModeId: modes_.push_back(inst); break;
      case spv::OpVariable:
      case spv::OpUntypedVariableKHR:
        // clang leaves some constant tables in the private address space, which its translators call Function.
        module_.variables.push_back(Define(inst));
        module_.variables.back()->set_operand(0, Lit(spv::StorageClassPrivate));
        break;
      case spv::OpExtInst: module_.pinned.push_back(ids_.Define(inst)); break;
      case spv::OpFunction:
        function_ = AsFunction(Define(inst));
        module_.functions.push_back(function_);
        parameters_.clear();
        break;
      case spv::OpName:
      case spv::OpMemberName: break;
      case spv::OpTypeForwardPointer:
      case spv::OpDecorate:
      case spv::OpDecorateId:
      case spv::OpDecorateString:
      case spv::OpMemberDecorate:
      case spv::OpMemberDecorateIdEXT:
      case spv::OpMemberDecorateString:
      case spv::OpDecorationGroup:
      case spv::OpGroupDecorate:
      case spv::OpGroupMemberDecorate:
        if (seen_function_) WordStream::Refuse(inst, "it stands after a function");
        break;
      case spv::OpGraphARM:
      case spv::OpGraphConstantARM:
      case spv::OpGraphEntryPointARM:
        throw FatalError(Code::kUnsupported, "data graphs (SPV_ARM_graph) cannot be rewritten");
      default: WordStream::Refuse(inst, "it stands outside a function");
    }
  }

  void ReadInFunction(const RawInst& inst) {
    const bool is_structure =
        inst.op == spv::OpLabel || inst.op == spv::OpFunctionEnd || inst.op == spv::OpFunctionParameter;
    if (is_structure && block_) WordStream::Refuse(inst, "the block before it has no terminator");
    if (inst.op == spv::OpFunctionParameter) {
      if (function_->entry()) WordStream::Refuse(inst, "it stands after a block");
      parameters_.push_back(Define(inst));
    } else if (inst.op == spv::OpLabel) {
      block_ = AsBlock(ids_.Define(inst));
      function_->Insert(block_);
    } else if (inst.op == spv::OpFunctionEnd) {
      EndFunction(inst);
    } else {
      if (!block_ || inst.op == spv::OpFunction) WordStream::Refuse(inst, "it is not inside a block");
      ReadCode(inst);
    }
  }

  void ReadCode(const RawInst& inst) {
    Inst* code = Define(inst);
    block_->Insert(code);
    if (inst.op == spv::OpFunctionCall && code->arg(0)->op() != spv::OpFunction) {
      module_.Rewrite(code, spv::OpFunctionPointerCallINTEL, code->operands());
    } else if (inst.op == spv::OpExtInst && debug_.IsAbort(inst)) {
      // The set, the number and the kind of abort come before the format.
      const bool has_format = code->size() > 3 && code->arg(3)->op() == spv::OpString;
      module_.Rewrite(code, kOpAbort,
                      has_format ? Operands(code->operands().subspan(3)) : Operands({module_.String("")}));
      code->set_type(nullptr);
    } else if (IsTerminator(inst.op)) {
      block_ = nullptr;
      debug_.EndBlock();
    }
  }

  void EndFunction(const RawInst& inst) {
    // rust-gpu leaves out the parameters of an import; those made from the function's type then stand in.
    if (function_->entry() || !parameters_.empty()) {
      if (parameters_.size() != function_->parameters().size()) {
        WordStream::Refuse(inst, "the function's parameters do not match its type");
      }
      module_.SetParameters(function_, parameters_);
    }
    function_ = nullptr;
    seen_function_ = true;
    debug_.EndBlock();
  }

  void ReadMemoryModel(bool is_first_input) {
    ids_.Decode(memory_model_);
    const auto addressing = static_cast<spv::AddressingModel>(memory_model_[0]);
    const auto model = static_cast<spv::MemoryModel>(memory_model_[1]);
    const bool is_kernel = addressing == spv::AddressingModelPhysical32 ||
                           addressing == spv::AddressingModelPhysical64 || model == spv::MemoryModelOpenCL;
    const bool is_wide =
        addressing == spv::AddressingModelPhysical64 || addressing == spv::AddressingModelPhysicalStorageBuffer64;
    if (!is_first_input && (is_kernel != module_.from_kernel || (is_kernel && addressing != module_.addressing))) {
      throw FatalError(Code::kLinkConflict, "the inputs have different addressing models");
    }
    module_.from_kernel = is_kernel;
    if (is_wide) module_.pointer_bytes = 8;
    if (is_first_input || is_wide) module_.addressing = addressing;
    if (is_first_input) {
      module_.memory_model = model;
    } else if ((model == spv::MemoryModelVulkan) != (module_.memory_model == spv::MemoryModelVulkan)) {
      // The older model promises more. The capability tells that some code may need the newer one all the same.
      module_.memory_model = spv::MemoryModelGLSL450;
      module_.Declare(spv::CapabilityVulkanMemoryModel);
    }
  }

  void ReadEntryPoint(const RawInst& inst) {
    const Operands operands = ids_.Decode(inst);
    if (operands[1].id()->op() != spv::OpFunction) WordStream::Refuse(inst, "it names no function");
    EntryPoint entry = {static_cast<spv::ExecutionModel>(inst[0]), AsFunction(operands[1].id()),
                        std::string(inst.Text(2))};
    for (const Operand& operand : operands.subspan(2)) {
      if (operand.is_id() && operand.id()->op() == spv::OpVariable && !operand.id()->parent()) {
        entry.interface.push_back(operand.id());
      }
    }
    entries_of_function_.emplace(inst[1], module_.entry_points.size());
    module_.entry_points.push_back(std::move(entry));
  }

  void ReadExecutionMode(const RawInst& inst) {
    const Operands operands = ids_.Decode(inst, 2);
    const auto [first, last] = entries_of_function_.equal_range(inst[0]);
    for (auto each = first; each != last; ++each) {
      module_.entry_points[each->second].modes.push_back(
          {static_cast<spv::ExecutionMode>(inst[1]), {operands.begin(), operands.end()}});
    }
  }

  WordStream stream_;
  Module& module_;
  DebugReader debug_;
  IdTable ids_;
  RawInst memory_model_;
  std::vector<RawInst> entry_points_;
  std::vector<RawInst> modes_;
  std::unordered_multimap<uint32_t, size_t> entries_of_function_;
  Function* function_ = nullptr;
  Block* block_ = nullptr;
  std::vector<Inst*> parameters_;
  bool seen_function_ = false;
};

}  // namespace

void ReadModule(std::span<const uint32_t> words, Module& module) { Reader(words, module).Read(); }

std::vector<Inst*> ReadModuleWithIds(std::span<const uint32_t> words, Module& module) {
  Reader reader(words, module);
  reader.Read();
  return reader.Nodes();
}

}  // namespace spvlegal
