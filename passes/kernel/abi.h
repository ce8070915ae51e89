// The numbers of the kernel ABI in docs/kernels.md. Hosts depend on them.
#ifndef SPVLEGAL_PASSES_KERNEL_ABI_H_
#define SPVLEGAL_PASSES_KERNEL_ABI_H_

#include <cstdint>

#include "core/pass/pass_context.h"

namespace spvlegal::kernel_abi {

// Specialization constants. 0, 1 and 2 are the workgroup size.
inline constexpr uint32_t kFirstLocalSizeId = 3;
inline constexpr uint32_t kWorkDimId = 1000;
inline constexpr uint32_t kFirstGlobalOffsetId = 1001;

// What every Vulkan device has.
inline constexpr uint32_t kPushConstantBytes = 128;

// Bits of KernelArgument::sampler_flags.
inline constexpr uint32_t kSamplerNormalized = 0x1;
inline constexpr uint32_t kSamplerAddressing = 0xE;
inline constexpr uint32_t kSamplerClamp = 0x4;
inline constexpr uint32_t kSamplerNearest = 0x10;
inline constexpr uint32_t kSamplerLinear = 0x20;

// The ABI's 32-bit specialization constant of that id, pinned.
Inst* SpecConstant(Module& module, uint32_t spec_id, uint32_t default_value);

// Gives the variable the argument's set and binding.
void Bind(Module& module, Inst* variable, const KernelArgument& argument);

// Reports the program's own specialization constants that have an id in [first, first + count).
void ReserveSpecIds(PassContext& context, uint32_t first, uint32_t count);

}  // namespace spvlegal::kernel_abi

#endif  // SPVLEGAL_PASSES_KERNEL_ABI_H_
