#include "vulkan_host.h"

#include <stdio.h>
#include <stdlib.h>

static void Check(VkResult result) {
  if (result == VK_SUCCESS) return;
  fprintf(stderr, "a Vulkan call failed with %d\n", result);
  exit(1);
}

Host OpenHost(void) {
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                              .pApplicationInfo = &application};
  VkInstance instance;
  Check(vkCreateInstance(&instance_info, NULL, &instance));
  Host host;
  uint32_t count = 1;
  vkEnumeratePhysicalDevices(instance, &count, &host.physical);
  Check(count == 1 ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED);

  VkPhysicalDeviceVulkan12Features latest = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan11Features later = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                            .pNext = &latest};
  VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &later};
  vkGetPhysicalDeviceFeatures2(host.physical, &features);
  host.has_addresses = latest.bufferDeviceAddress;
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = &features,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue};
  Check(vkCreateDevice(host.physical, &info, NULL, &host.device));
  return host;
}

Buffer NewBuffer(const Host* host, size_t size) {
  const VkFlags address_usage = host->has_addresses ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0;
  const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                   .size = size,
                                   .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | address_usage};
  Buffer buffer = {.address = 0};
  Check(vkCreateBuffer(host->device, &info, NULL, &buffer.handle));

  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(host->device, buffer.handle, &needs);
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(host->physical, &kinds);
  const VkFlags shared = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  uint32_t type = 0; /* Vulkan promises that there is one. */
  while (!(needs.memoryTypeBits >> type & 1) || (kinds.memoryTypes[type].propertyFlags & shared) != shared) ++type;
  const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = host->has_addresses ? VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT : 0};
  const VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                           .pNext = &flags,
                                           .allocationSize = needs.size,
                                           .memoryTypeIndex = type};
  VkDeviceMemory memory;
  Check(vkAllocateMemory(host->device, &allocation, NULL, &memory));
  Check(vkBindBufferMemory(host->device, buffer.handle, memory, 0));
  Check(vkMapMemory(host->device, memory, 0, VK_WHOLE_SIZE, 0, &buffer.contents));

  const VkBufferDeviceAddressInfo query = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                           .buffer = buffer.handle};
  if (host->has_addresses) buffer.address = vkGetBufferDeviceAddress(host->device, &query);
  return buffer;
}

static VkDescriptorSet MakeSet(VkDevice device, const Launch* launch, VkPipelineLayout* layout) {
  VkDescriptorSetLayoutBinding bindings[kMaxBindings];
  for (uint32_t i = 0; i < launch->binding_count; ++i) {
    bindings[i] =
        (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
  }
  const VkDescriptorSetLayoutCreateInfo set_info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                    .bindingCount = launch->binding_count,
                                                    .pBindings = bindings};
  VkDescriptorSetLayout set_layout;
  Check(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set_layout));
  const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, launch->push_size};
  const VkPipelineLayoutCreateInfo layout_info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                  .setLayoutCount = 1,
                                                  .pSetLayouts = &set_layout,
                                                  .pushConstantRangeCount = launch->push_size > 0 ? 1 : 0,
                                                  .pPushConstantRanges = &range};
  Check(vkCreatePipelineLayout(device, &layout_info, NULL, layout));

  const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kMaxBindings};
  const VkDescriptorPoolCreateInfo pool_info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size};
  VkDescriptorSetAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorSetCount = 1, .pSetLayouts = &set_layout};
  Check(vkCreateDescriptorPool(device, &pool_info, NULL, &allocation.descriptorPool));
  VkDescriptorSet set;
  Check(vkAllocateDescriptorSets(device, &allocation, &set));

  for (uint32_t i = 0; i < launch->binding_count; ++i) {
    const VkDescriptorBufferInfo buffer = {launch->bindings[i], 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = set,
                                        .dstBinding = i,
                                        .descriptorCount = 1,
                                        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                        .pBufferInfo = &buffer};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
  }
  return set;
}

static VkPipeline MakePipeline(VkDevice device, VkPipelineLayout layout, const Launch* launch) {
  const VkSpecializationMapEntry entry = {launch->group_size_id, 0, sizeof launch->group_size};
  const VkSpecializationInfo specialization = {1, &entry, sizeof launch->group_size, &launch->group_size};
  VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                .pName = launch->entry,
                                                .pSpecializationInfo = &specialization},
                                      .layout = layout};
  const VkShaderModuleCreateInfo module = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = launch->word_count * sizeof(uint32_t),
                                           .pCode = launch->words};
  Check(vkCreateShaderModule(device, &module, NULL, &info.stage.module));
  VkPipeline pipeline;
  Check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  return pipeline;
}

void Run(const Host* host, const Launch* launch) {
  VkDevice device = host->device;
  VkPipelineLayout layout;
  VkDescriptorSet set = MakeSet(device, launch, &layout);
  VkPipeline pipeline = MakePipeline(device, layout, launch);

  const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  VkCommandBufferAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandBufferCount = 1};
  Check(vkCreateCommandPool(device, &pool_info, NULL, &allocation.commandPool));
  VkCommandBuffer commands;
  Check(vkAllocateCommandBuffers(device, &allocation, &commands));

  const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  Check(vkBeginCommandBuffer(commands, &begin));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
  if (launch->push_size > 0) {
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, launch->push_size, launch->push_constants);
  }
  vkCmdDispatch(commands, launch->group_count, 1, 1);
  const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                                   VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                       NULL, 0, NULL);
  Check(vkEndCommandBuffer(commands));

  VkQueue queue;
  vkGetDeviceQueue(device, 0, 0, &queue);
  const VkSubmitInfo submit = {
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  Check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
  Check(vkQueueWaitIdle(queue));
}
