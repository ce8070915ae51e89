#include "testing/vulkan_device.h"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace spvlegal::test {
namespace {

VulkanDevice* OpenWithEveryFeature(VkPhysicalDevice physical) {
  VkPhysicalDeviceRobustness2FeaturesEXT robustness{.sType =
                                                        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
  VkPhysicalDeviceVulkan13Features v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &v13};
  VkPhysicalDeviceVulkan11Features v11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12};
  VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &v11};
  std::vector<const char*> extensions;
  if (HasExtension(physical, VK_EXT_ROBUSTNESS_2_EXTENSION_NAME)) {
    extensions.push_back(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME);
    v13.pNext = &robustness;
  }
  VkPhysicalDeviceMeshShaderFeaturesEXT mesh{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT};
  if (HasExtension(physical, VK_EXT_MESH_SHADER_EXTENSION_NAME)) {
    extensions.push_back(VK_EXT_MESH_SHADER_EXTENSION_NAME);
    mesh.pNext = std::exchange(features.pNext, &mesh);
  }
  vkGetPhysicalDeviceFeatures2(physical, &features);
  mesh.primitiveFragmentShadingRateMeshShader = VK_FALSE;  // It needs another extension.
  // Their zeros would hide a read out of bounds.
  robustness.robustBufferAccess2 = robustness.robustImageAccess2 = VK_FALSE;
  return new VulkanDevice(physical, features, extensions);
}

}  // namespace

void CheckVulkan(VkResult result, const char* action) {
  if (result == VK_SUCCESS) return;
  throw std::runtime_error(std::string("Vulkan cannot ") + action + ": VkResult " + std::to_string(result));
}

VkInstance OpenInstance(uint32_t minor, std::span<const char* const> layers, std::span<const char* const> extensions,
                        const void* next) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_MAKE_API_VERSION(0, 1, minor, 0)};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pNext = next,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = static_cast<uint32_t>(layers.size()),
                                  .ppEnabledLayerNames = layers.data(),
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  VkInstance instance = VK_NULL_HANDLE;
  CheckVulkan(vkCreateInstance(&info, nullptr, &instance), "create an instance (is VK_DRIVER_FILES set?)");
  return instance;
}

VkPhysicalDevice FirstPhysicalDevice(VkInstance instance) {
  uint32_t count = 1;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  vkEnumeratePhysicalDevices(instance, &count, &physical);
  if (!physical) throw std::runtime_error("there is no Vulkan device");
  return physical;
}

bool HasExtension(VkPhysicalDevice physical, std::string_view name) {
  uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> all(count);
  vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, all.data());
  return std::ranges::any_of(all, [&](const VkExtensionProperties& each) { return name == each.extensionName; });
}

VulkanDevice::VulkanDevice(VkPhysicalDevice physical, const VkPhysicalDeviceFeatures2& features,
                           std::span<const char* const> extensions)
    : physical_(physical) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  CheckVulkan(vkCreateDevice(physical, &info, nullptr, &device_), "create a device");
}

VulkanDevice& VulkanDevice::Shared() {
  static VulkanDevice* const device = OpenWithEveryFeature(FirstPhysicalDevice(OpenInstance(4)));
  return *device;
}

uint32_t VulkanDevice::FindMemoryType(uint32_t allowed_types, VkMemoryPropertyFlags properties) const {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical_, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((allowed_types >> type & 1) && (memory.memoryTypes[type].propertyFlags & properties) == properties) return type;
  }
  throw std::runtime_error("the device has no suitable memory type");
}

void VulkanDevice::SubmitAndWait(VkCommandBuffer commands) {
  const std::scoped_lock lock(queue_mutex_);
  VkQueue queue = VK_NULL_HANDLE;
  vkGetDeviceQueue(device_, 0, 0, &queue);
  const VkSubmitInfo submit{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  CheckVulkan(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE), "submit");
  CheckVulkan(vkQueueWaitIdle(queue), "finish the dispatch");
}

}  // namespace spvlegal::test
