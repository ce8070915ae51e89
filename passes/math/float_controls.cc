#include "passes/math/float_controls.h"

#include <algorithm>
#include <ranges>

#include "core/analysis/call_graph.h"
#include "passes/math/float_bits.h"

namespace spvlegal {
namespace {

// A set of float widths: 16, 32 and 64 are distinct bits.
using Widths = uint32_t;

bool IsArithmetic(spv::Op op) {
  return op == spv::OpFAdd || op == spv::OpFSub || op == spv::OpFMul || op == spv::OpFDiv ||
         op == spv::OpVectorTimesScalar;
}

// Lavapipe would turn (double)(long)x into its Trunc, which is wrong for large doubles.
bool IsIntegerToDouble(const Inst* inst) {
  return (inst->op() == spv::OpConvertSToF || inst->op() == spv::OpConvertUToF) && BitWidth(inst->type()) == 64;
}

bool AllowsContraction(const Inst* inst) {
  const uint32_t mask = inst->DecorationValue(spv::DecorationFPFastMathMode).value_or(0);
  return (mask & (spv::FPFastMathModeFastMask | spv::FPFastMathModeAllowContractMask)) != 0;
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
    case spv::OpFUnordNotEqual: return inst->arg(0) == inst->arg(1);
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

void PreserveSpecialValues(Module& module, const CallGraph& calls) {
  InstMap<Widths> widths = FindSpecialConstants(module);
  for (const Function* function : calls.callees_first()) {
    Widths found = 0;
    function->ForEachInst([&](const Inst* inst) {
      if (TestsForSpecialValues(inst)) found |= BitWidth(inst->arg(0)->type());
      // A callee is an operand too.
      for (const Operand& operand : inst->operands()) found |= operand.is_id() ? widths.Get(operand.id()) : 0;
    });
    widths[function] = found;
  }
  for (EntryPoint& entry : module.entry_points) {
    constexpr spv::ExecutionMode kMode = spv::ExecutionModeSignedZeroInfNanPreserve;
    Widths missing = widths.Get(entry.function);
    for (const ExecutionMode& mode : entry.modes) missing &= mode.mode == kMode ? ~mode.operands[0].literal() : ~0U;
    for (const uint32_t width : {16U, 32U, 64U}) {
      if ((missing & width) != 0) entry.modes.push_back({kMode, {Lit(width)}});
    }
  }
}

InstMap<bool> FunctionsWithoutContraction(const Module& module, const CallGraph& calls) {
  InstMap<bool> strict;
  for (const EntryPoint& entry : module.entry_points) {
    if (entry.FindMode(spv::ExecutionModeContractionOff)) strict[entry.function] = true;
  }
  for (const Function* function : std::views::reverse(calls.callees_first())) {
    if (!strict.Get(function)) continue;
    for (const Inst* call : calls.CallsIn(function)) strict[Callee(call)] = true;
  }
  return strict;
}

void DecorateArithmetic(Module& module, const InstMap<bool>& strict) {
  const Decoration no_contraction = module.NewDecoration(spv::DecorationNoContraction);
  const Attributes* shared = module.NewAttributes({{}, {}, 0, {&no_contraction, 1}});
  for (const Function* function : module.functions) {
    const bool is_strict = strict.Get(function);
    function->ForEachInst([&](Inst* inst) {
      const bool decorates = (is_strict && IsArithmetic(inst->op())) || IsIntegerToDouble(inst);
      if (!inst->attributes()) return inst->set_attributes(decorates ? shared : nullptr);
      if (decorates && !AllowsContraction(inst)) module.Decorate(inst, spv::DecorationNoContraction);
      if (inst->Has(spv::DecorationFPFastMathMode)) module.Undecorate(inst, spv::DecorationFPFastMathMode);
    });
  }
}

}  // namespace

bool LowerFloatControls(PassContext& context) {
  Module& module = context.module();
  if (!module.from_kernel) return false;
  if (module.Mentions(spv::OpTypeFloat)) {
    const PassOptions& options = context.options();
    if (options.target.vulkan_minor >= 2 && !options.Forbids(spv::CapabilitySignedZeroInfNanPreserve)) {
      PreserveSpecialValues(module, context.call_graph());
    }
    DecorateArithmetic(module, FunctionsWithoutContraction(module, context.call_graph()));
  }
  for (EntryPoint& entry : module.entry_points) {
    std::erase_if(entry.modes, [](const ExecutionMode& mode) {
      return mode.mode == spv::ExecutionModeContractionOff || mode.mode == spv::ExecutionModeFPFastMathDefault;
    });
  }
  return true;
}

}  // namespace spvlegal
