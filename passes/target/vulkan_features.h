#ifndef SPVLEGAL_PASSES_TARGET_VULKAN_FEATURES_H_
#define SPVLEGAL_PASSES_TARGET_VULKAN_FEATURES_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "core/grammar/grammar.h"
#include "core/target.h"

namespace spvlegal {

// What the Vulkan specification says about SPIR-V's capabilities and extensions, and the grammar does not.

// Whether any Vulkan device can have it.
bool VulkanHasCapability(spv::Capability capability);
bool VulkanHasExtension(std::string_view name);
// Of an opcode or enumerant: false if only capabilities that Vulkan lacks enable it.
bool VulkanHas(const grammar::Entry& entry);

// Whether the name is that of an addition for OpenCL on Intel's or Altera's devices.
bool IsOpenClVendorName(std::string_view name);

// Vulkan has these only through one vendor's extension, so they stay only in a shader that asked for it.
constexpr bool IsUniformGroupOperation(spv::Op op) { return op >= spv::OpGroupAll && op <= spv::OpGroupSMax; }
inline constexpr std::string_view kBallotExtension = "SPV_AMD_shader_ballot";

constexpr bool IsSubgroupArithmetic(spv::Op op) {
  return op >= spv::OpGroupNonUniformIAdd && op <= spv::OpGroupNonUniformLogicalXor;
}

// The oldest SPIR-V that the extension can be used with.
uint32_t VersionForExtension(std::string_view name);

// "Vulkan 1.2", for messages.
std::string TargetName(const Target& target);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_VULKAN_FEATURES_H_
