#include "testing/vulkan_device.h"

#include <stdexcept>
#include <string>

namespace spvlegal::test {
namespace {

VkPhysicalDevice FirstPhysicalDevice() {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_4};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  CheckVulkan(vkCreateInstance(&info, nullptr, &instance), "create an instance (is VK_DRIVER_FILES set?)");
  uint32_t count = 1;
  VkPhysicalDevice physical = VK_NULL_HANDLE;
  vkEnumeratePhysicalDevices(instance, &count, &physical);
  if (!physical) throw std::runtime_error("there is no Vulkan device");
  return physical;
}

VkDevice OpenWithEveryFeature(VkPhysicalDevice physical) {
  VkPhysicalDeviceVulkan13Features v13{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
  VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &v13};
  VkPhysicalDeviceVulkan11Features v11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12};
  VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &v11};
  vkGetPhysicalDeviceFeatures2(physical, &features);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue};
  VkDevice device = VK_NULL_HANDLE;
  CheckVulkan(vkCreateDevice(physical, &info, nullptr, &device), "create a device");
  return device;
}

}  // namespace

void CheckVulkan(VkResult result, const char* action) {
  if (result == VK_SUCCESS) return;
  throw std::runtime_error(std::string("Vulkan cannot ") + action + ": VkResult " + std::to_string(result));
}

VulkanDevice::VulkanDevice() : physical_(FirstPhysicalDevice()), device_(OpenWithEveryFeature(physical_)) {}

VulkanDevice& VulkanDevice::Shared() {
  static auto* const device = new VulkanDevice;  // Never closed: at exit the driver may already be gone.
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
