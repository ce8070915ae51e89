#include "passes/integers/narrowing_plan.h"

#include <bit>
#include <utility>

#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/integers/operations.h"
#include "passes/integers/ranges.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

constexpr uint64_t kAll = UINT64_MAX;
constexpr uint64_t kLowWord = UINT32_MAX;

bool IsShift(spv::Op op) { return op >= spv::OpShiftRightLogical && op <= spv::OpShiftLeftLogical; }

// Each bit of the result comes from the same bit of the operands.
bool KeepsBitsInPlace(const Inst* inst) {
  const spv::Op op = inst->op();
  if (op == spv::OpCompositeExtract || op == spv::OpBitcast) return IsInt64(SourceOf(inst)->type());
  return (op >= spv::OpVectorExtractDynamic && op <= spv::OpCopyObject) ||
         (op >= spv::OpBitwiseOr && op <= spv::OpNot) || op == spv::OpPhi || op == spv::OpSelect;
}

// Each bit of the result comes from that bit and the lower ones.
bool CarriesUpward(spv::Op op) {
  return op == spv::OpIAdd || op == spv::OpISub || op == spv::OpIMul || op == spv::OpSNegate;
}

spv::Op UnsignedFormOf(spv::Op op) {
  switch (op) {
    case spv::OpSGreaterThan: return spv::OpUGreaterThan;
    case spv::OpSGreaterThanEqual: return spv::OpUGreaterThanEqual;
    case spv::OpSLessThan: return spv::OpULessThan;
    case spv::OpSLessThanEqual: return spv::OpULessThanEqual;
    case spv::OpSDiv: return spv::OpUDiv;
    case spv::OpSRem:
    case spv::OpSMod: return spv::OpUMod;
    case spv::OpShiftRightArithmetic: return spv::OpShiftRightLogical;
    case spv::OpConvertSToF: return spv::OpConvertUToF;
    default: return op;
  }
}

// Of all the operands that carry a 64-bit value.
Interval OperandRange(const Ranges& ranges, const Inst* inst) {
  Interval all = Interval::Empty();
  for (uint32_t i = 0; i < inst->size(); ++i) {
    if (!inst->operands()[i].is_id() || !IsInt64(inst->arg(i)->type()) || IsSmallOperand(inst, i)) continue;
    all = Join(all, ranges.At(inst->arg(i), inst->block()));
  }
  return all;
}

spv::Op WordOpOfShift(const Ranges& ranges, const Inst* inst) {
  const spv::Op op = inst->op();
  if (IsShiftPair(inst)) return op;
  if (!ranges.At(BinaryOp(inst).right(), inst->block()).Within(0, 31)) return spv::OpNop;
  if (op == spv::OpShiftLeftLogical) return op;
  const Interval range = OperandRange(ranges, inst);
  if (range.IsUnsignedWord()) return UnsignedFormOf(op);
  return op == spv::OpShiftRightArithmetic && range.IsSignedWord() ? op : spv::OpNop;
}

// For operations that look at the whole of their operands.
spv::Op WordOpOfExact(const Ranges& ranges, const Inst* inst) {
  const spv::Op op = inst->op();
  const uint32_t glsl = GlslNumber(inst);
  const bool is_unsigned_glsl = glsl == GLSLstd450UMin || glsl == GLSLstd450UMax || glsl == GLSLstd450UClamp;
  const bool is_signed_glsl = glsl == GLSLstd450SMin || glsl == GLSLstd450SMax || glsl == GLSLstd450SClamp;
  const bool is_comparison = op >= spv::OpIEqual && op <= spv::OpSLessThanEqual;
  const bool is_division = op >= spv::OpUDiv && op <= spv::OpSMod;
  const bool to_float = op == spv::OpConvertSToF || op == spv::OpConvertUToF;
  if (!is_unsigned_glsl && !is_signed_glsl && !is_comparison && !is_division && !to_float) return spv::OpNop;
  if (!IsInt64(inst->arg(inst->size() - 1)->type())) return spv::OpNop;
  const Interval range = OperandRange(ranges, inst);
  if (range.IsUnsignedWord() && !is_signed_glsl) return UnsignedFormOf(op);
  if (!range.IsSignedWord()) return spv::OpNop;
  // Sign extension keeps the unsigned order too. Only the quotient of the least word and -1 overflows.
  if (op == spv::OpSDiv) return ranges.Of(inst).IsSignedWord() ? op : spv::OpNop;
  return is_division || op == spv::OpConvertUToF ? spv::OpNop : op;
}

spv::Op WordOpOf(const Ranges& ranges, const Inst* inst) {
  const spv::Op op = inst->op();
  if (IsInt64(inst->type())) {
    if (op == spv::OpFunction || op == spv::OpFunctionParameter || op == spv::OpFunctionCall) return op;
    if (KeepsBitsInPlace(inst) || CarriesUpward(op)) return op;
    if (IsShift(op)) return WordOpOfShift(ranges, inst);
  }
  return WordOpOfExact(ranges, inst);
}

}  // namespace

bool IsInt64(Inst* type) { return type && IsInt(ScalarOf(type)) && BitWidth(type) == 64; }

bool IsShiftPair(const Inst* inst) {
  if (inst->op() != spv::OpShiftRightLogical && inst->op() != spv::OpShiftRightArithmetic) return false;
  if (!Is(BinaryOp(inst).left(), spv::OpShiftLeftLogical)) return false;
  const uint64_t left = ConstantBits(BinaryOp(BinaryOp(inst).left()).right()).value_or(0);
  const uint64_t right = ConstantBits(BinaryOp(inst).right()).value_or(0);
  return left >= 32 && left < 64 && right > 0 && right < 64;
}

bool IsSmallOperand(const Inst* inst, uint32_t position) {
  const spv::Op op = inst->op();
  // Only a device address reaches past 4 GiB.
  if (IsAccessChain(op)) return position > 0 && IsLogicalPointer(inst->type());
  if (op == spv::OpVectorExtractDynamic || op == spv::OpVectorInsertDynamic) return position + 1 == inst->size();
  return IsShift(op) && position == 1;
}

NarrowingPlan::NarrowingPlan(PassContext& context) : states_(context.module().inst_count()) {
  const Ranges ranges(context);
  for (Function* function : context.module().functions) {
    if (!function->entry()) continue;
    Classify(ranges, function);
    for (Inst* parameter : function->parameters()) Classify(ranges, parameter);
  }
  context.module().ForEachInst([&](Inst* inst) { Classify(ranges, inst); });
  context.module().ForEachInst([&](Inst* inst) {
    if (!IsInt64(inst->type()) || HasEffects(inst)) Propagate(inst);
  });
  while (!work_.empty()) {
    Inst* inst = work_.back();
    work_.pop_back();
    states_[inst].is_queued = false;
    Propagate(inst);
  }
}

void NarrowingPlan::Classify(const Ranges& ranges, Inst* inst) {
  if (Is(inst, spv::OpReturnValue) && IsInt64(SourceOf(inst)->type()))
    sources_[inst->function()].push_back(SourceOf(inst));
  if (Is(inst, spv::OpFunctionCall)) {
    for (uint32_t i = 1; i < inst->size(); ++i) {
      if (IsInt64(inst->arg(i)->type())) sources_[Callee(inst)->parameters()[i - 1]].push_back(inst->arg(i));
    }
  }
  State& state = states_[inst];
  state.word_op = WordOpOf(ranges, inst);
  if (!IsInt64(inst->type())) return;
  const Interval range = ranges.Of(inst);
  state.fits = range.IsUnsignedWord() || range.IsSignedWord();
  state.is_signed = !range.IsUnsignedWord() && range.IsSignedWord();
}

spv::Op NarrowingPlan::WordOp(const Inst* inst) const {
  if (Is(inst, spv::OpFunctionCall)) return WordOp(Callee(inst)) == spv::OpNop ? spv::OpNop : spv::OpFunctionCall;
  const State state = states_.Get(inst);
  return !IsInt64(inst->type()) || state.fits || state.demanded <= kLowWord ? state.word_op : spv::OpNop;
}

void NarrowingPlan::Demand(Inst* value, uint64_t bits) {
  if (!IsInt64(value->type()) || IsConstant(value)) return;
  State& state = states_[value];
  // Whole bytes, so that a loop which shifts by one bit settles in a few rounds.
  for (uint64_t byte = 0xFF; byte != 0; byte <<= 8) bits |= (bits & byte) != 0 && Is(value, spv::OpPhi) ? byte : 0;
  if ((bits & ~state.demanded) == 0) return;
  state.demanded |= bits;
  if (!std::exchange(state.is_queued, true)) work_.push_back(value);
}

void NarrowingPlan::Propagate(Inst* inst) {
  const State state = states_.Get(inst);
  uint64_t bits = IsInt64(inst->type()) ? state.demanded : kAll;
  if (Is(inst, spv::OpFunctionCall)) {
    Demand(Callee(inst), bits);
    if (Callee(inst)->entry()) return;
  }
  if (state.fits && state.word_op != spv::OpNop && bits > kLowWord) bits = kLowWord;
  if (Is(inst, spv::OpFunction) || Is(inst, spv::OpFunctionParameter)) {
    for (Inst* source : sources_[inst]) Demand(source, bits);
  } else if (!Is(inst, spv::OpReturnValue)) {
    for (uint32_t i = 0; i < inst->size(); ++i) {
      if (inst->operands()[i].is_id() && IsInt64(inst->arg(i)->type()))
        Demand(inst->arg(i), OperandBits(inst, i, bits));
    }
  }
}

// The bits of a 64-bit operand that `bits` of the result depend on.
uint64_t NarrowingPlan::OperandBits(const Inst* inst, uint32_t position, uint64_t bits) const {
  const spv::Op op = inst->op();
  if (IsSmallOperand(inst, position)) return kLowWord;
  if (op == spv::OpUConvert || op == spv::OpSConvert) return LowBits(BitWidth(inst->type()));
  const uint64_t up_to_highest = LowBits(static_cast<uint32_t>(std::bit_width(bits)));
  if (!IsInt64(inst->type())) return WordOp(inst) != spv::OpNop ? kLowWord : kAll;
  if (op == spv::OpBitwiseAnd) return bits & ConstantBits(inst->arg(1 - position)).value_or(kAll);
  if (KeepsBitsInPlace(inst)) return bits;
  if (CarriesUpward(op)) return up_to_highest;
  if (!IsShift(op)) return kAll;
  const uint64_t count = ConstantBits(BinaryOp(inst).right()).value_or(64);
  if (op == spv::OpShiftLeftLogical) return count < 64 ? bits >> count : up_to_highest;
  if (count >= 64) return kAll;
  const bool needs_sign = op == spv::OpShiftRightArithmetic && (bits & ~(kAll >> count)) != 0;
  bits = (bits << count) | (needs_sign ? uint64_t{1} << 63 : 0);
  // On words, the shift takes the sign from bit 31.
  return bits > kLowWord && states_.Get(inst).word_op != spv::OpNop && !IsShiftPair(inst) ? bits | kLowWord : bits;
}

}  // namespace spvlegal
