#include "passes/math/float_modes.h"

#include <algorithm>
#include <ranges>

#include "core/analysis/call_graph.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

constexpr uint32_t kAllFlags = ~0U;

uint32_t Expanded(uint64_t flags) {
  return (flags & spv::FPFastMathModeFastMask) != 0 ? kAllFlags : static_cast<uint32_t>(flags);
}

size_t PositionOf(uint32_t width) { return std::min(width / 32, 2U); }

}  // namespace

uint32_t FloatWidthOf(const Inst* inst) {
  if (IsFloat(ScalarOf(inst->type()))) return BitWidth(inst->type());
  const Inst* first = inst->size() != 0 && inst->operands().front().is_id() ? SourceOf(inst) : nullptr;
  return first && IsFloat(ScalarOf(first->type())) ? BitWidth(first->type()) : 0;
}

FloatModes::FloatModes(PassContext& context) : allows_all_(context.options().fast_math) {
  const std::vector<EntryPoint>& entries = context.module().entry_points;
  const auto has_default = [](const EntryPoint& entry) {
    return entry.FindMode(spv::ExecutionModeFPFastMathDefault) != nullptr;
  };
  if (std::ranges::none_of(entries, has_default)) return;
  const auto deny = [&](const Function* function, Denied flags) {
    has_default_[function] = true;
    for (size_t i = 0; i < flags.size(); ++i) denied_[function][i] |= flags[i];
  };
  for (const EntryPoint& entry : entries) {
    Denied flags = {kAllFlags, kAllFlags, kAllFlags};
    for (const ExecutionMode& mode : entry.modes) {
      if (mode.mode != spv::ExecutionModeFPFastMathDefault || !IsFloat(mode.operands[0].id())) continue;
      flags[PositionOf(BitWidth(mode.operands[0].id()))] = ~Expanded(ConstantBits(mode.operands[1].id()).value_or(0));
    }
    deny(entry.function, flags);
  }
  const CallGraph& calls = context.call_graph();
  for (const Function* function : std::views::reverse(calls.callees_first())) {
    for (const Inst* call : calls.CallsIn(function)) deny(Callee(call), denied_.Get(function));
  }
}

bool FloatModes::IgnoresSpecialValues(const Inst* inst) const {
  return Allows(inst,
                uint32_t{spv::FPFastMathModeNotNaNMask} | spv::FPFastMathModeNotInfMask | spv::FPFastMathModeNSZMask);
}

bool FloatModes::Allows(const Inst* inst, uint32_t flags) const {
  if (allows_all_) return true;
  if (const std::optional<uint32_t> own = inst->DecorationValue(spv::DecorationFPFastMathMode))
    return (Expanded(*own) & flags) == flags;
  return has_default_.Get(inst->function()) &&
         (denied_.Get(inst->function())[PositionOf(FloatWidthOf(inst))] & flags) == 0;
}

}  // namespace spvlegal
