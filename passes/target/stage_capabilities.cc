#include "passes/target/stage_capabilities.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/uses.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// An access of the entry point to that member, or for kNoMember to the variable. Null if there is none.
const Inst* FindAccess(PassContext& context, const EntryPoint& entry, const Inst* variable, uint32_t member) {
  // With each pointer, the position of the member's index in a chain from it.
  std::vector<std::pair<const Inst*, uint32_t>> work = {{variable, IsArray(Pointee(variable->type())) ? 2U : 1U}};
  InstMap<bool> is_reached;
  for (const Function* function : context.call_graph().CallTree(entry.function)) is_reached[function] = true;
  while (!work.empty()) {
    const auto [pointer, position] = work.back();
    work.pop_back();
    for (const Inst* user : context.uses()[pointer]) {
      if (!is_reached.Get(user->function())) continue;
      if (member == kNoMember) return user;
      if (!IsAccessChain(user->op())) continue;
      if (user->size() <= position) {
        work.emplace_back(user, position + 1 - user->size());
      } else if (ConstantBits(user->arg(position)) == uint64_t{member}) {
        return user;
      }
    }
  }
  return nullptr;
}

std::optional<spv::Capability> CapabilityOfAccess(spv::ExecutionModel model, uint32_t built_in) {
  if (built_in == spv::BuiltInClipDistance) return spv::CapabilityClipDistance;
  if (built_in == spv::BuiltInCullDistance) return spv::CapabilityCullDistance;
  if (built_in != spv::BuiltInPointSize) return std::nullopt;
  switch (model) {
    case spv::ExecutionModelGeometry: return spv::CapabilityGeometryPointSize;
    case spv::ExecutionModelTessellationControl:
    case spv::ExecutionModelTessellationEvaluation: return spv::CapabilityTessellationPointSize;
    default: return std::nullopt;
  }
}

// The grammar offers Geometry and MultiViewport first, which do not serve the stages before the geometry shader.
spv::Capability CapabilityToRoute(const PassContext& context, uint32_t built_in) {
  const Module& module = context.module();
  const spv::Capability core =
      built_in == spv::BuiltInLayer ? spv::CapabilityShaderLayer : spv::CapabilityShaderViewportIndex;
  const bool prefers_extension = module.Declares(spv::CapabilityShaderViewportIndexLayerEXT) &&
                                 !module.Declares(core) &&
                                 !context.options().Forbids(spv::CapabilityShaderViewportIndexLayerEXT);
  const bool has_core = module.version >= SpirvVersion(5) && !context.options().Forbids(core);
  return has_core && !prefers_extension ? core : spv::CapabilityShaderViewportIndexLayerEXT;
}

}  // namespace

void NeedStageCapabilities(PassContext& context, const EntryPoint& entry, Requirements& requirements) {
  const bool precedes_geometry =
      entry.model == spv::ExecutionModelVertex || entry.model == spv::ExecutionModelTessellationEvaluation;
  for (const Inst* variable : entry.interface) {
    const Inst* element = InnermostElement(Pointee(variable->type()));
    const Inst* holder = variable->Has(spv::DecorationBuiltIn) ? variable : element;
    for (const Decoration& each : holder->decorations()) {
      if (each.kind != spv::DecorationBuiltIn) continue;
      const uint32_t built_in = each.operands[0].literal();
      if (precedes_geometry && (built_in == spv::BuiltInLayer || built_in == spv::BuiltInViewportIndex)) {
        requirements.Need(CapabilityToRoute(context, built_in), variable);
      }
      const std::optional<spv::Capability> capability = CapabilityOfAccess(entry.model, built_in);
      if (!capability || requirements.Needs(*capability)) continue;
      if (const Inst* access = FindAccess(context, entry, variable, each.member)) {
        requirements.Need(*capability, access);
      }
    }
  }
}

}  // namespace spvlegal
