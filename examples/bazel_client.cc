// Runs a kernel that Bazel legalized and embedded at build time.
#include <vulkan/vulkan.h>

#include <iterator>

#include "run_saxpy.h"
#include "saxpy.h"

// If the kernel's signature changes under the host, the build fails.
constexpr const spvlegal::embedded::EntryPoint& kSaxpy = kernels::saxpy::kEntryPoints[0];
static_assert(kSaxpy.stage == VK_SHADER_STAGE_COMPUTE_BIT);
static_assert(kSaxpy.descriptors.size() == 2 && kSaxpy.descriptors[1].type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
static_assert(kSaxpy.push_constant_size == 8 && kSaxpy.kernel_arguments[3].offset == 4);
static_assert(kSaxpy.workgroup_size_spec_ids[0] == 0);

int main() { return RunSaxpy(kernels::saxpy::kWords, std::size(kernels::saxpy::kWords)); }
