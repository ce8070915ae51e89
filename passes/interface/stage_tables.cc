#include "passes/interface/stage_tables.h"

#include <cstdint>

#include "core/ir/descriptor.h"
#include "core/ir/stage.h"

namespace spvlegal {
namespace {

// Sets of stages.
constexpr uint32_t kVertex = 1U << 0;
constexpr uint32_t kControl = 1U << 1;
constexpr uint32_t kEvaluation = 1U << 2;
constexpr uint32_t kGeometry = 1U << 3;
constexpr uint32_t kFragment = 1U << 4;
constexpr uint32_t kCompute = 1U << 5;
constexpr uint32_t kTask = 1U << 6;
constexpr uint32_t kMesh = 1U << 7;
constexpr uint32_t kRayGeneration = 1U << 8;
constexpr uint32_t kIntersection = 1U << 9;
constexpr uint32_t kAnyHit = 1U << 10;
constexpr uint32_t kClosestHit = 1U << 11;
constexpr uint32_t kMiss = 1U << 12;
constexpr uint32_t kCallable = 1U << 13;
constexpr uint32_t kAll = UINT32_MAX;
constexpr uint32_t kTakesVertices = kControl | kEvaluation | kGeometry;
constexpr uint32_t kMakesVertices = kVertex | kTakesVertices | kMesh;
constexpr uint32_t kHits = kIntersection | kAnyHit | kClosestHit;
constexpr uint32_t kCasts = kRayGeneration | kClosestHit | kMiss;
constexpr uint32_t kRays = kHits | kCasts | kCallable;

uint32_t StageOf(spv::ExecutionModel model) {
  if (model <= spv::ExecutionModelGLCompute) return kVertex << model;
  if (TracesRays(model)) return kRayGeneration << (model - spv::ExecutionModelRayGenerationKHR);
  if (model == spv::ExecutionModelTaskEXT || model == spv::ExecutionModelTaskNV) return kTask;
  return model == spv::ExecutionModelMeshEXT || model == spv::ExecutionModelMeshNV ? kMesh : kAll;
}

struct Stages {
  uint32_t as_input = 0;
  uint32_t as_output = 0;
};

Stages StagesWith(spv::BuiltIn built_in) {
  switch (built_in) {
    case spv::BuiltInPosition:
    case spv::BuiltInPointSize: return {kTakesVertices, kMakesVertices};
    case spv::BuiltInClipDistance:
    case spv::BuiltInCullDistance: return {kTakesVertices | kFragment, kMakesVertices};
    case spv::BuiltInVertexIndex:
    case spv::BuiltInInstanceIndex:
    case spv::BuiltInBaseVertex:
    case spv::BuiltInBaseInstance: return {kVertex};
    case spv::BuiltInDrawIndex: return {kVertex | kTask | kMesh};
    case spv::BuiltInViewIndex: return {~kCompute};
    case spv::BuiltInPrimitiveId: return {kTakesVertices | kFragment | kHits, kGeometry | kMesh};
    case spv::BuiltInInvocationId: return {kControl | kGeometry};
    case spv::BuiltInLayer:
    case spv::BuiltInViewportIndex: return {kFragment, kMakesVertices & ~kControl};
    case spv::BuiltInTessLevelOuter:
    case spv::BuiltInTessLevelInner: return {kEvaluation, kControl};
    case spv::BuiltInTessCoord: return {kEvaluation};
    case spv::BuiltInPatchVertices: return {kControl | kEvaluation};
    case spv::BuiltInFragCoord:
    case spv::BuiltInPointCoord:
    case spv::BuiltInFrontFacing:
    case spv::BuiltInSampleId:
    case spv::BuiltInSamplePosition:
    case spv::BuiltInHelperInvocation:
    case spv::BuiltInBaryCoordKHR:
    case spv::BuiltInBaryCoordNoPerspKHR:
    case spv::BuiltInFullyCoveredEXT:
    case spv::BuiltInShadingRateKHR: return {kFragment};
    case spv::BuiltInSampleMask: return {kFragment, kFragment};
    case spv::BuiltInFragDepth:
    case spv::BuiltInFragStencilRefEXT: return {0, kFragment};
    case spv::BuiltInNumWorkgroups:
    case spv::BuiltInWorkgroupId:
    case spv::BuiltInLocalInvocationId:
    case spv::BuiltInGlobalInvocationId:
    case spv::BuiltInLocalInvocationIndex:
    case spv::BuiltInNumSubgroups:
    case spv::BuiltInSubgroupId: return {kCompute | kTask | kMesh};
    case spv::BuiltInLaunchIdKHR:
    case spv::BuiltInLaunchSizeKHR: return {kRays};
    case spv::BuiltInWorldRayOriginKHR:
    case spv::BuiltInWorldRayDirectionKHR:
    case spv::BuiltInRayTminKHR:
    case spv::BuiltInRayTmaxKHR:
    case spv::BuiltInIncomingRayFlagsKHR: return {kHits | kMiss};
    case spv::BuiltInInstanceId:
    case spv::BuiltInInstanceCustomIndexKHR:
    case spv::BuiltInRayGeometryIndexKHR:
    case spv::BuiltInObjectRayOriginKHR:
    case spv::BuiltInObjectRayDirectionKHR:
    case spv::BuiltInObjectToWorldKHR:
    case spv::BuiltInWorldToObjectKHR: return {kHits};
    case spv::BuiltInHitKindKHR: return {kAnyHit | kClosestHit};
    // OpenGL's and OpenCL's. In Vulkan the size of a workgroup is a constant.
    case spv::BuiltInVertexId:
    case spv::BuiltInWorkgroupSize:
    case spv::BuiltInWorkDim:
    case spv::BuiltInGlobalSize:
    case spv::BuiltInEnqueuedWorkgroupSize:
    case spv::BuiltInGlobalOffset:
    case spv::BuiltInGlobalLinearId:
    case spv::BuiltInSubgroupMaxSize:
    case spv::BuiltInNumEnqueuedSubgroups: return {};
    default: return {kAll, kAll};
  }
}

uint32_t StagesWith(spv::StorageClass storage) {
  switch (storage) {
    case spv::StorageClassInput: return kVertex | kTakesVertices | kFragment;
    case spv::StorageClassOutput: return kMakesVertices | kFragment | kTask;
    case spv::StorageClassTaskPayloadWorkgroupEXT: return kTask | kMesh;
    case spv::StorageClassRayPayloadKHR: return kCasts;
    case spv::StorageClassIncomingRayPayloadKHR: return kAnyHit | kClosestHit | kMiss;
    case spv::StorageClassHitAttributeKHR: return kHits;
    case spv::StorageClassCallableDataKHR: return kCasts | kCallable;
    case spv::StorageClassIncomingCallableDataKHR: return kCallable;
    case spv::StorageClassShaderRecordBufferKHR: return kRays;
    default: return kAll;
  }
}

uint32_t StagesWith(const Inst* variable) {
  if (!IsStageVariable(variable) || !IsBuiltIn(variable)) return StagesWith(StorageOf(variable));
  const bool is_input = StorageOf(variable) == spv::StorageClassInput;
  const Inst* holder = variable->Has(spv::DecorationBuiltIn) ? variable : InnermostElement(Pointee(variable->type()));
  uint32_t common = is_input ? kAll : StagesWith(spv::StorageClassOutput);
  for (const Decoration& each : holder->decorations()) {
    if (each.kind != spv::DecorationBuiltIn) continue;
    const Stages stages = StagesWith(static_cast<spv::BuiltIn>(each.operands[0].literal()));
    common &= is_input ? stages.as_input : stages.as_output;
  }
  return common;
}

}  // namespace

bool StageCanHave(spv::ExecutionModel model, const Inst* variable) {
  return (StagesWith(variable) & StageOf(model)) != 0;
}

}  // namespace spvlegal
