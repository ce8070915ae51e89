// The Vulkan device that all dispatches of a process share.
#ifndef SPVLEGAL_TESTING_VULKAN_DEVICE_H_
#define SPVLEGAL_TESTING_VULKAN_DEVICE_H_

#include <vulkan/vulkan.h>

#include <mutex>

namespace spvlegal::test {

// Throws std::runtime_error unless `result` is VK_SUCCESS.
void CheckVulkan(VkResult result, const char* action);

class VulkanDevice {
 public:
  static VulkanDevice& Shared();

  VkDevice handle() const { return device_; }
  uint32_t FindMemoryType(uint32_t allowed_types, VkMemoryPropertyFlags properties) const;
  void SubmitAndWait(VkCommandBuffer commands);

 private:
  VulkanDevice();

  VkPhysicalDevice physical_;
  VkDevice device_;
  std::mutex queue_mutex_;
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_VULKAN_DEVICE_H_
