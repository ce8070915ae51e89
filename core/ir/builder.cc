#include "core/ir/builder.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/fold.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// The operand that leaves the other one unchanged when it stands on the right.
std::optional<uint64_t> Identity(spv::Op op, uint32_t width) {
  switch (op) {
    case spv::OpIAdd:
    case spv::OpISub:
    case spv::OpBitwiseOr:
    case spv::OpBitwiseXor:
    case spv::OpShiftLeftLogical:
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic: return 0;
    case spv::OpIMul:
    case spv::OpUDiv: return 1;
    case spv::OpBitwiseAnd: return LowBits(width);
    default: return std::nullopt;
  }
}

bool Commutes(spv::Op op) {
  return op == spv::OpIAdd || op == spv::OpIMul || op == spv::OpBitwiseAnd || op == spv::OpBitwiseOr ||
         op == spv::OpBitwiseXor;
}

bool IsUnmarked(const Inst* inst, spv::Op op) { return inst->op() == op && inst->zombie().empty(); }

}  // namespace

Builder& Builder::Before(Inst* inst) {
  block_ = inst->block();
  before_ = inst;
  location_ = inst->location();
  no_contraction_ = inst->attributes() && inst->Has(spv::DecorationNoContraction);
  return *this;
}

Builder& Builder::After(Inst* inst) {
  Before(inst);
  before_ = inst->next();
  while (Is(before_, spv::OpPhi) || Is(before_, spv::OpVariable)) before_ = before_->next();
  return *this;
}

Builder& Builder::AtStart(Block* block) {
  block_ = block;
  before_ = block->first_code();
  location_ = before_ ? before_->location() : 0;
  return *this;
}

Builder& Builder::BeforeExit(Block* block) { return Before(block->merge() ? block->merge() : block->terminator()); }

Builder& Builder::AtEnd(Block* block) {
  block_ = block;
  before_ = nullptr;
  return *this;
}

Builder& Builder::StartFunction(Function* function) {
  function->Insert(module_.NewBlock());
  location_ = 0;
  no_contraction_ = false;
  return AtEnd(function->entry());
}

Inst* Builder::Emit(spv::Op op, Inst* type, Operands operands) {
  Inst* inst = module_.NewInst(op, type, operands);
  inst->set_location(location_);
  if (no_contraction_ && TakesNoContraction(op, type)) module_.Decorate(inst, spv::DecorationNoContraction);
  while (before_ && !before_->parent()) before_ = before_->next();
  block_->Insert(inst, before_);
  return inst;
}

void Builder::Replace(Inst* old, Inst* value) {
  if (old->attributes() && value->block() && value->index() > old->index()) {
    if (value->name().empty() && !old->name().empty()) module_.SetName(value, old->name());
    for (const spv::Decoration kind : {spv::DecorationNonUniform, spv::DecorationRelaxedPrecision}) {
      if (old->Has(kind)) module_.Decorate(value, kind);
    }
  }
  if (before_ == old && value != old) before_ = old->next();
  old->ReplaceWith(value);
}

Inst* Builder::Fold(spv::Op op, Inst* a, Inst* b) {
  if (!IsInt(a->type())) return nullptr;
  const uint32_t width = BitWidth(a->type());
  const std::optional<uint64_t> left = ConstantBits(a);
  const std::optional<uint64_t> right = ConstantBits(b);
  if (left && right) {
    if (const std::optional<uint64_t> bits = Evaluate(op, *left, *right, width)) return module_.Int(a->type(), *bits);
  }
  if (right && right == Identity(op, width)) return a;
  if (left && Commutes(op) && left == Identity(op, width) && a->type() == b->type()) return b;
  if ((op == spv::OpIMul || op == spv::OpBitwiseAnd) && (left == 0U || right == 0U)) return module_.Null(a->type());
  return nullptr;
}

Inst* Builder::Binary(spv::Op op, Inst* a, Inst* b) {
  Inst* folded = Fold(op, a, b);
  return folded ? folded : Emit(op, a->type(), {a, b});
}

Inst* Builder::Compare(spv::Op op, Inst* a, Inst* b) {
  const std::optional<uint64_t> left = ConstantBits(a);
  const std::optional<uint64_t> right = ConstantBits(b);
  if (left && right && IsInt(a->type())) {
    if (const std::optional<uint64_t> holds = Evaluate(op, *left, *right, BitWidth(a->type()))) {
      return module_.Bool(*holds != 0);
    }
  }
  return Emit(op, module_.VectorType(module_.BoolType(), Lanes(a->type())), {a, b});
}

Inst* Builder::Select(Inst* condition, Inst* if_true, Inst* if_false) {
  if (const std::optional<uint64_t> known = ConstantBits(condition)) return *known != 0 ? if_true : if_false;
  return if_true == if_false ? if_true : Emit(spv::OpSelect, if_true->type(), {condition, if_true, if_false});
}

Inst* Builder::Bitcast(Inst* type, Inst* value) {
  if (IsUnmarked(value, spv::OpBitcast) && IsPointer(value->arg(0)->type()) == IsPointer(value->type())) {
    value = value->arg(0);
  }
  if (value->type() == type) return value;
  const std::optional<uint64_t> bits = ConstantBits(value);
  if (bits && (IsInt(type) || IsFloat(type))) return module_.Int(type, *bits);
  return Emit(spv::OpBitcast, type, {value});
}

Inst* Builder::ResizeInt(Inst* type, Inst* value, bool sign_extend) {
  const uint32_t from = BitWidth(value->type());
  const uint32_t to = BitWidth(type);
  if (from == to) return Bitcast(type, value);
  if (const std::optional<uint64_t> bits = ConstantBits(value); bits && to <= 64) {
    return module_.Int(type, sign_extend ? static_cast<uint64_t>(SignExtend(*bits, from)) : *bits);
  }
  const bool is_conversion = IsUnmarked(value, spv::OpUConvert) || IsUnmarked(value, spv::OpSConvert);
  if (to < from && is_conversion && !value->Has(spv::DecorationSaturatedConversion)) {
    return ResizeInt(type, value->arg(0), value->op() == spv::OpSConvert);
  }
  if (sign_extend && to > from) return Emit(spv::OpSConvert, type, {value});
  // OpUConvert has to give an unsigned type.
  return Bitcast(type, Emit(spv::OpUConvert, module_.VectorType(module_.IntType(to), Lanes(type)), {value}));
}

Inst* Builder::Glsl(uint32_t instruction, Inst* type, Operands arguments) {
  std::vector<Operand> operands = {module_.InstructionSet("GLSL.std.450"), Lit(instruction)};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return Emit(spv::OpExtInst, type, operands);
}

Inst* Builder::Call(Function* callee, Operands arguments) {
  std::vector<Operand> operands = {callee};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return Emit(spv::OpFunctionCall, callee->type(), operands);
}

Inst* Builder::Extract(Inst* composite, uint32_t index) {
  Inst* type = PartType(composite->type(), index);
  if (composite->zombie().empty()) {
    switch (composite->op()) {
      case spv::OpConstantNull: return module_.Null(type);
      case spv::OpUndef: return module_.Undef(type);
      case spv::OpConstantComposite:
      case spv::OpSpecConstantComposite:
      case spv::OpCompositeConstruct:
        // A vector can also be built from shorter vectors.
        if (PartCount(composite->type()) == composite->size()) return composite->arg(index);
        break;
      default: break;
    }
  }
  return Emit(spv::OpCompositeExtract, type, {composite, Lit(index)});
}

Inst* Builder::Construct(Inst* type, Operands parts) {
  if (parts.size() == 1 && parts[0].id()->type() == type) return parts[0].id();
  const bool constant = PartCount(type) == parts.size() && std::ranges::all_of(parts, [](Operand part) {
                          return IsConstant(part.id()) && !IsSpecConstant(part.id());
                        });
  return constant ? module_.Composite(type, parts) : Emit(spv::OpCompositeConstruct, type, parts);
}

Inst* Builder::Splat(Inst* type, Inst* scalar) { return Construct(type, std::vector<Operand>(Lanes(type), scalar)); }

Inst* Builder::ConvertNumber(Inst* type, Inst* value) {
  Inst* from = ScalarOf(value->type());
  Inst* to = ScalarOf(type);
  if (IsBool(to) && IsInt(from)) return Compare(spv::OpINotEqual, value, module_.Null(value->type()));
  if (IsBool(from) && IsInt(to)) return Select(value, module_.Int(type, 1), module_.Int(type, 0));
  const bool resizes = IsInt(from) && IsInt(to) && Lanes(type) == Lanes(value->type());
  return resizes ? ResizeInt(type, value, IsSigned(from)) : Bitcast(type, value);
}

Inst* Builder::Reshape(Inst* type, Inst* value) {
  if (value->type() == type) return value;
  if (!IsAggregate(type) && !(IsVector(type) && IsAggregate(value->type()))) return ConvertNumber(type, value);
  if (IsUnmarked(value, spv::OpUndef)) return module_.Undef(type);
  if (IsUnmarked(value, spv::OpConstantNull)) return module_.Null(type);
  const uint32_t count = PartsToCopy(type);
  std::vector<Operand> parts;
  parts.reserve(count);
  for (uint32_t i = 0; i < count; ++i) parts.emplace_back(Reshape(PartType(type, i), Extract(value, i)));
  return Construct(type, parts);
}

Inst* Builder::Reinterpret(Inst* type, Inst* value) {
  if (value->type() == type) return value;
  Inst* bytes = Local(value->type());
  Store(bytes, value);
  return Load(CastPointer(bytes, type));
}

Inst* Builder::CastPointer(Inst* pointer, Inst* pointee) {
  return Bitcast(module_.PointerType(StorageOf(pointer->type()), pointee), pointer);
}

// A pointer type with that stride needs no 64-bit arithmetic, and one to words no capability. NVIDIA's compiler crashes
// on an access through the result unless the cast after it changes the pointee.
Inst* Builder::StepAddress(Inst* address, Inst* index, uint64_t stride, const Inst* pointee) {
  if (stride == 0 || ConstantBits(index) == 0U) return address;
  Inst* word = IsInt(pointee) && BitWidth(pointee) == 32 ? module_.FloatType(32) : module_.U32Type();
  const std::array decorations = {module_.NewDecoration(spv::DecorationArrayStride, {Lit(stride)})};
  Inst* type = module_.Intern(spv::OpTypePointer, nullptr, {Lit(spv::StorageClassPhysicalStorageBuffer), word},
                              module_.NewAttributes({.decorations = decorations}));
  return Emit(spv::OpPtrAccessChain, type, {Bitcast(type, address), index});
}

Inst* Builder::Local(Inst* pointee) {
  Inst* type = module_.PointerType(spv::StorageClassFunction, pointee);
  Inst* variable = module_.NewInst(spv::OpVariable, type, {Lit(spv::StorageClassFunction)});
  Block* entry = block_->function()->entry();
  entry->Insert(variable, entry->first());
  return variable;
}

Inst* Builder::Load(Inst* pointer) { return Emit(spv::OpLoad, Pointee(pointer->type()), {pointer}); }

Inst* Builder::AccessChain(Inst* base, Operands indices) {
  if (indices.empty()) return base;
  Inst* type = Pointee(base->type());
  std::vector<Operand> operands = {base};
  for (const Operand& index : indices) {
    type = PartType(type, ConstantBits(index.id()).value_or(0));
    operands.push_back(index);
  }
  return Emit(spv::OpAccessChain, module_.PointerType(StorageOf(base->type()), type), operands);
}

}  // namespace spvlegal
