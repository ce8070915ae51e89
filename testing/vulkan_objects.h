// Owns the Vulkan objects of one run.
#ifndef SPVLEGAL_TESTING_VULKAN_OBJECTS_H_
#define SPVLEGAL_TESTING_VULKAN_OBJECTS_H_

#include <cstdint>
#include <functional>
#include <ranges>
#include <span>
#include <vector>

#include "testing/vulkan_device.h"
#include "testing/vulkan_runner.h"

namespace spvlegal::test {

// A resource on the device. An image is filled from, and read back to, the buffer.
struct DeviceResource {
  Resource* host = nullptr;
  uint8_t* mapped = nullptr;
  VkImage image = VK_NULL_HANDLE;
  VkFormat format = VK_FORMAT_UNDEFINED;
  VkBufferImageCopy copy{};
  VkDescriptorBufferInfo buffer_info{};
  VkDescriptorImageInfo image_info{.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
};

class VulkanObjects {
 public:
  explicit VulkanObjects(VkDevice device) : device_(device) {}
  VulkanObjects(const VulkanObjects&) = delete;
  VulkanObjects& operator=(const VulkanObjects&) = delete;
  ~VulkanObjects() {
    for (const auto& destroy : std::views::reverse(destructors_)) destroy();
  }

  VkDevice device() const { return device_; }

  template <typename Handle, typename Create, typename Info>
  Handle Make(Create create, void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = VK_NULL_HANDLE;
    CheckVulkan(create(device_, &info, nullptr, &handle), "create an object");
    destructors_.emplace_back([this, destroy, handle] { destroy(device_, handle, nullptr); });
    return handle;
  }

  template <typename Create, typename Info>
  VkPipeline MakePipeline(Create create, const Info& info) {
    const auto create_one = [create](VkDevice device, auto... rest) {
      return create(device, VK_NULL_HANDLE, 1, rest...);
    };
    return Make(create_one, vkDestroyPipeline, info);
  }

  VkShaderModule MakeShader(std::span<const uint32_t> words) {
    return Make(vkCreateShaderModule, vkDestroyShaderModule,
                VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = words.size_bytes(),
                                         .pCode = words.data()});
  }

 private:
  VkDevice device_;
  std::vector<std::function<void()>> destructors_;
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_VULKAN_OBJECTS_H_
