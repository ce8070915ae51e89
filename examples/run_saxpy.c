/* A small Vulkan host for saxpy.cl. By the kernel ABI, the pointers x and y are bindings 0 and 1, the values a and n
 * are push constants, and specialization constant 0 is the width of a workgroup. The process ends soon after, so
 * nothing is destroyed. */
#include "run_saxpy.h"

#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

enum { kCount = 100, kGroupSize = 64 };

typedef struct {
  float a;
  uint32_t n;
} Arguments;

static void Check(VkResult result) {
  if (result == VK_SUCCESS) return;
  fprintf(stderr, "a Vulkan call failed with %d\n", result);
  exit(1);
}

static VkDevice OpenDevice(VkPhysicalDevice* physical) {
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                              .pApplicationInfo = &application};
  VkInstance instance;
  Check(vkCreateInstance(&instance_info, NULL, &instance));
  uint32_t count = 1;
  vkEnumeratePhysicalDevices(instance, &count, physical);
  Check(count == 1 ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED);

  VkPhysicalDeviceFeatures features;
  vkGetPhysicalDeviceFeatures(*physical, &features);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue,
                                   .pEnabledFeatures = &features};
  VkDevice device;
  Check(vkCreateDevice(*physical, &info, NULL, &device));
  return device;
}

/* Makes a buffer of kCount floats, binds it, and returns its memory. */
static float* AddBuffer(VkPhysicalDevice physical, VkDevice device, VkDescriptorSet set, uint32_t binding) {
  const VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                   .size = kCount * sizeof(float),
                                   .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  VkDescriptorBufferInfo buffer = {.range = VK_WHOLE_SIZE};
  Check(vkCreateBuffer(device, &info, NULL, &buffer.buffer));

  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, buffer.buffer, &needs);
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
  const VkFlags shared = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  uint32_t type = 0; /* Vulkan promises that there is one. */
  while (!(needs.memoryTypeBits >> type & 1) || (kinds.memoryTypes[type].propertyFlags & shared) != shared) ++type;
  const VkMemoryAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type};
  VkDeviceMemory memory;
  Check(vkAllocateMemory(device, &allocation, NULL, &memory));
  Check(vkBindBufferMemory(device, buffer.buffer, memory, 0));

  const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = set,
                                      .dstBinding = binding,
                                      .descriptorCount = 1,
                                      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                      .pBufferInfo = &buffer};
  vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
  void* mapped;
  Check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  return mapped;
}

static VkDescriptorSet MakeSet(VkDevice device, VkPipelineLayout* layout) {
  const VkDescriptorSetLayoutBinding bindings[] = {
      {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
      {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
  const VkDescriptorSetLayoutCreateInfo set_info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 2, .pBindings = bindings};
  VkDescriptorSetLayout set_layout;
  Check(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set_layout));
  const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Arguments)};
  const VkPipelineLayoutCreateInfo layout_info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                  .setLayoutCount = 1,
                                                  .pSetLayouts = &set_layout,
                                                  .pushConstantRangeCount = 1,
                                                  .pPushConstantRanges = &range};
  Check(vkCreatePipelineLayout(device, &layout_info, NULL, layout));

  const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2};
  const VkDescriptorPoolCreateInfo pool_info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &size};
  VkDescriptorSetAllocateInfo allocation = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorSetCount = 1, .pSetLayouts = &set_layout};
  Check(vkCreateDescriptorPool(device, &pool_info, NULL, &allocation.descriptorPool));
  VkDescriptorSet set;
  Check(vkAllocateDescriptorSets(device, &allocation, &set));
  return set;
}

static VkPipeline MakePipeline(VkDevice device, VkPipelineLayout layout, const uint32_t* words, size_t word_count) {
  const uint32_t group_size = kGroupSize;
  const VkSpecializationMapEntry entry = {0, 0, sizeof group_size};
  const VkSpecializationInfo specialization = {1, &entry, sizeof group_size, &group_size};
  VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                .pName = "saxpy",
                                                .pSpecializationInfo = &specialization},
                                      .layout = layout};
  const VkShaderModuleCreateInfo module = {
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = word_count * sizeof *words, .pCode = words};
  Check(vkCreateShaderModule(device, &module, NULL, &info.stage.module));
  VkPipeline pipeline;
  Check(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
  return pipeline;
}

static void Dispatch(VkDevice device, VkPipeline pipeline, VkPipelineLayout layout, VkDescriptorSet set,
                     Arguments arguments) {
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
  vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments, &arguments);
  vkCmdDispatch(commands, (arguments.n + kGroupSize - 1) / kGroupSize, 1, 1);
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

int RunSaxpy(const uint32_t* words, size_t word_count) {
  VkPhysicalDevice physical;
  VkDevice device = OpenDevice(&physical);
  VkPipelineLayout layout;
  VkDescriptorSet set = MakeSet(device, &layout);
  float* x = AddBuffer(physical, device, set, 0);
  float* y = AddBuffer(physical, device, set, 1);
  for (int i = 0; i < kCount; ++i) {
    x[i] = (float)i;
    y[i] = 1;
  }

  Dispatch(device, MakePipeline(device, layout, words, word_count), layout, set, (Arguments){2, kCount});

  int wrong = 0;
  for (int i = 0; i < kCount; ++i) wrong += y[i] != (float)(2 * i + 1);
  printf("saxpy: %d of %d results are right\n", kCount - wrong, kCount);
  return wrong != 0;
}
