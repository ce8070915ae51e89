#include <vulkan/vulkan.h>

#include <cstring>
#include <functional>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <stdexcept>

#include "bench/kernels/bench.h"

namespace spvlegal::bench {
namespace {

void Check(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error("Vulkan failed with VkResult " + std::to_string(result));
}

void Barrier(VkCommandBuffer commands) {
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0,
                       nullptr);
}

// A module from `--addressing physical` takes its buffers as the first push constants.
bool TakesAddresses(const std::string& program) {
  const Words declaration = {(2U << spv::WordCountShift) | spv::OpCapability,
                             spv::CapabilityPhysicalStorageBufferAddresses};
  return program.find(reinterpret_cast<const char*>(declaration.data()), 0, 8) != std::string::npos;
}

// Not the tests' device, whose bounds checks would be timed too.
class Vulkan : public Device {
 public:
  Vulkan();
  std::string Name() const override { return properties_.deviceName; }
  Measurement Run(const std::string& program, const char* entry, const Workload& work, uint32_t repeats) override;

 private:
  struct Buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
  };

  // The object lives until the end of the run.
  template <typename Info, typename Handle, typename Destroy>
  Handle Make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), Destroy destroy,
              const std::type_identity_t<Info>& info) {
    Handle handle{};
    Check(create(device_, &info, nullptr, &handle));
    cleanups_.emplace_back([=, this] { destroy(device_, handle, nullptr); });
    return handle;
  }

  Buffer MakeBuffer(size_t bytes, VkMemoryPropertyFlags flags);
  void Copy(VkBuffer from, VkBuffer to, size_t bytes);
  VkDescriptorSet MakeSet(VkDescriptorSetLayout layout, const std::vector<VkDescriptorBufferInfo>& buffers);
  VkPipeline MakePipeline(const std::string& program, const char* entry, const Workload& work, VkPipelineLayout layout);
  std::function<void(VkCommandBuffer)> MakeBinder(const std::string& program, const char* entry, const Workload& work,
                                                  const std::vector<VkDescriptorBufferInfo>& buffers);
  void Submit(const std::function<void(VkCommandBuffer)>& record);

  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties_{};
  VkDevice device_ = VK_NULL_HANDLE;
  std::vector<std::function<void()>> cleanups_;
};

Vulkan::Vulkan() {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo create{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  Check(vkCreateInstance(&create, nullptr, &instance));
  uint32_t count = 1;
  vkEnumeratePhysicalDevices(instance, &count, &physical_);
  if (!physical_) throw std::runtime_error("there is no Vulkan device");
  vkGetPhysicalDeviceProperties(physical_, &properties_);

  VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan11Features v11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12};
  VkPhysicalDeviceFeatures2 features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &v11};
  vkGetPhysicalDeviceFeatures2(physical_, &features);
  features.features.robustBufferAccess = VK_FALSE;
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue};
  Check(vkCreateDevice(physical_, &info, nullptr, &device_));
}

Vulkan::Buffer Vulkan::MakeBuffer(size_t bytes, VkMemoryPropertyFlags flags) {
  VkBuffer buffer = Make(vkCreateBuffer, vkDestroyBuffer,
                         {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                          .size = bytes,
                          .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                   VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT});
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_, buffer, &needs);
  VkPhysicalDeviceMemoryProperties types;
  vkGetPhysicalDeviceMemoryProperties(physical_, &types);
  const VkMemoryAllocateFlagsInfo with_address{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                               .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  for (uint32_t type = 0; type < types.memoryTypeCount; ++type) {
    if (!(needs.memoryTypeBits >> type & 1) || (types.memoryTypes[type].propertyFlags & flags) != flags) continue;
    VkDeviceMemory memory = Make(vkAllocateMemory, vkFreeMemory,
                                 {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  .pNext = &with_address,
                                  .allocationSize = needs.size,
                                  .memoryTypeIndex = type});
    Check(vkBindBufferMemory(device_, buffer, memory, 0));
    return {buffer, memory};
  }
  throw std::runtime_error("the device has no suitable memory type");
}

void Vulkan::Copy(VkBuffer from, VkBuffer to, size_t bytes) {
  const VkBufferCopy region{.size = bytes};
  Submit([&](VkCommandBuffer commands) { vkCmdCopyBuffer(commands, from, to, 1, &region); });
}

VkDescriptorSet Vulkan::MakeSet(VkDescriptorSetLayout layout, const std::vector<VkDescriptorBufferInfo>& buffers) {
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, static_cast<uint32_t>(buffers.size())};
  VkDescriptorPool pool = Make(
      vkCreateDescriptorPool, vkDestroyDescriptorPool,
      {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size});
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool,
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  Check(vkAllocateDescriptorSets(device_, &info, &set));
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set,
                                   .descriptorCount = size.descriptorCount,
                                   .descriptorType = size.type,
                                   .pBufferInfo = buffers.data()};
  vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
  return set;
}

VkPipeline Vulkan::MakePipeline(const std::string& program, const char* entry, const Workload& work,
                                VkPipelineLayout layout) {
  Words code(program.size() / 4);
  std::memcpy(code.data(), program.data(), code.size() * 4);
  VkShaderModule shader =
      Make(vkCreateShaderModule, vkDestroyShaderModule,
           {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size() * 4, .pCode = code.data()});
  const std::array<VkSpecializationMapEntry, 2> entries = {{{0, 0, 4}, {1, 4, 4}}};
  const VkSpecializationInfo sizes{2, entries.data(), sizeof(work.group_size), work.group_size.data()};
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                   .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                   .module = shader,
                                                   .pName = entry,
                                                   .pSpecializationInfo = &sizes},
                                         .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  Check(vkCreateComputePipelines(device_, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
  cleanups_.emplace_back([=, this] { vkDestroyPipeline(device_, pipeline, nullptr); });
  return pipeline;
}

// The result records all that has to come before a dispatch.
std::function<void(VkCommandBuffer)> Vulkan::MakeBinder(const std::string& program, const char* entry,
                                                        const Workload& work,
                                                        const std::vector<VkDescriptorBufferInfo>& buffers) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (uint32_t i = 0; i < buffers.size(); ++i) {
    bindings.push_back({i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  VkDescriptorSetLayout set_layout = Make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                          {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = static_cast<uint32_t>(bindings.size()),
                                           .pBindings = bindings.data()});
  Words pushed;
  for (const VkDescriptorBufferInfo& buffer : std::span(buffers).first(TakesAddresses(program) ? buffers.size() : 0)) {
    const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = buffer.buffer};
    const uint64_t address = vkGetBufferDeviceAddress(device_, &info);
    pushed.insert(pushed.end(), {static_cast<uint32_t>(address), static_cast<uint32_t>(address >> 32)});
  }
  pushed.insert(pushed.end(), work.scalars.begin(), work.scalars.end());
  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, static_cast<uint32_t>(pushed.size() * 4)};
  VkPipelineLayout layout = Make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                 {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                  .setLayoutCount = 1,
                                  .pSetLayouts = &set_layout,
                                  .pushConstantRangeCount = 1,
                                  .pPushConstantRanges = &range});
  VkDescriptorSet set = MakeSet(set_layout, buffers);
  VkPipeline pipeline = MakePipeline(program, entry, work, layout);
  return [=](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
    vkCmdPushConstants(commands, layout, range.stageFlags, 0, range.size, pushed.data());
  };
}

void Vulkan::Submit(const std::function<void(VkCommandBuffer)>& record) {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = Make(vkCreateCommandPool, vkDestroyCommandPool,
                                                             {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO}),
                                         .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  Check(vkAllocateCommandBuffers(device_, &info, &commands));
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  Check(vkBeginCommandBuffer(commands, &begin));
  record(commands);
  Barrier(commands);
  Check(vkEndCommandBuffer(commands));
  VkQueue queue = VK_NULL_HANDLE;
  vkGetDeviceQueue(device_, 0, 0, &queue);
  const VkSubmitInfo submit{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  Check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
  Check(vkQueueWaitIdle(queue));
}

Measurement Vulkan::Run(const std::string& program, const char* entry, const Workload& work, uint32_t repeats) {
  size_t largest = 0;
  for (const Words& words : work.buffers) largest = std::max(largest, words.size() * 4);
  const Buffer staging = MakeBuffer(largest, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  void* mapped = nullptr;
  Check(vkMapMemory(device_, staging.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  std::vector<VkDescriptorBufferInfo> buffers;
  for (const Words& words : work.buffers) {
    const size_t bytes = words.size() * 4;
    buffers.push_back({MakeBuffer(bytes, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT).handle, 0, bytes});
    std::memcpy(mapped, words.data(), bytes);
    Copy(staging.handle, buffers.back().buffer, bytes);
  }
  const auto bind = MakeBinder(program, entry, work, buffers);
  VkQueryPool timers = Make(vkCreateQueryPool, vkDestroyQueryPool,
                            {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                             .queryType = VK_QUERY_TYPE_TIMESTAMP,
                             .queryCount = 2 * repeats});
  const auto dispatch = [&](uint32_t times) {
    Submit([&](VkCommandBuffer commands) {
      vkCmdResetQueryPool(commands, timers, 0, 2 * repeats);
      bind(commands);
      for (uint32_t i = 0; i < times; ++i) {
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timers, 2 * i);
        vkCmdDispatch(commands, work.global_size[0] / work.group_size[0], work.global_size[1] / work.group_size[1], 1);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timers, 2 * i + 1);
        Barrier(commands);
      }
    });
  };

  dispatch(1);
  Copy(buffers.back().buffer, staging.handle, buffers.back().range);
  const auto* output = static_cast<const uint32_t*>(mapped);
  Measurement result{.output = Words(output, output + work.buffers.back().size())};
  dispatch(repeats);
  std::vector<uint64_t> ticks(2 * repeats);
  Check(vkGetQueryPoolResults(device_, timers, 0, ticks.size(), ticks.size() * 8, ticks.data(), 8,
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
  for (uint32_t i = 0; i < repeats; ++i) {
    result.milliseconds.push_back((ticks[2 * i + 1] - ticks[2 * i]) * 1e-6 * properties_.limits.timestampPeriod);
  }
  for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
  return result;
}

}  // namespace

std::unique_ptr<Device> OpenVulkan() { return std::make_unique<Vulkan>(); }

}  // namespace spvlegal::bench
