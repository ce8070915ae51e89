/* As much of Vulkan as it takes to run one compute shader. The process ends soon after, so nothing is destroyed, and a
 * call that fails ends it. */
#ifndef SPVLEGAL_EXAMPLES_VULKAN_HOST_H_
#define SPVLEGAL_EXAMPLES_VULKAN_HOST_H_

#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { kMaxBindings = 4 };

typedef struct {
  VkPhysicalDevice physical;
  VkDevice device;
  VkBool32 has_addresses;
} Host;

typedef struct {
  VkBuffer handle;
  void* contents;
  VkDeviceAddress address; /* 0 if the device has none. */
} Buffer;

typedef struct {
  const uint32_t* words;
  size_t word_count;
  const char* entry;
  uint32_t group_size_id; /* The specialization constant that is the width of a workgroup. */
  uint32_t group_size;
  uint32_t group_count;
  const void* push_constants;
  uint32_t push_size;
  VkBuffer bindings[kMaxBindings]; /* Of set 0. */
  uint32_t binding_count;
} Launch;

/* Opens the first device, with every feature of Vulkan 1.2 that it has. */
Host OpenHost(void);

Buffer NewBuffer(const Host* host, size_t size);

/* Returns when the results are in the buffers' contents. */
void Run(const Host* host, const Launch* launch);

#ifdef __cplusplus
}
#endif

#endif /* SPVLEGAL_EXAMPLES_VULKAN_HOST_H_ */
