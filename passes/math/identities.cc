#include "passes/math/identities.h"

#include <algorithm>
#include <optional>

#include "core/ir/views.h"
#include "passes/math/routines/float_bits.h"

namespace spvlegal {
namespace math {
namespace {

bool HasZero(const Inst* value) {
  if (value->op() == spv::OpConstantNull) return true;
  if (ListsParts(value)) {
    return std::ranges::any_of(value->operands(), [](const Operand& part) { return HasZero(part.id()); });
  }
  const std::optional<uint64_t> bits = ConstantBits(value);
  return bits && (*bits & LowBits(BitWidth(value->type()) - 1)) == 0;
}

// Whether a driver might find them equal, as it does two loads of one address. A wrong yes only costs time.
bool LookAlike(const Inst* a, const Inst* b, int depth = 4) {
  if (a == b) return true;
  if (!a->block() || !b->block() || a->op() != b->op() || a->op() == spv::OpVariable) return false;
  const auto alike = [&](const Operand& x, const Operand& y) {
    if (x.is_id() != y.is_id()) return false;
    return x.is_id() ? LookAlike(x.id(), y.id(), depth - 1) : x.literal() == y.literal();
  };
  return depth == 0 || a->op() == spv::OpPhi || std::ranges::equal(a->operands(), b->operands(), alike);
}

// The same bits, which now seem to depend on `source`. Bit 1 of a square is always 0.
Val Disguised(Val x, Val source) {
  const Val word = WordsOf(source[0]).high;
  const Val zero = (word * word) & 2;
  return FromLanes(x.lanes(), [&](uint32_t lane) {
    const Words words = WordsOf(x[lane]);
    return FromWords(x.width(), {words.high ^ zero, words.low});
  });
}

bool IsSum(const Inst* value) { return value->op() == spv::OpFAdd || value->op() == spv::OpFSub; }

// The position of the first number among the operands, if the instruction has identities.
std::optional<uint32_t> FirstNumber(const Inst* inst) {
  if (IsFloatComparison(inst->op()) && (IsSum(BinaryOp(inst).left()) || IsSum(BinaryOp(inst).right()))) return 0;
  switch (inst->op()) {
    case spv::OpFAdd:
    case spv::OpFSub:
    case spv::OpFMul:
    case spv::OpFDiv:
    case spv::OpDot:
    case spv::OpVectorTimesScalar: return 0;
    case spv::OpExtInst:
      if (ExtInstOp(inst).set_name() == "GLSL.std.450" && ExtInstOp(inst).number() == GLSLstd450Fma)
        return ExtInstOp::kFirstArgument;
      return std::nullopt;
    default: return std::nullopt;
  }
}

void Hide(Emitter& emitter, Inst* inst, uint32_t first) {
  uint32_t variable = first;
  while (variable < inst->size() && IsConstant(inst->arg(variable))) ++variable;
  if (variable == inst->size()) return;
  const Val source(emitter, inst->arg(variable));
  const bool cancels = (inst->op() == spv::OpFSub || inst->op() == spv::OpFDiv) &&
                       LookAlike(BinaryOp(inst).left(), BinaryOp(inst).right());
  for (uint32_t position = cancels ? 1 : first; position < inst->size(); ++position) {
    if (!cancels && !HasZero(inst->arg(position))) continue;
    emitter.Before(inst);
    inst->set_operand(position, Disguised(source.With(inst->arg(position)), source).inst());
  }
}

}  // namespace
}  // namespace math

void HideIdentities(Module& module, const FloatModes& modes) {
  math::Helpers helpers;
  math::Emitter emitter(module, helpers);
  module.ForEachInst([&](Inst* inst) {
    const std::optional<uint32_t> first = math::FirstNumber(inst);
    if (first && !modes.IgnoresSpecialValues(inst)) math::Hide(emitter, inst, *first);
  });
}

void HideHalfRoundTrips(Module& module, const FloatModes& modes) {
  math::Helpers helpers;
  math::Emitter emitter(module, helpers);
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() != spv::OpFConvert || BitWidth(SourceOf(inst)->type()) != 16 || modes.MayReorder(inst)) return;
    emitter.Before(inst);
    const math::Val half(emitter, SourceOf(inst));
    inst->set_operand(kSourceOperand, math::Disguised(half, half).inst());
  });
}

}  // namespace spvlegal
