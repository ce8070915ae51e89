#include <bit>
#include <optional>
#include <utility>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/simplify/values/rules.h"

namespace spvlegal {
namespace {

std::optional<spv::Op> Negated(spv::Op comparison) {
  constexpr std::pair<spv::Op, spv::Op> kOpposites[] = {
      {spv::OpIEqual, spv::OpINotEqual},
      {spv::OpULessThan, spv::OpUGreaterThanEqual},
      {spv::OpUGreaterThan, spv::OpULessThanEqual},
      {spv::OpSLessThan, spv::OpSGreaterThanEqual},
      {spv::OpSGreaterThan, spv::OpSLessThanEqual},
      {spv::OpLogicalEqual, spv::OpLogicalNotEqual},
  };
  for (const auto& [one, other] : kOpposites) {
    if (comparison == one || comparison == other) return comparison == one ? other : one;
  }
  return std::nullopt;
}

// An operation on integers or bools. Where the order does not matter, a constant is on the right already.
class Binary {
 public:
  Binary(const Rules& rules, Inst* inst)
      : rules_(rules),
        op_(inst->op()),
        type_(inst->type()),
        left_(BinaryOp(inst).left()),
        right_(BinaryOp(inst).right()),
        constant_(SplatBits(right_)),
        is_relaxed_(inst->Has(spv::DecorationRelaxedPrecision)) {}

  Inst* Arithmetic() const {
    if (left_ == right_ && (op_ == spv::OpISub || op_ == spv::OpBitwiseXor)) return Number(0);
    if (left_ == right_ && (op_ == spv::OpBitwiseAnd || op_ == spv::OpBitwiseOr)) return left_;
    if (op_ == spv::OpISub && left_->op() == spv::OpIAdd) {
      if (BinaryOp(left_).right() == right_) return BinaryOp(left_).left();
      if (BinaryOp(left_).left() == right_) return BinaryOp(left_).right();
    }
    if (!constant_) return nullptr;
    Inst* simple = WithIdentity(*constant_);
    return simple || is_relaxed_ ? simple : Regrouped(*constant_);
  }

  Inst* Logic() const {
    const bool is_and = op_ == spv::OpLogicalAnd;
    const bool combines = is_and || op_ == spv::OpLogicalOr;
    if (left_ == right_) return combines ? left_ : Truth(op_ == spv::OpLogicalEqual);
    if (!constant_) return nullptr;
    if (combines) return (*constant_ != 0) == is_and ? left_ : right_;
    return (*constant_ != 0) == (op_ == spv::OpLogicalEqual) ? left_ : Not(left_);
  }

  Inst* Comparison() const {
    const bool is_strict = op_ == spv::OpINotEqual || op_ == spv::OpULessThan || op_ == spv::OpUGreaterThan ||
                           op_ == spv::OpSLessThan || op_ == spv::OpSGreaterThan;
    if (left_ == right_) return Truth(!is_strict);
    if (constant_ == 0U && (op_ == spv::OpULessThan || op_ == spv::OpUGreaterThanEqual)) return Truth(!is_strict);
    if (!constant_ || left_->op() != spv::OpSelect || (op_ != spv::OpIEqual && op_ != spv::OpINotEqual)) return nullptr;
    // A bool that was kept as a number.
    const SelectOp choice(left_);
    const std::optional<uint64_t> if_true = SplatBits(choice.if_true());
    const std::optional<uint64_t> if_false = SplatBits(choice.if_false());
    if (!if_true || !if_false || choice.condition()->type() != type_) return nullptr;
    const bool when_true = (if_true == constant_) != is_strict;
    if (when_true == ((if_false == constant_) != is_strict)) return Truth(when_true);
    return when_true ? choice.condition() : Not(choice.condition());
  }

 private:
  Inst* Number(uint64_t bits) const { return rules_.module.Int(type_, bits); }
  Inst* Truth(bool holds) const { return rules_.module.Bool(holds, type_); }
  Inst* Not(Inst* value) const { return rules_.builder.Unary(spv::OpLogicalNot, value); }
  Inst* Emit(spv::Op op, Inst* value, uint64_t bits) const {
    return rules_.builder.Emit(op, type_, {value, Number(bits)});
  }

  Inst* WithIdentity(uint64_t constant) const {
    const uint64_t ones = LowBits(BitWidth(type_));
    switch (op_) {
      case spv::OpIMul: return constant == 0 ? Number(0) : constant == 1 ? left_ : nullptr;
      case spv::OpSDiv: return constant == 1 ? left_ : nullptr;
      case spv::OpUDiv:
        return std::has_single_bit(constant) ? Emit(spv::OpShiftRightLogical, left_, std::countr_zero(constant))
                                             : nullptr;
      case spv::OpUMod: return std::has_single_bit(constant) ? Emit(spv::OpBitwiseAnd, left_, constant - 1) : nullptr;
      case spv::OpBitwiseAnd: return constant == 0 ? Number(0) : constant == ones ? left_ : nullptr;
      case spv::OpBitwiseOr: return constant == ones ? Number(ones) : constant == 0 ? left_ : nullptr;
      default: return constant == 0 ? left_ : nullptr;
    }
  }

  // `(x op inner) op outer`.
  Inst* Regrouped(uint64_t outer) const {
    const bool is_sum = op_ == spv::OpIAdd || op_ == spv::OpISub;
    if (is_sum ? left_->op() != spv::OpIAdd && left_->op() != spv::OpISub : left_->op() != op_) return nullptr;
    const std::optional<uint64_t> inner = SplatBits(BinaryOp(left_).right());
    if (!inner) return nullptr;
    Inst* value = BinaryOp(left_).left();
    switch (op_) {
      case spv::OpIAdd:
      case spv::OpISub:
        return Emit(spv::OpIAdd, value,
                    (left_->op() == spv::OpIAdd ? *inner : -*inner) + (op_ == spv::OpIAdd ? outer : -outer));
      case spv::OpIMul: return Emit(op_, value, *inner * outer);
      case spv::OpBitwiseAnd: return Emit(op_, value, *inner & outer);
      case spv::OpBitwiseOr: return Emit(op_, value, *inner | outer);
      case spv::OpBitwiseXor: return Emit(op_, value, *inner ^ outer);
      case spv::OpShiftLeftLogical:
      case spv::OpShiftRightLogical:
        if (*inner >= BitWidth(type_) || outer >= BitWidth(type_)) return nullptr;
        return *inner + outer < BitWidth(type_) ? Emit(op_, value, *inner + outer) : Number(0);
      default: return nullptr;
    }
  }

  const Rules& rules_;
  spv::Op op_;
  Inst* type_;
  Inst* left_;
  Inst* right_;
  std::optional<uint64_t> constant_;
  bool is_relaxed_;  // It may see only 16 bits of its operands, which then have to stay what they are.
};

Inst* OfFloats(const Rules& rules, const Inst* inst) {
  const std::optional<uint64_t> bits = SplatBits(BinaryOp(inst).right());
  if (!bits || !rules.has_loose_floats || inst->Has(spv::DecorationNoContraction)) return nullptr;
  const bool is_sum = inst->op() == spv::OpFAdd || inst->op() == spv::OpFSub;
  const uint64_t neutral = is_sum ? 0 : ConstantBits(rules.module.Float(ScalarOf(inst->type()), 1)).value_or(0);
  return bits == neutral ? BinaryOp(inst).left() : nullptr;
}

Inst* OfSelect(const Rules& rules, Inst* inst) {
  const SelectOp choice(inst);
  if (const std::optional<uint64_t> known = SplatBits(choice.condition()))
    return *known != 0 ? choice.if_true() : choice.if_false();
  if (choice.if_true() == choice.if_false() || choice.if_false()->op() == spv::OpUndef) return choice.if_true();
  if (choice.if_true()->op() == spv::OpUndef) return choice.if_false();
  if (choice.condition()->op() == spv::OpLogicalNot) {
    return rules.builder.Emit(spv::OpSelect, inst->type(),
                              {SourceOf(choice.condition()), choice.if_false(), choice.if_true()});
  }
  if (choice.condition()->type() != inst->type()) return nullptr;
  if (SplatBits(choice.if_false()) == 0U)
    return rules.builder.Binary(spv::OpLogicalAnd, choice.condition(), choice.if_true());
  if (SplatBits(choice.if_true()) == 1U)
    return rules.builder.Binary(spv::OpLogicalOr, choice.condition(), choice.if_false());
  return nullptr;
}

Inst* OfCast(const Rules& rules, const Inst* inst) {
  Inst* source = SourceOf(inst);
  const auto is_number = [&](Inst* type) { return rules.folder.IsPlain(type) && IsScalar(ScalarOf(type)); };
  if (!is_number(source->type())) return nullptr;
  if (inst->op() == spv::OpBitcast) {
    if (source->type() == inst->type()) return source;
    if (source->op() != spv::OpBitcast || !is_number(inst->type()) || !is_number(SourceOf(source)->type()))
      return nullptr;
    return rules.builder.Bitcast(inst->type(), SourceOf(source));
  }
  // Widened, and narrowed again.
  if (source->op() != spv::OpUConvert && source->op() != spv::OpSConvert) return nullptr;
  const Inst* original = SourceOf(source)->type();
  const bool returns = BitWidth(original) == BitWidth(inst->type()) && BitWidth(original) < BitWidth(source->type());
  return returns && !inst->Has(spv::DecorationSaturatedConversion) ? SourceOf(source) : nullptr;
}

}  // namespace

Inst* Rules::OfNumbers(Inst* inst) const {
  const spv::Op op = inst->op();
  if (op == spv::OpSelect) return OfSelect(*this, inst);
  if (!IsScalar(ScalarOf(inst->type())) || !folder.IsPlain(inst->type())) return nullptr;
  switch (op) {
    case spv::OpIAdd:
    case spv::OpISub:
    case spv::OpIMul:
    case spv::OpUDiv:
    case spv::OpSDiv:
    case spv::OpUMod:
    case spv::OpBitwiseAnd:
    case spv::OpBitwiseOr:
    case spv::OpBitwiseXor:
    case spv::OpShiftLeftLogical:
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic: return Binary(*this, inst).Arithmetic();
    case spv::OpLogicalAnd:
    case spv::OpLogicalOr:
    case spv::OpLogicalEqual:
    case spv::OpLogicalNotEqual: return Binary(*this, inst).Logic();
    case spv::OpFAdd:
    case spv::OpFSub:
    case spv::OpFMul:
    case spv::OpFDiv:
    case spv::OpVectorTimesScalar: return OfFloats(*this, inst);
    case spv::OpBitcast:
    case spv::OpUConvert:
    case spv::OpSConvert: return OfCast(*this, inst);
    case spv::OpLogicalNot:
      if (const std::optional<spv::Op> opposite = Negated(SourceOf(inst)->op()))
        return builder.Emit(*opposite, inst->type(), SourceOf(inst)->operands());
      [[fallthrough]];
    case spv::OpNot:
    case spv::OpSNegate: return SourceOf(inst)->op() == op ? SourceOf(SourceOf(inst)) : nullptr;
    default: return Negated(op) ? Binary(*this, inst).Comparison() : nullptr;
  }
}

}  // namespace spvlegal
