#include "passes/target/stage_limits.h"

#include <algorithm>
#include <string>

#include "core/analysis/call_graph.h"
#include "core/grammar/grammar.h"
#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

enum class Limit : uint8_t { kNone, kFragment, kDerivative, kGeometry, kMesh, kWorkgroup };

Limit LimitOf(const Inst* inst) {
  switch (inst->op()) {
    case spv::OpBeginInvocationInterlockEXT:
    case spv::OpDemoteToHelperInvocation:
    case spv::OpEndInvocationInterlockEXT:
    case spv::OpIsHelperInvocationEXT:
    case spv::OpKill:
    case spv::OpTerminateInvocation: return Limit::kFragment;
    case spv::OpEmitStreamVertex:
    case spv::OpEmitVertex:
    case spv::OpEndPrimitive:
    case spv::OpEndStreamPrimitive: return Limit::kGeometry;
    case spv::OpSetMeshOutputsEXT: return Limit::kMesh;
    case spv::OpControlBarrier:
      return ConstantBits(ControlBarrierOp(inst).execution_scope()) == uint64_t{spv::ScopeWorkgroup} ? Limit::kWorkgroup
                                                                                                     : Limit::kNone;
    default: return EffectsOf(inst->op()).takes_derivatives ? Limit::kDerivative : Limit::kNone;
  }
}

bool Admits(const EntryPoint& entry, const Inst* inst) {
  switch (LimitOf(inst)) {
    case Limit::kFragment: return entry.model == spv::ExecutionModelFragment;
    case Limit::kDerivative:
      return entry.model == spv::ExecutionModelFragment || entry.FindMode(spv::ExecutionModeDerivativeGroupQuadsKHR) ||
             entry.FindMode(spv::ExecutionModeDerivativeGroupLinearKHR);
    case Limit::kGeometry: return entry.model == spv::ExecutionModelGeometry;
    case Limit::kMesh:
      return entry.model == spv::ExecutionModelMeshEXT && !IsPastMeshLimit(entry, inst, 0) &&
             !IsPastMeshLimit(entry, inst, 1);
    case Limit::kWorkgroup: return HasWorkgroupScope(entry.model);
    case Limit::kNone: break;
  }
  return true;
}

std::string DescribeMisuse(const EntryPoint& entry, const Inst* inst) {
  const std::string name(grammar::OpName(inst->op()));
  if (LimitOf(inst) != Limit::kMesh || entry.model != spv::ExecutionModelMeshEXT) {
    return name + " cannot be used in " + DescribeEntryPoint(entry);
  }
  return name + " sets more " + (IsPastMeshLimit(entry, inst, 0) ? "vertices" : "primitives") + " than " +
         DescribeEntryPoint(entry) + " declares";
}

}  // namespace

bool IsStageLimited(const Inst* inst) { return LimitOf(inst) != Limit::kNone; }

void CheckStageLimits(PassContext& context, std::span<const Inst* const> limited) {
  for (const EntryPoint& entry : context.module().entry_points) {
    const auto is_admitted = [&](const Inst* inst) { return Admits(entry, inst); };
    if (std::ranges::all_of(limited, is_admitted)) continue;
    InstMap<bool> is_reached;
    for (const Function* function : context.call_graph().CallTree(entry.function)) is_reached[function] = true;
    for (const Inst* inst : limited) {
      if (is_admitted(inst) || !is_reached.Get(inst->function())) continue;
      context.Error(Code::kUnsupported, inst, DescribeMisuse(entry, inst));
    }
  }
}

}  // namespace spvlegal
