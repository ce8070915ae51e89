#include "passes/math/operators.h"

#include <algorithm>
#include <optional>

#include "core/ir/views.h"
#include "passes/math/routines/exact_functions.h"
#include "passes/math/routines/float_bits.h"

namespace spvlegal {
namespace math {
namespace {

Val Remainder(Val a, Val b) { return a - (b * (a / b)); }

// With the sign of `b`.
Val Modulo(Val a, Val b) {
  const Val rest = Remainder(a, b);
  const Val opposite = (rest ^ b) < 0;
  return rest + Select(opposite && rest != 0, b, 0);
}

Val FloatRemainder(Val x, Val y, bool sign_of_divisor) {
  const uint32_t width = std::max(x.width(), 32U);
  return FromLanes(x.lanes(), [&](uint32_t lane) {
    const Val divisor = ResizeFloat(y[lane], width);
    const Val rest = CallHelper("fmod", Routine(Fmod), {ResizeFloat(x[lane], width), divisor});
    if (!sign_of_divisor) return ResizeFloat(rest, x.width());
    const Val stays = IsZero(rest) || Binary(spv::OpLogicalEqual, SignBit(rest), SignBit(divisor));
    return ResizeFloat(CopySign(Select(stays, rest, rest + divisor), divisor), x.width());
  });
}

Val IsNormal(Val x) { return IsFinite(x) && (WordsOf(x).high & FormatOf(x).infinity()) != 0; }

Val EachLane(Val (*test)(Val), Val x) {
  return FromLanes(x.lanes(), [&](uint32_t lane) { return test(x[lane]); });
}

Val Unordered(Val x, Val y) {
  const Val first = EachLane(IsNan, x);
  return x.inst() == y.inst() ? first : first || EachLane(IsNan, y);
}

// SPIR-V wants a vector of bools. clang passes OpenCL C's integers, whose sign bits count, and scalars too.
std::optional<Val> AnyOrAll(const Inst* inst, Val x) {
  if (!IsInt(ScalarOf(x.type()))) return std::nullopt;
  const Val truths = x < 0;
  return x.lanes() == 1 ? truths : Convert(inst->op(), inst->type(), truths);
}

std::optional<Val> Lower(Emitter& emitter, Inst* inst) {
  const bool is_kernel = emitter.module().semantics.has_opencl_floats;
  const auto arg = [&](uint32_t position) {
    emitter.Before(inst);
    return Val(emitter, inst->arg(position));
  };
  switch (inst->op()) {
    case spv::OpSRem: return Remainder(arg(BinaryOp::kLeft), arg(BinaryOp::kRight));
    case spv::OpIsFinite: return EachLane(IsFinite, arg(kSourceOperand));
    case spv::OpIsNormal: return EachLane(IsNormal, arg(kSourceOperand));
    case spv::OpSignBitSet: return EachLane(SignBit, arg(kSourceOperand));
    case spv::OpUnordered: return Unordered(arg(BinaryOp::kLeft), arg(BinaryOp::kRight));
    case spv::OpOrdered: return !Unordered(arg(BinaryOp::kLeft), arg(BinaryOp::kRight));
    case spv::OpSMod: return Modulo(arg(BinaryOp::kLeft), arg(BinaryOp::kRight));
    default: break;
  }
  if (!is_kernel) return std::nullopt;
  switch (inst->op()) {
    case spv::OpFRem: return FloatRemainder(arg(BinaryOp::kLeft), arg(BinaryOp::kRight), false);
    case spv::OpFMod: return FloatRemainder(arg(BinaryOp::kLeft), arg(BinaryOp::kRight), true);
    case spv::OpAny:
    case spv::OpAll: return AnyOrAll(inst, arg(kSourceOperand));
    // Before Vulkan 1.2 nothing keeps a driver from folding these two to false.
    case spv::OpIsNan: return EachLane(IsNan, arg(kSourceOperand));
    case spv::OpIsInf: return EachLane(IsInfinite, arg(kSourceOperand));
    default: return std::nullopt;
  }
}

}  // namespace
}  // namespace math

bool LowerOperators(PassContext& context) {
  Module& module = context.module();
  const bool has_work =
      module.MentionsAny({spv::OpSRem, spv::OpSMod, spv::OpIsFinite, spv::OpIsNormal, spv::OpSignBitSet,
                          spv::OpUnordered, spv::OpOrdered, spv::OpLessOrGreater}) ||
      (module.semantics.has_opencl_floats &&
       module.MentionsAny({spv::OpFRem, spv::OpFMod, spv::OpIsNan, spv::OpIsInf, spv::OpAny, spv::OpAll}));
  if (!has_work) return false;
  math::Helpers helpers;
  math::Emitter emitter(module, helpers);
  bool changed = false;
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() == spv::OpLessOrGreater) {
      module.Rewrite(inst, spv::OpFOrdNotEqual, {BinaryOp(inst).left(), BinaryOp(inst).right()});
      changed = true;
    } else if (const std::optional<math::Val> value = math::Lower(emitter, inst)) {
      emitter.Replace(inst, emitter.Bitcast(inst->type(), value->inst()));
      changed = true;
    }
  });
  return changed;
}

}  // namespace spvlegal
