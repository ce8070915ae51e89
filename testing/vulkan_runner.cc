#include "testing/vulkan_runner.h"

#include "testing/drawing_stages.h"
#include "testing/vulkan_device.h"
#include "testing/vulkan_drawing.h"
#include "testing/vulkan_objects.h"

namespace spvlegal::test {
namespace {

constexpr uint32_t kTexelBytes = 16;
constexpr VkImageSubresourceRange kWholeImage = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS};

// In the order of ResourceKind.
constexpr std::array kDescriptorTypes = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,         VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                         VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,          VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                         VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLER};

// In the order of TexelFormat.
constexpr std::array kFormats = {VK_FORMAT_R32G32B32A32_SFLOAT, VK_FORMAT_R32G32B32A32_UINT,
                                 VK_FORMAT_R32G32B32A32_SINT};

// In the order of ImageForm.
constexpr std::array kViewTypes = {VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_VIEW_TYPE_3D};

// In the order of Outside.
constexpr std::array kAddressModes = {VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                      VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};

bool IsImage(ResourceKind kind) {
  return (kind >= ResourceKind::kStorageImage && kind < ResourceKind::kSampler) || kind == ResourceKind::kAttachment;
}
bool HasSampler(ResourceKind kind) {
  return kind == ResourceKind::kCombinedImageSampler || kind == ResourceKind::kSampler;
}
size_t RoundUpToWord(size_t size) { return (size + 3) / 4 * 4; }

void FullBarrier(VkCommandBuffer commands) {
  const VkMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0,
                       nullptr);
}

void FillImage(VkCommandBuffer commands, const DeviceResource& resource) {
  const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                     .image = resource.image,
                                     .subresourceRange = kWholeImage};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0,
                       nullptr, 1, &barrier);
  vkCmdCopyBufferToImage(commands, resource.buffer_info.buffer, resource.image, VK_IMAGE_LAYOUT_GENERAL, 1,
                         &resource.copy);
}

// The Vulkan objects of one dispatch.
class Run {
 public:
  Run(Dispatch& dispatch, VulkanDevice& device) : owner_(device), dispatch_(dispatch), push_(dispatch.push_constants) {
    push_.resize(std::max<size_t>(128, RoundUpToWord(push_.size())));
  }

  void Execute(std::span<const uint32_t> module) {
    for (Resource& resource : dispatch_.resources)
      resources_.push_back(resource.alias ? View(resource) : Upload(resource));
    for (const Address& address : dispatch_.addresses) Write(address);
    if (dispatch_.Draws()) drawing_.emplace(objects_, dispatch_, resources_);
    VkPipelineLayout layout = MakeSetsAndLayout();
    owner_.SubmitAndWait(Record(MakePipeline(module, layout), layout));
    for (const DeviceResource& resource : resources_) {
      std::copy_n(resource.mapped, resource.host->bytes.size(), resource.host->bytes.begin());
    }
  }

 private:
  VkShaderStageFlags Stages() const { return drawing_ ? VK_SHADER_STAGE_ALL : VK_SHADER_STAGE_COMPUTE_BIT; }

  VkDeviceMemory Allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties,
                          bool has_address = false) {
    const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                          .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    return objects_.Make(
        vkAllocateMemory, vkFreeMemory,
        VkMemoryAllocateInfo{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                             .pNext = has_address ? &flags : nullptr,
                             .allocationSize = needs.size,
                             .memoryTypeIndex = owner_.FindMemoryType(needs.memoryTypeBits, properties)});
  }

  DeviceResource View(Resource& host) {
    const DeviceResource& whole = resources_.at(host.alias->of);
    return {.host = &host,
            .mapped = whole.mapped + host.alias->offset,
            .buffer_info = {whole.buffer_info.buffer, host.alias->offset, host.range.value_or(host.bytes.size())}};
  }

  DeviceResource Upload(Resource& host) {
    DeviceResource resource{.host = &host};
    VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                            .size = RoundUpToWord(std::max({size_t{1}, host.bytes.size(), host.range.value_or(0)})),
                            .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                     VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (host.kind == ResourceKind::kAttribute) info.usage |= VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
    const bool has_address = !dispatch_.addresses.empty();
    if (has_address) info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    resource.buffer_info = {objects_.Make(vkCreateBuffer, vkDestroyBuffer, info), 0, host.range.value_or(info.size)};
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device_, resource.buffer_info.buffer, &needs);
    VkDeviceMemory memory =
        Allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, has_address);
    CheckVulkan(vkBindBufferMemory(device_, resource.buffer_info.buffer, memory, 0), "bind a buffer");
    CheckVulkan(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&resource.mapped)), "map");
    std::ranges::copy(host.bytes, resource.mapped);
    if (IsImage(host.kind)) MakeImage(resource);
    if (HasSampler(host.kind)) resource.image_info.sampler = MakeSampler(host.sampler);
    if (host.is_null) resource.buffer_info = {VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
    return resource;
  }

  void Write(const Address& address) {
    const VkDescriptorBufferInfo& target = resources_.at(address.to).buffer_info;
    const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = target.buffer};
    const uint64_t value = target.buffer ? vkGetBufferDeviceAddress(device_, &info) + target.offset + address.plus : 0;
    uint8_t* holder = address.in ? resources_.at(*address.in).mapped : push_.data();
    std::ranges::copy(ToBytes(std::vector{value}), holder + address.at);
  }

  void MakeImage(DeviceResource& resource) {
    const Resource& host = *resource.host;
    const bool is_volume = host.form == ImageForm::kVolume;
    const auto height = static_cast<uint32_t>(host.bytes.size() / kTexelBytes / host.width / host.slices);
    const VkImageUsageFlags usage = host.kind == ResourceKind::kAttachment
                                        ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                        : VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    resource.format = kFormats.at(static_cast<size_t>(host.format));
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = is_volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                                 .format = resource.format,
                                 .extent = {host.width, height, is_volume ? host.slices : 1},
                                 .mipLevels = 1,
                                 .arrayLayers = is_volume ? 1 : host.slices,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    resource.image = objects_.Make(vkCreateImage, vkDestroyImage, info);
    resource.copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, info.arrayLayers},
                     .imageExtent = info.extent};
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device_, resource.image, &needs);
    CheckVulkan(vkBindImageMemory(device_, resource.image, Allocate(needs, 0), 0), "bind an image");
    resource.image_info.imageView =
        objects_.Make(vkCreateImageView, vkDestroyImageView,
                      VkImageViewCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                            .image = resource.image,
                                            .viewType = kViewTypes.at(static_cast<size_t>(host.form)),
                                            .format = info.format,
                                            .subresourceRange = kWholeImage});
  }

  VkSampler MakeSampler(const SamplerState& state) {
    const VkFilter filter = state.linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    const VkSamplerAddressMode address = kAddressModes.at(static_cast<size_t>(state.outside));
    const VkBorderColor border = state.outside == Outside::kIntBorder ? VK_BORDER_COLOR_INT_TRANSPARENT_BLACK
                                                                      : VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK;
    return objects_.Make(vkCreateSampler, vkDestroySampler,
                         VkSamplerCreateInfo{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                             .magFilter = filter,
                                             .minFilter = filter,
                                             .addressModeU = address,
                                             .addressModeV = address,
                                             .addressModeW = address,
                                             .borderColor = border,
                                             .unnormalizedCoordinates = state.unnormalized});
  }

  VkDescriptorSetLayout MakeSet(VkDescriptorPool pool, uint32_t index) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkWriteDescriptorSet> writes;
    for (const DeviceResource& resource : resources_) {
      const Resource& host = *resource.host;
      const bool is_capture = host.kind == ResourceKind::kVertexOutput;
      if (host.set != index || !host.is_bound || (host.kind > ResourceKind::kSampler && !is_capture)) continue;
      const VkDescriptorType type =
          is_capture ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : kDescriptorTypes.at(static_cast<size_t>(host.kind));
      const uint32_t number = is_capture ? CaptureBinding(host) : host.binding;
      auto binding = std::ranges::find(bindings, number, &VkDescriptorSetLayoutBinding::binding);
      if (binding == bindings.end()) binding = bindings.insert(binding, {number, type, 0, Stages()});
      writes.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                        .dstBinding = number,
                        .dstArrayElement = binding->descriptorCount++,
                        .descriptorCount = 1,
                        .descriptorType = type,
                        .pImageInfo = &resource.image_info,
                        .pBufferInfo = &resource.buffer_info});
    }
    VkDescriptorSetLayout layout =
        objects_.Make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                      VkDescriptorSetLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                      .bindingCount = static_cast<uint32_t>(bindings.size()),
                                                      .pBindings = bindings.data()});
    const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = pool,
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &layout};
    CheckVulkan(vkAllocateDescriptorSets(device_, &info, &sets_.emplace_back()), "allocate a descriptor set");
    for (VkWriteDescriptorSet& write : writes) write.dstSet = sets_.back();
    vkUpdateDescriptorSets(device_, writes.size(), writes.data(), 0, nullptr);
    return layout;
  }

  VkPipelineLayout MakeSetsAndLayout() {
    uint32_t set_count = 1;
    for (const Resource& resource : dispatch_.resources) set_count = std::max(set_count, resource.set + 1);
    std::array<VkDescriptorPoolSize, kDescriptorTypes.size()> sizes{};
    std::ranges::transform(kDescriptorTypes, sizes.begin(), [&](VkDescriptorType type) {
      return VkDescriptorPoolSize{type, static_cast<uint32_t>(resources_.size() + 1)};
    });
    VkDescriptorPool pool =
        objects_.Make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                      VkDescriptorPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                 .maxSets = set_count,
                                                 .poolSizeCount = sizes.size(),
                                                 .pPoolSizes = sizes.data()});
    std::vector<VkDescriptorSetLayout> layouts(set_count);
    for (uint32_t index = 0; index < set_count; ++index) layouts[index] = MakeSet(pool, index);
    const VkPushConstantRange range{Stages(), 0, static_cast<uint32_t>(push_.size())};
    return objects_.Make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                         VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                    .setLayoutCount = set_count,
                                                    .pSetLayouts = layouts.data(),
                                                    .pushConstantRangeCount = 1,
                                                    .pPushConstantRanges = &range});
  }

  VkPipeline MakePipeline(std::span<const uint32_t> words, VkPipelineLayout layout) {
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<uint32_t> values;
    for (const auto& [id, value] : dispatch_.spec_constants) {
      entries.push_back({id, static_cast<uint32_t>(4 * values.size()), 4});
      values.push_back(value);
    }
    const VkSpecializationInfo specialization{static_cast<uint32_t>(entries.size()), entries.data(), 4 * values.size(),
                                              values.data()};
    if (drawing_) return drawing_->MakePipeline(words, specialization, layout);
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                     .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                     .module = objects_.MakeShader(words),
                                                     .pName = dispatch_.entry.c_str(),
                                                     .pSpecializationInfo = &specialization},
                                           .layout = layout};
    return objects_.MakePipeline(vkCreateComputePipelines, info);
  }

  VkCommandBuffer Record(VkPipeline pipeline, VkPipelineLayout layout) {
    const VkCommandBufferAllocateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = objects_.Make(vkCreateCommandPool, vkDestroyCommandPool,
                                     VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}),
        .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    CheckVulkan(vkAllocateCommandBuffers(device_, &info, &commands), "allocate a command buffer");
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CheckVulkan(vkBeginCommandBuffer(commands, &begin), "begin a command buffer");
    for (const DeviceResource& resource : resources_) {
      if (resource.image) FillImage(commands, resource);
    }
    FullBarrier(commands);
    const VkPipelineBindPoint point = drawing_ ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    vkCmdBindPipeline(commands, point, pipeline);
    vkCmdBindDescriptorSets(commands, point, layout, 0, sets_.size(), sets_.data(), 0, nullptr);
    vkCmdPushConstants(commands, layout, Stages(), 0, push_.size(), push_.data());
    if (drawing_) {
      drawing_->Record(commands);
    } else {
      vkCmdDispatch(commands, dispatch_.groups[0], dispatch_.groups[1], dispatch_.groups[2]);
    }
    FullBarrier(commands);
    for (const DeviceResource& resource : resources_) {
      if (!resource.image) continue;
      vkCmdCopyImageToBuffer(commands, resource.image, VK_IMAGE_LAYOUT_GENERAL, resource.buffer_info.buffer, 1,
                             &resource.copy);
    }
    FullBarrier(commands);
    CheckVulkan(vkEndCommandBuffer(commands), "end a command buffer");
    return commands;
  }

  VulkanDevice& owner_;
  VkDevice device_ = owner_.handle();
  Dispatch& dispatch_;
  Bytes push_;
  std::vector<DeviceResource> resources_;
  std::vector<VkDescriptorSet> sets_;
  VulkanObjects objects_{device_};
  std::optional<Drawing> drawing_;
};

}  // namespace

void RunOnDevice(std::span<const uint32_t> module, Dispatch& dispatch) {
  RunOnDevice(module, dispatch, VulkanDevice::Shared());
}

void RunOnDevice(std::span<const uint32_t> module, Dispatch& dispatch, VulkanDevice& device) {
  Run(dispatch, device).Execute(module);
}

void LoadOnDevice(std::span<const uint32_t> module, VulkanDevice& device) {
  VulkanObjects(device.handle()).MakeShader(module);
}

}  // namespace spvlegal::test
