#include "passes/target/vulkan_features.h"

#include <algorithm>

#include "core/grammar/recent.h"

namespace spvlegal {

bool IsOpenClVendorName(std::string_view name) {
  if (name == "IntegerFunctions2INTEL" || name == "SPV_INTEL_shader_integer_functions2") return false;
  return name.find("INTEL") != std::string_view::npos || name.find("ALTERA") != std::string_view::npos;
}

bool VulkanHasCapability(spv::Capability capability) {
  if (capability == recent::kCapabilityPoisonFreezeKhr) return false;
  switch (capability) {
    // Vulkan has these two, but they come with declarations that a rewritten module cannot have.
    case spv::CapabilityBindlessTextureNV:
    case spv::CapabilityGraphARM:
    case spv::CapabilityAddresses:
    case spv::CapabilityArithmeticFenceEXT:
    case spv::CapabilityAtomicStorage:
    case spv::CapabilityBitInstructions:
    case spv::CapabilityGroupUniformArithmeticKHR:
    case spv::CapabilityKernel:
    case spv::CapabilityLinkage:
    case spv::CapabilityOptNoneEXT:
    case spv::CapabilitySampledRect:
    case spv::CapabilityUniformDecoration: return false;
    default: break;
  }
  const grammar::Entry* entry = grammar::FindEnumerant(grammar::Kind::kCapability, capability);
  return entry && !IsOpenClVendorName(entry->name()) && std::ranges::all_of(entry->capabilities(), VulkanHasCapability);
}

bool VulkanHasExtension(std::string_view name) {
  constexpr std::string_view kOpenClOnly[] = {
      "SPV_EXT_arithmetic_fence",
      "SPV_EXT_image_raw10_raw12",
      "SPV_EXT_optnone",
      "SPV_EXT_relaxed_printf_string_address_space",
      "SPV_KHR_bit_instructions",
      "SPV_KHR_linkonce_odr",
      "SPV_KHR_no_integer_wrap_decoration",
      "SPV_KHR_poison_freeze",
      "SPV_KHR_uniform_group_instructions",
  };
  return !IsOpenClVendorName(name) && std::ranges::count(kOpenClOnly, name) == 0;
}

bool VulkanHas(const grammar::Entry& entry) {
  return entry.capabilities().empty() || std::ranges::any_of(entry.capabilities(), VulkanHasCapability);
}

uint32_t VersionForExtension(std::string_view name) {
  constexpr std::string_view kFrom13[] = {"SPV_KHR_cooperative_matrix", "SPV_KHR_subgroup_rotate",
                                          "SPV_KHR_quad_control", "SPV_KHR_vulkan_memory_model",
                                          "SPV_QCOM_cooperative_matrix_conversion"};
  constexpr std::string_view kFrom14[] = {
      "SPV_EXT_mesh_shader",
      "SPV_EXT_shader_invocation_reorder",
      "SPV_KHR_ray_tracing",
      "SPV_KHR_workgroup_memory_explicit_layout",
      "SPV_NV_cluster_acceleration_structure",
      "SPV_NV_linear_swept_spheres",
      "SPV_NV_shader_invocation_reorder",
      "SPV_QCOM_image_processing",
      "SPV_QCOM_image_processing2",
  };
  if (std::ranges::count(kFrom14, name) != 0) return SpirvVersion(4);
  return SpirvVersion(std::ranges::count(kFrom13, name) != 0 ? 3 : 0);
}

std::string TargetName(const Target& target) { return "Vulkan 1." + std::to_string(target.vulkan_minor); }

}  // namespace spvlegal
