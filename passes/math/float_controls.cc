#include "passes/math/float_controls.h"

#include <algorithm>

#include "core/analysis/call_graph.h"
#include "core/ir/views.h"
#include "passes/math/float_modes.h"
#include "passes/math/identities.h"
#include "passes/math/routines/float_bits.h"
#include "passes/math/routines/value.h"

namespace spvlegal {
namespace {

// A set of float widths: 16, 32 and 64 are distinct bits.
using Widths = uint32_t;

// Lavapipe would turn (double)(long)x into its Trunc, which is wrong for large doubles.
bool IsIntegerToDouble(const Inst* inst) {
  return (inst->op() == spv::OpConvertSToF || inst->op() == spv::OpConvertUToF) && BitWidth(inst->type()) == 64;
}

bool TestsForSpecialValues(const Inst* inst) {
  switch (inst->op()) {
    case spv::OpIsNan:
    case spv::OpIsInf:
    case spv::OpIsFinite:
    case spv::OpIsNormal:
    case spv::OpSignBitSet:
    case spv::OpOrdered:
    case spv::OpUnordered:
    case spv::OpLessOrGreater:
    case spv::OpFOrdNotEqual:
    case spv::OpFUnordEqual:
    case spv::OpFUnordLessThan:
    case spv::OpFUnordLessThanEqual:
    case spv::OpFUnordGreaterThan:
    case spv::OpFUnordGreaterThanEqual: return true;
    // C's plain == and !=.
    case spv::OpFOrdEqual:
    case spv::OpFUnordNotEqual: return BinaryOp(inst).left() == BinaryOp(inst).right();
    default: return false;
  }
}

bool IsSpecialNumber(const Inst* constant) {
  const std::optional<uint64_t> bits = IsFloat(constant->type()) ? ConstantBits(constant) : std::nullopt;
  if (!bits) return false;
  const uint32_t width = BitWidth(constant->type());
  const uint32_t infinity = math::FormatOf(width).infinity();
  return ((*bits >> (width == 64 ? 32 : 0)) & infinity) == infinity || *bits == uint64_t{1} << (width - 1);
}

InstMap<Widths> FindSpecialConstants(const Module& module) {
  InstMap<Widths> widths(module.inst_count());
  for (const Inst* inst : module.interned()) {
    if (IsSpecialNumber(inst)) widths[inst] = BitWidth(inst->type());
    if (inst->op() != spv::OpConstantComposite) continue;
    for (const Operand& part : inst->operands()) widths[inst] |= widths.Get(part.id());
  }
  return widths;
}

void AddMode(EntryPoint& entry, spv::ExecutionMode kind, Widths widths) {
  for (const ExecutionMode& mode : entry.modes) {
    const bool settles = mode.mode == kind ||
                         (kind == spv::ExecutionModeRoundingModeRTE && mode.mode == spv::ExecutionModeRoundingModeRTZ);
    if (settles) widths &= ~mode.operands[0].literal();
  }
  for (const uint32_t width : {16U, 32U, 64U}) {
    if ((widths & width) != 0) entry.modes.push_back({kind, {Lit(width)}});
  }
}

void AddExecutionModes(PassContext& context, const FloatModes& modes) {
  InstMap<Widths> special = FindSpecialConstants(context.module());
  InstMap<Widths> rounded;
  for (const Function* function : context.call_graph().callees_first()) {
    Widths found_special = 0;
    Widths found_rounded = 0;
    function->ForEachInst([&](const Inst* inst) {
      const bool computes = TakesNoContraction(inst->op(), inst->type());
      const bool is_strict = (computes || IsFloatComparison(inst->op())) && !modes.IgnoresSpecialValues(inst);
      if (is_strict || TestsForSpecialValues(inst)) found_special |= FloatWidthOf(inst);
      if (is_strict && inst->op() == spv::OpFConvert) found_special |= BitWidth(SourceOf(inst)->type());
      if (computes && IsFloat(ScalarOf(inst->type())) && !modes.MayReorder(inst))
        found_rounded |= BitWidth(inst->type());
      if (inst->op() == spv::OpFunctionCall) found_rounded |= rounded.Get(Callee(inst));
      // A callee is an operand too.
      for (const Operand& operand : inst->operands()) found_special |= operand.is_id() ? special.Get(operand.id()) : 0;
    });
    special[function] = found_special;
    rounded[function] = found_rounded;
  }
  const PassOptions& options = context.options();
  for (EntryPoint& entry : context.module().entry_points) {
    if (!options.Forbids(spv::CapabilitySignedZeroInfNanPreserve)) {
      AddMode(entry, spv::ExecutionModeSignedZeroInfNanPreserve, special.Get(entry.function));
    }
    if (options.Forbids(spv::CapabilityRoundingModeRTE)) continue;
    // Drivers round wider floats to nearest unasked, and asking makes NVIDIA's divide slowly.
    const Widths asked = options.Allows(spv::CapabilityRoundingModeRTE) ? 16 | 32 | 64 : 16;
    AddMode(entry, spv::ExecutionModeRoundingModeRTE, rounded.Get(entry.function) & asked);
  }
}

// Vulkan has no leave to fuse that is not also leave to reorder, so we fuse. Null if there is nothing to fuse.
Inst* Fused(math::Emitter& emitter, const FloatModes& modes, Inst* inst) {
  const auto value = [&](Inst* operand) { return math::Val(emitter, operand); };
  if (inst->op() == spv::OpDot) {
    emitter.Before(inst).set_no_contraction(true);
    const math::Val a = value(BinaryOp(inst).left());
    const math::Val b = value(BinaryOp(inst).right());
    const math::Val first = a[0];
    math::Val sum = first * b[0];
    for (uint32_t lane = 1; lane < a.lanes(); ++lane) {
      const math::Val factor = a[lane];
      sum = Mad(factor, b[lane], sum);
    }
    return sum.inst();
  }
  const bool subtracts = inst->op() == spv::OpFSub;
  if ((inst->op() != spv::OpFAdd && !subtracts) || !modes.MayContract(inst) || Lanes(inst->type()) > 4) return nullptr;
  for (const uint32_t side : {0U, 1U}) {
    const Inst* product = inst->arg(side);
    if (product->op() != spv::OpFMul || product->Has(spv::DecorationNoContraction) || !modes.MayContract(product))
      continue;
    if (inst->Has(spv::DecorationNoContraction)) return nullptr;
    emitter.Before(inst).set_no_contraction(true);
    const math::Val factor =
        subtracts && side == 1 ? -value(BinaryOp(product).left()) : value(BinaryOp(product).left());
    const math::Val summand = subtracts && side == 0 ? -value(BinaryOp(inst).right()) : value(inst->arg(1 - side));
    return Mad(factor, value(BinaryOp(product).right()), summand).inst();
  }
  return nullptr;
}

void MakeStrict(Module& module, const FloatModes& modes) {
  math::Helpers helpers;
  math::Emitter emitter(module, helpers);
  module.ForEachInst([&](Inst* inst) {
    const bool may_fuse = inst->op() == spv::OpDot || inst->op() == spv::OpFAdd || inst->op() == spv::OpFSub;
    if (Inst* fused = may_fuse && !modes.MayReorder(inst) ? Fused(emitter, modes, inst) : nullptr)
      emitter.Replace(inst, fused);
  });
  const Decoration no_contraction = module.NewDecoration(spv::DecorationNoContraction);
  const Attributes* shared = module.NewAttributes({{}, {}, 0, {&no_contraction, 1}});
  module.ForEachInst([&](Inst* inst) {
    // What the remainders become inherits the mark.
    const bool computes = TakesNoContraction(inst->op(), inst->type()) || inst->op() == spv::OpFMod;
    const bool is_strict = computes && (!modes.MayReorder(inst) || IsIntegerToDouble(inst));
    if (!inst->attributes()) return inst->set_attributes(is_strict ? shared : nullptr);
    if (is_strict) module.Decorate(inst, spv::DecorationNoContraction);
    if (inst->Has(spv::DecorationFPFastMathMode)) module.Undecorate(inst, spv::DecorationFPFastMathMode);
  });
}

}  // namespace

bool LowerFloatControls(PassContext& context) {
  Module& module = context.module();
  if (module.Mentions(spv::OpTypeFloat)) {
    const FloatModes modes(context);
    const PassOptions& options = context.options();
    // clvk takes no module that asks for these.
    if (!options.clspv_reflection) AddExecutionModes(context, modes);
    if (options.clspv_reflection || options.Forbids(spv::CapabilitySignedZeroInfNanPreserve))
      HideIdentities(module, modes);
    HideHalfRoundTrips(module, modes);
    MakeStrict(module, modes);
  }
  for (EntryPoint& entry : module.entry_points) {
    std::erase_if(entry.modes, [](const ExecutionMode& mode) {
      return mode.mode == spv::ExecutionModeContractionOff || mode.mode == spv::ExecutionModeFPFastMathDefault;
    });
  }
  return true;
}

}  // namespace spvlegal
