#include "testing/vulkan_drawing.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "testing/drawing_stages.h"

namespace spvlegal::test {
namespace {

constexpr auto kStages = std::to_array<std::pair<spv::ExecutionModel, VkShaderStageFlagBits>>({
    {spv::ExecutionModelVertex, VK_SHADER_STAGE_VERTEX_BIT},
    {spv::ExecutionModelMeshEXT, VK_SHADER_STAGE_MESH_BIT_EXT},
    {spv::ExecutionModelFragment, VK_SHADER_STAGE_FRAGMENT_BIT},
});

// By TexelFormat, and then by the number of lanes.
constexpr auto kAttributeFormats = std::to_array<std::array<VkFormat, 4>>({
    {VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT},
    {VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32_UINT, VK_FORMAT_R32G32B32A32_UINT},
    {VK_FORMAT_R32_SINT, VK_FORMAT_R32G32_SINT, VK_FORMAT_R32G32B32_SINT, VK_FORMAT_R32G32B32A32_SINT},
});

constexpr VkColorComponentFlags kAllChannels = 0xF;

template <typename T>
uint32_t Count(const std::vector<T>& list) {
  return static_cast<uint32_t>(list.size());
}

}  // namespace

Drawing::Drawing(VulkanObjects& objects, const Dispatch& dispatch, std::span<const DeviceResource> resources)
    : objects_(objects), dispatch_(dispatch) {
  for (const DeviceResource& resource : resources) {
    if (resource.host->kind == ResourceKind::kAttribute) attributes_.push_back(&resource);
    if (resource.host->kind == ResourceKind::kAttachment) attachments_.push_back(&resource);
    captures_ |= resource.host->kind == ResourceKind::kVertexOutput;
  }
  if (captures_ && !attachments_.empty()) throw std::runtime_error("a drawing yields pixels or vertices, not both");
  MakeTarget();
}

void Drawing::MakeTarget() {
  std::vector<VkAttachmentDescription> descriptions;
  std::vector<VkImageView> views;
  for (const DeviceResource* attachment : attachments_) {
    const VkExtent3D& size = attachment->copy.imageExtent;
    if (!views.empty() && (size.width != area_.extent.width || size.height != area_.extent.height)) {
      throw std::runtime_error("the attachments differ in size");
    }
    area_.extent = {size.width, size.height};
    const uint32_t location = attachment->host->binding;
    locations_.resize(std::max(Count(locations_), location + 1), {VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL});
    locations_[location].attachment = Count(views);
    views.push_back(attachment->image_info.imageView);
    descriptions.push_back({.format = attachment->format,
                            .samples = VK_SAMPLE_COUNT_1_BIT,
                            .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                            .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                            .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                            .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
  }
  const VkSubpassDescription subpass{.colorAttachmentCount = Count(locations_), .pColorAttachments = locations_.data()};
  pass_ = objects_.Make(vkCreateRenderPass, vkDestroyRenderPass,
                        VkRenderPassCreateInfo{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                               .attachmentCount = Count(descriptions),
                                               .pAttachments = descriptions.data(),
                                               .subpassCount = 1,
                                               .pSubpasses = &subpass});
  framebuffer_ = objects_.Make(vkCreateFramebuffer, vkDestroyFramebuffer,
                               VkFramebufferCreateInfo{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                       .renderPass = pass_,
                                                       .attachmentCount = Count(views),
                                                       .pAttachments = views.data(),
                                                       .width = area_.extent.width,
                                                       .height = area_.extent.height,
                                                       .layers = 1});
}

std::vector<VkPipelineShaderStageCreateInfo> Drawing::MakeStages(std::span<const uint32_t> module) {
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  const auto add = [&](VkShaderStageFlagBits stage, VkShaderModule shader, const char* name) {
    stages.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                      .stage = stage,
                      .module = shader,
                      .pName = name});
  };
  entries_ = ChooseEntryPoints(module, dispatch_);
  if (captures_) entries_.erase(spv::ExecutionModelFragment);
  const bool has_vertices = entries_.contains(spv::ExecutionModelVertex);
  if (has_vertices) entries_.erase(spv::ExecutionModelMeshEXT);
  if (captures_ ? !has_vertices : !entries_.contains(spv::ExecutionModelFragment)) {
    throw std::runtime_error(captures_ ? "vertex outputs need a vertex shader" : "pixels need a fragment shader");
  }
  VkShaderModule shader = objects_.MakeShader(module);
  for (const auto& [model, stage] : kStages) {
    if (entries_.contains(model)) add(stage, shader, entries_.at(model).c_str());
  }
  if (LacksGeometry()) add(VK_SHADER_STAGE_VERTEX_BIT, objects_.MakeShader(CoveringVertexShader()), "main");
  if (captures_) add(VK_SHADER_STAGE_GEOMETRY_BIT, objects_.MakeShader(CapturingGeometryShader(dispatch_)), "main");
  return stages;
}

VkPipeline Drawing::MakePipeline(std::span<const uint32_t> module, const VkSpecializationInfo& specialization,
                                 VkPipelineLayout layout) {
  std::vector<VkPipelineShaderStageCreateInfo> stages = MakeStages(module);
  for (VkPipelineShaderStageCreateInfo& stage : stages) stage.pSpecializationInfo = &specialization;

  std::vector<VkVertexInputBindingDescription> buffers;
  std::vector<VkVertexInputAttributeDescription> attributes;
  for (const DeviceResource* attribute : attributes_) {
    const uint32_t lanes = LanesPerVertex(*attribute->host, dispatch_);
    const VkFormat format = kAttributeFormats.at(static_cast<size_t>(attribute->host->format)).at(lanes - 1);
    attributes.push_back({attribute->host->binding, Count(buffers), format, 0});
    buffers.push_back({Count(buffers), 4 * lanes, VK_VERTEX_INPUT_RATE_VERTEX});
  }
  const VkPipelineVertexInputStateCreateInfo input{.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                   .vertexBindingDescriptionCount = Count(buffers),
                                                   .pVertexBindingDescriptions = buffers.data(),
                                                   .vertexAttributeDescriptionCount = Count(attributes),
                                                   .pVertexAttributeDescriptions = attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = captures_ ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const uint32_t scale = LacksGeometry() ? 2 : 1;
  const VkViewport viewport{.width = static_cast<float>(scale * area_.extent.width),
                            .height = static_cast<float>(scale * area_.extent.height),
                            .maxDepth = 1};
  const VkPipelineViewportStateCreateInfo view{.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                               .viewportCount = 1,
                                               .pViewports = &viewport,
                                               .scissorCount = 1,
                                               .pScissors = &area_};
  const VkPipelineRasterizationStateCreateInfo rasterizer{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .rasterizerDiscardEnable = captures_ ? VK_TRUE : VK_FALSE,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const std::vector<VkPipelineColorBlendAttachmentState> writes(locations_.size(), {.colorWriteMask = kAllChannels});
  const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                  .attachmentCount = Count(writes),
                                                  .pAttachments = writes.data()};
  return objects_.MakePipeline(vkCreateGraphicsPipelines,
                               VkGraphicsPipelineCreateInfo{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                                            .stageCount = Count(stages),
                                                            .pStages = stages.data(),
                                                            .pVertexInputState = &input,
                                                            .pInputAssemblyState = &assembly,
                                                            .pViewportState = &view,
                                                            .pRasterizationState = &rasterizer,
                                                            .pMultisampleState = &samples,
                                                            .pColorBlendState = &blend,
                                                            .layout = layout,
                                                            .renderPass = pass_});
}

void Drawing::Record(VkCommandBuffer commands) const {
  const VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                    .renderPass = pass_,
                                    .framebuffer = framebuffer_,
                                    .renderArea = area_};
  vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  if (entries_.contains(spv::ExecutionModelMeshEXT)) {
    const auto draw =
        reinterpret_cast<PFN_vkCmdDrawMeshTasksEXT>(vkGetDeviceProcAddr(objects_.device(), "vkCmdDrawMeshTasksEXT"));
    draw(commands, dispatch_.groups[0], dispatch_.groups[1], dispatch_.groups[2]);
  } else {
    for (uint32_t index = 0; index < Count(attributes_); ++index) {
      const VkDescriptorBufferInfo& values = attributes_[index]->buffer_info;
      vkCmdBindVertexBuffers(commands, index, 1, &values.buffer, &values.offset);
    }
    vkCmdDraw(commands, dispatch_.vertices, 1, 0, 0);
  }
  vkCmdEndRenderPass(commands);
}

}  // namespace spvlegal::test
