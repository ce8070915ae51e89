#include "driver/blame/stages.h"

#include "core/analysis/call_graph.h"
#include "core/grammar/grammar.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal::blame {
namespace {

bool HasDerivatives(const EntryPoint& entry) {
  return entry.model == spv::ExecutionModelFragment || entry.FindMode(spv::ExecutionModeDerivativeGroupQuadsKHR) ||
         entry.FindMode(spv::ExecutionModeDerivativeGroupLinearKHR);
}

bool StartsRays(spv::ExecutionModel model) {
  return model == spv::ExecutionModelRayGenerationKHR || model == spv::ExecutionModelClosestHitKHR ||
         model == spv::ExecutionModelMissKHR;
}

bool IsSubpassData(const Inst* type) {
  return Is(type, spv::OpTypeImage) && ImageType(type).dim == spv::DimSubpassData;
}

bool RunsIn(const Inst* inst, const EntryPoint& entry) {
  const spv::ExecutionModel model = entry.model;
  switch (inst->op()) {
    case spv::OpKill:
    case spv::OpTerminateInvocation:
    case spv::OpDemoteToHelperInvocation:
    case spv::OpIsHelperInvocationEXT:
    case spv::OpBeginInvocationInterlockEXT:
    case spv::OpEndInvocationInterlockEXT: return model == spv::ExecutionModelFragment;
    case spv::OpImageRead: return model == spv::ExecutionModelFragment || !IsSubpassData(ImageOp(inst).image()->type());
    case spv::OpImageQueryLod:
    case spv::OpImageSampleImplicitLod:
    case spv::OpImageSampleDrefImplicitLod:
    case spv::OpImageSampleProjImplicitLod:
    case spv::OpImageSampleProjDrefImplicitLod:
    case spv::OpImageSparseSampleImplicitLod:
    case spv::OpImageSparseSampleDrefImplicitLod: return HasDerivatives(entry);
    case spv::OpEmitVertex:
    case spv::OpEndPrimitive:
    case spv::OpEmitStreamVertex:
    case spv::OpEndStreamPrimitive: return model == spv::ExecutionModelGeometry;
    case spv::OpEmitMeshTasksEXT: return model == spv::ExecutionModelTaskEXT;
    case spv::OpSetMeshOutputsEXT: return model == spv::ExecutionModelMeshEXT;
    case spv::OpIgnoreIntersectionKHR:
    case spv::OpTerminateRayKHR: return model == spv::ExecutionModelAnyHitKHR;
    case spv::OpReportIntersectionKHR: return model == spv::ExecutionModelIntersectionKHR;
    case spv::OpStore:
      return model == spv::ExecutionModelIntersectionKHR ||
             StorageOf(AccessedPointer(inst)->type()) != spv::StorageClassHitAttributeKHR;
    case spv::OpTraceRayKHR: return StartsRays(model);
    case spv::OpExecuteCallableKHR: return StartsRays(model) || model == spv::ExecutionModelCallableKHR;
    default: return grammar::ClassOf(inst->op()) != grammar::OpClass::kDerivative || HasDerivatives(entry);
  }
}

}  // namespace

const Inst* FindInWrongStage(const Module& module, const Inst* function) {
  const CallGraph calls(module);
  const Inst* first = nullptr;
  for (const EntryPoint& entry : module.entry_points) {
    for (const Function* each : calls.CallTree(entry.function)) {
      if (function && each != function) continue;
      each->ForEachInst([&](const Inst* inst) {
        if (!first && !RunsIn(inst, entry)) first = inst;
      });
    }
  }
  return first;
}

}  // namespace spvlegal::blame
