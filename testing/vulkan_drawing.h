// The graphics pipeline of a run, and its one draw. It needs no window.
#ifndef SPVLEGAL_TESTING_VULKAN_DRAWING_H_
#define SPVLEGAL_TESTING_VULKAN_DRAWING_H_

#include <cstdint>
#include <map>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <vector>

#include "testing/vulkan_objects.h"

namespace spvlegal::test {

class Drawing {
 public:
  Drawing(VulkanObjects& objects, const Dispatch& dispatch, std::span<const DeviceResource> resources);

  VkPipeline MakePipeline(std::span<const uint32_t> module, const VkSpecializationInfo& specialization,
                          VkPipelineLayout layout);
  // The pipeline and its descriptors are bound already.
  void Record(VkCommandBuffer commands) const;

 private:
  bool LacksGeometry() const {
    return !entries_.contains(spv::ExecutionModelVertex) && !entries_.contains(spv::ExecutionModelMeshEXT);
  }
  void MakeTarget();
  std::vector<VkPipelineShaderStageCreateInfo> MakeStages(std::span<const uint32_t> module);

  VulkanObjects& objects_;
  const Dispatch& dispatch_;
  std::vector<const DeviceResource*> attributes_;
  std::vector<const DeviceResource*> attachments_;
  std::vector<VkAttachmentReference> locations_;
  std::map<spv::ExecutionModel, std::string> entries_;
  bool captures_ = false;
  VkRect2D area_ = {.extent = {1, 1}};
  VkRenderPass pass_ = VK_NULL_HANDLE;
  VkFramebuffer framebuffer_ = VK_NULL_HANDLE;
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_VULKAN_DRAWING_H_
