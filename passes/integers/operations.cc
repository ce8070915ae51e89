#include "passes/integers/operations.h"

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

enum class Family : uint8_t {
  kNone,
  kArithmetic,
  kExtended,
  kComparison,
  kConversion,
  kBits,
  kGlsl,
  kGroupMove,
  kScan
};

Family FamilyOfGlsl(uint32_t number) {
  switch (number) {
    case GLSLstd450SAbs:
    case GLSLstd450SSign:
    case GLSLstd450UMin:
    case GLSLstd450SMin:
    case GLSLstd450UMax:
    case GLSLstd450SMax:
    case GLSLstd450UClamp:
    case GLSLstd450SClamp:
    case GLSLstd450Ldexp:
    case GLSLstd450FindILsb:
    case GLSLstd450FindSMsb:
    case GLSLstd450FindUMsb: return Family::kGlsl;
    default: return Family::kNone;
  }
}

Family FamilyOf(const Inst* inst) {
  const spv::Op op = inst->op();
  if (op >= spv::OpShiftRightLogical && op <= spv::OpNot) return Family::kArithmetic;
  if (op >= spv::OpIAddCarry && op <= spv::OpSMulExtended) return Family::kExtended;
  if (op >= spv::OpIEqual && op <= spv::OpSLessThanEqual) return Family::kComparison;
  if (op >= spv::OpConvertFToU && op <= spv::OpSConvert) return Family::kConversion;
  if (op >= spv::OpBitFieldInsert && op <= spv::OpBitCount) return Family::kBits;
  if (op >= spv::OpGroupNonUniformShuffle && op <= spv::OpGroupNonUniformShuffleDown) return Family::kGroupMove;
  switch (op) {
    case spv::OpSelect:
    case spv::OpSNegate:
    case spv::OpIAdd:
    case spv::OpISub:
    case spv::OpIMul:
    case spv::OpUDiv:
    case spv::OpSDiv:
    case spv::OpUMod:
    case spv::OpSRem:
    case spv::OpSMod: return Family::kArithmetic;
    case spv::OpExtInst: return FamilyOfGlsl(GlslNumber(inst));
    case spv::OpGroupNonUniformBroadcast:
    case spv::OpGroupNonUniformBroadcastFirst:
    case spv::OpGroupNonUniformQuadBroadcast:
    case spv::OpGroupNonUniformQuadSwap:
    case spv::OpGroupNonUniformRotateKHR:
    case spv::OpGroupNonUniformBitwiseAnd:
    case spv::OpGroupNonUniformBitwiseOr:
    case spv::OpGroupNonUniformBitwiseXor:
    case spv::OpGroupNonUniformAllEqual:
    case spv::OpSubgroupFirstInvocationKHR:
    case spv::OpSubgroupReadInvocationKHR: return Family::kGroupMove;
    case spv::OpGroupNonUniformIAdd:
    case spv::OpGroupNonUniformIMul:
    case spv::OpGroupNonUniformSMin:
    case spv::OpGroupNonUniformUMin:
    case spv::OpGroupNonUniformSMax:
    case spv::OpGroupNonUniformUMax:
      return GroupOp(inst).operation() <= spv::GroupOperationClusteredReduce ? Family::kScan : Family::kNone;
    default: return Family::kNone;
  }
}

class Lane {
 public:
  Lane(Limbs& limbs, Routines& routines, const Inst* inst, const std::vector<Scalar>& operands)
      : limbs_(limbs), words_(limbs.words()), routines_(routines), inst_(inst), op_(inst->op()), operands_(operands) {}

  std::vector<Scalar> Compute() {
    switch (FamilyOf(inst_)) {
      case Family::kArithmetic: return {{Arithmetic()}};
      case Family::kExtended: return Extended();
      case Family::kComparison: return {{{}, Comparison()}};
      case Family::kConversion: return {Conversion()};
      case Family::kBits: return {{Bits()}};
      case Family::kGlsl: return {GlslNumber(inst_) == GLSLstd450Ldexp ? Scalar{{}, Ldexp()} : Scalar{Glsl()}};
      case Family::kGroupMove: return {GroupMove()};
      case Family::kScan: return {{Scan()}};
      case Family::kNone: break;
    }
    InternalError("an instruction that has no form on limbs");
  }

 private:
  const Number& At(uint32_t position) const { return operands_[position].number; }
  Inst* Word(uint32_t position) { return limbs_.Resize(At(position), 32, false).limbs[0]; }
  Inst* ResultType() const { return ScalarOf(inst_->type()); }
  Number FromWord(Inst* word) { return limbs_.Resize(NumberOf(word), BitWidth(ResultType()), true); }

  Number Arithmetic() {
    switch (op_) {
      case spv::OpSelect: return limbs_.Select(operands_[0].other, At(1), At(2));
      case spv::OpSNegate: return limbs_.Negate(At(0));
      case spv::OpNot: return limbs_.Not(At(0));
      case spv::OpIAdd: return limbs_.Add(At(0), At(1));
      case spv::OpISub: return limbs_.Subtract(At(0), At(1));
      case spv::OpIMul: return limbs_.Multiply(At(0), At(1));
      case spv::OpBitwiseAnd:
      case spv::OpBitwiseOr:
      case spv::OpBitwiseXor: return limbs_.Bitwise(op_, At(0), At(1));
      case spv::OpShiftLeftLogical:
      case spv::OpShiftRightLogical:
      case spv::OpShiftRightArithmetic: return limbs_.Shift(op_, At(0), Word(1));
      default: return routines_.Divide(op_, At(0), At(1));
    }
  }

  std::vector<Scalar> Extended() {
    const uint32_t width = At(0).width;
    if (op_ == spv::OpIAddCarry || op_ == spv::OpISubBorrow) {
      const bool adds = op_ == spv::OpIAddCarry;
      const Number result = adds ? limbs_.Add(At(0), At(1)) : limbs_.Subtract(At(0), At(1));
      Inst* wrapped = limbs_.Less(adds ? result : At(0), At(1), false);
      return {{result}, {limbs_.Resize(NumberOf(words_.Bit(wrapped)), width, false)}};
    }
    const bool is_signed = op_ == spv::OpSMulExtended;
    const Number a = limbs_.Resize(At(0), width * 2, is_signed);
    const Number product = limbs_.Multiply(a, limbs_.Resize(At(1), width * 2, is_signed));
    const std::vector<Number> halves = limbs_.Recut({product}, width);
    return {{halves[0]}, {halves[1]}};
  }

  Inst* Comparison() {
    const bool is_signed = op_ == spv::OpSLessThan || op_ == spv::OpSGreaterThan || op_ == spv::OpSLessThanEqual ||
                           op_ == spv::OpSGreaterThanEqual;
    switch (op_) {
      case spv::OpIEqual: return limbs_.Equal(At(0), At(1));
      case spv::OpINotEqual: return words_.Negation(limbs_.Equal(At(0), At(1)));
      case spv::OpULessThan:
      case spv::OpSLessThan: return limbs_.Less(At(0), At(1), is_signed);
      case spv::OpUGreaterThan:
      case spv::OpSGreaterThan: return limbs_.Less(At(1), At(0), is_signed);
      case spv::OpULessThanEqual:
      case spv::OpSLessThanEqual: return words_.Negation(limbs_.Less(At(1), At(0), is_signed));
      default: return words_.Negation(limbs_.Less(At(0), At(1), is_signed));
    }
  }

  Scalar Conversion() {
    switch (op_) {
      case spv::OpConvertFToU:
      case spv::OpConvertFToS:
        return {routines_.FromFloat(BitWidth(ResultType()), operands_[0].other, op_ == spv::OpConvertFToS)};
      case spv::OpConvertUToF:
      case spv::OpConvertSToF: return {{}, routines_.ToFloat(ResultType(), At(0), op_ == spv::OpConvertSToF)};
      default: return {limbs_.Resize(At(0), BitWidth(ResultType()), op_ == spv::OpSConvert)};
    }
  }

  Number Bits() {
    if (op_ == spv::OpBitCount) return FromWord(limbs_.CountBits(At(0)));
    if (op_ == spv::OpBitReverse) return limbs_.Reverse(At(0));
    Inst* offset = Word(inst_->size() - 2);
    Inst* count = Word(inst_->size() - 1);
    if (op_ == spv::OpBitFieldInsert) return limbs_.InsertField(At(0), At(1), offset, count);
    return limbs_.ExtractField(At(0), offset, count, op_ == spv::OpBitFieldSExtract);
  }

  Number Glsl() {
    const Number& a = At(2);
    const uint32_t number = GlslNumber(inst_);
    switch (number) {
      case GLSLstd450SAbs: return limbs_.NegateIf(limbs_.IsNegative(a), a);
      case GLSLstd450SSign: return Clamp(a, limbs_.Constant(a.width, -1), limbs_.Constant(a.width, a.width > 1), true);
      case GLSLstd450UMin:
      case GLSLstd450SMin: return limbs_.Min(a, At(3), number == GLSLstd450SMin);
      case GLSLstd450UMax:
      case GLSLstd450SMax: return limbs_.Max(a, At(3), number == GLSLstd450SMax);
      case GLSLstd450UClamp:
      case GLSLstd450SClamp: return Clamp(a, At(3), At(4), number == GLSLstd450SClamp);
      case GLSLstd450FindILsb: return FromWord(limbs_.LowestBit(a));
      case GLSLstd450FindUMsb: return FromWord(limbs_.HighestBit(a));
      default: {
        const Number sign = limbs_.Shift(spv::OpShiftRightArithmetic, a, a.width - 1);
        return FromWord(limbs_.HighestBit(limbs_.Bitwise(spv::OpBitwiseXor, a, sign)));
      }
    }
  }

  Number Clamp(const Number& a, const Number& least, const Number& most, bool is_signed) {
    return limbs_.Min(limbs_.Max(a, least, is_signed), most, is_signed);
  }

  Inst* Ldexp() {
    Number exponent = At(3);
    const uint32_t width = exponent.width;
    if (width > 32)
      exponent = Clamp(exponent, limbs_.Constant(width, INT16_MIN), limbs_.Constant(width, INT16_MAX), true);
    Inst* word = limbs_.Resize(exponent, 32, true).limbs[0];
    return words_.builder().Glsl(GLSLstd450Ldexp, ResultType(), {operands_[2].other, word});
  }

  // The group operation itself, on `value` in place of the operand at `position`.
  Inst* OnGroup(Inst* type, uint32_t position, Inst* value) {
    std::vector<Operand> operands(inst_->operands().begin(), inst_->operands().end());
    for (uint32_t i = 0; i < operands.size(); ++i) {
      if (operands[i].is_id()) operands[i] = i == position ? value : Word(i);
    }
    return words_.builder().Emit(op_, type, operands);
  }

  Scalar GroupMove() {
    const bool has_scope = op_ != spv::OpSubgroupFirstInvocationKHR && op_ != spv::OpSubgroupReadInvocationKHR;
    uint32_t position = has_scope ? 1 : 0;
    if (!inst_->operands()[position].is_id()) ++position;
    if (Inst* other = operands_[position].other) return {{}, OnGroup(ResultType(), position, other)};
    if (op_ == spv::OpGroupNonUniformAllEqual) {
      Inst* all = words_.builder().module().Bool(true);
      for (Inst* limb : limbs_.Extend(At(1), false).limbs) all = words_.Both(all, OnGroup(ResultType(), 1, limb));
      return {{}, all};
    }
    Number result = At(position);
    for (Inst*& limb : result.limbs) limb = OnGroup(limb->type(), position, limb);
    return {result};
  }

  Number Scan() {
    const Number& a = At(2);
    if (a.size() > 1) {
      const auto operation = GroupOp(inst_).operation();
      return routines_.Scan(op_, operation, operation == spv::GroupOperationClusteredReduce ? Word(3) : nullptr, a);
    }
    // At the top of the word, the order is right and so is the identity that an exclusive scan starts from.
    const bool orders = op_ != spv::OpGroupNonUniformIAdd && op_ != spv::OpGroupNonUniformIMul;
    const uint32_t shift = orders ? 32 - a.width : 0;
    Inst* result = OnGroup(a.limbs[0]->type(), 2, words_.Binary(spv::OpShiftLeftLogical, a.limbs[0], shift));
    return {{words_.Binary(spv::OpShiftRightLogical, result, shift)}, a.width};
  }

  Limbs& limbs_;
  Words& words_;
  Routines& routines_;
  const Inst* inst_;
  spv::Op op_;
  const std::vector<Scalar>& operands_;
};

}  // namespace

uint32_t GlslNumber(const Inst* inst) {
  return inst->op() == spv::OpExtInst && ExtInstOp(inst).set_name() == "GLSL.std.450" ? ExtInstOp(inst).number() : 0;
}

bool IsLimbOperation(const Inst* inst) { return FamilyOf(inst) != Family::kNone; }

bool IsImageQuery(const Inst* inst) {
  return inst->op() >= spv::OpImageQuerySizeLod && inst->op() <= spv::OpImageQuerySamples &&
         inst->op() != spv::OpImageQueryLod;
}

bool IsWordOnly(const Inst* inst) {
  if (inst->op() != spv::OpExtInst) return inst->op() >= spv::OpBitFieldInsert && inst->op() <= spv::OpBitCount;
  return ExtInstOp(inst).number() >= GLSLstd450FindILsb && ExtInstOp(inst).number() <= GLSLstd450FindUMsb &&
         GlslNumber(inst) != 0;
}

std::vector<Scalar> ComputeLane(Limbs& limbs, Routines& routines, const Inst* inst,
                                const std::vector<Scalar>& operands) {
  return Lane(limbs, routines, inst, operands).Compute();
}

}  // namespace spvlegal
