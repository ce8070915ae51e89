#include "passes/target/clvk_limits.h"

namespace spvlegal {

bool ClvkTakes(spv::Capability capability) {
  switch (capability) {
    case spv::CapabilityDenormFlushToZero:
    case spv::CapabilityDenormPreserve:
    case spv::CapabilityDotProduct:
    case spv::CapabilityDotProductInput4x8Bit:
    case spv::CapabilityDotProductInput4x8BitPacked:
    case spv::CapabilityDotProductInputAll:
    case spv::CapabilityFloat16:
    case spv::CapabilityFloat64:
    case spv::CapabilityGroupNonUniform:
    case spv::CapabilityGroupNonUniformArithmetic:
    case spv::CapabilityGroupNonUniformBallot:
    case spv::CapabilityGroupNonUniformRotateKHR:
    case spv::CapabilityGroupNonUniformShuffle:
    case spv::CapabilityGroupNonUniformVote:
    case spv::CapabilityImage1D:
    case spv::CapabilityImageBuffer:
    case spv::CapabilityImageQuery:
    case spv::CapabilityInt16:
    case spv::CapabilityInt64:
    case spv::CapabilityInt8:
    case spv::CapabilityMatrix:  // It is never written.
    case spv::CapabilityPhysicalStorageBufferAddresses:
    case spv::CapabilityRoundingModeRTE:
    case spv::CapabilitySampled1D:
    case spv::CapabilitySampledBuffer:
    case spv::CapabilityShader:
    case spv::CapabilityShaderNonUniform:
    case spv::CapabilityStorageImageReadWithoutFormat:
    case spv::CapabilityStorageImageWriteWithoutFormat:
    case spv::CapabilityVariablePointers:
    case spv::CapabilityVariablePointersStorageBuffer:
    case spv::CapabilityVulkanMemoryModel: return true;
    default: return false;
  }
}

void CheckModesForClvk(PassContext& context, const EntryPoint& entry) {
  if (!entry.FindMode(spv::ExecutionModeMaximallyReconvergesKHR)) return;
  context.Error(
      Code::kUnsupported, entry.function,
      "kernel `" + entry.name +
          "` needs maximal reconvergence for a sub-group function in divergent code, and clvk does not enable "
          "that");
}

}  // namespace spvlegal
