// A Vulkan device with one queue.
#ifndef SPVLEGAL_TESTING_VULKAN_DEVICE_H_
#define SPVLEGAL_TESTING_VULKAN_DEVICE_H_

#include <vulkan/vulkan.h>

#include <mutex>
#include <span>
#include <string_view>

namespace spvlegal::test {

// Throws std::runtime_error unless `result` is VK_SUCCESS.
void CheckVulkan(VkResult result, const char* action);

// `next` extends the VkInstanceCreateInfo. The instance is never destroyed: at exit the driver may already be gone.
VkInstance OpenInstance(uint32_t minor, std::span<const char* const> layers = {},
                        std::span<const char* const> extensions = {}, const void* next = nullptr);
VkPhysicalDevice FirstPhysicalDevice(VkInstance instance);
bool HasExtension(VkPhysicalDevice physical, std::string_view name);

class VulkanDevice {
 public:
  VulkanDevice(VkPhysicalDevice physical, const VkPhysicalDeviceFeatures2& features,
               std::span<const char* const> extensions);

  // The first device, with every core feature that it has, null descriptors and mesh shaders.
  static VulkanDevice& Shared();

  VkDevice handle() const { return device_; }
  uint32_t FindMemoryType(uint32_t allowed_types, VkMemoryPropertyFlags properties) const;
  void SubmitAndWait(VkCommandBuffer commands);

 private:
  VkPhysicalDevice physical_;
  VkDevice device_ = VK_NULL_HANDLE;
  std::mutex queue_mutex_;
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_VULKAN_DEVICE_H_
