// The numbers of the kernel ABI in docs/kernels.md. Hosts depend on them.
#ifndef SPVLEGAL_PASSES_KERNEL_ABI_H_
#define SPVLEGAL_PASSES_KERNEL_ABI_H_

#include <cstdint>

#include "core/pass/pass_context.h"

namespace spvlegal::kernel_abi {

// Specialization constants. 0, 1 and 2 are the workgroup size.
inline constexpr uint32_t kFirstLocalSizeId = 3;
inline constexpr uint32_t kWorkDimId = 1000;
inline constexpr uint32_t kFirstMovedId = 2000;  // For those whose usual id the program has taken.

// What every Vulkan device has.
inline constexpr uint32_t kPushConstantBytes = 128;

// Bits of KernelArgument::sampler_flags.
inline constexpr uint32_t kSamplerNormalized = 0x1;
inline constexpr uint32_t kSamplerAddressing = 0xE;
inline constexpr uint32_t kSamplerClamp = 0x4;
inline constexpr uint32_t kSamplerNearest = 0x10;
inline constexpr uint32_t kSamplerLinear = 0x20;

// The id of the ABI's constant that usually has `usual_id`. It is final once ReserveSpecIds has covered that id.
uint32_t SpecIdFor(const Module& module, uint32_t usual_id);

// The ABI's 32-bit specialization constant of that id, pinned. The id is one that SpecIdFor gave.
Inst* SpecConstant(Module& module, uint32_t spec_id, uint32_t default_value);

// Gives the variable the argument's set and binding.
void Bind(Module& module, Inst* variable, const KernelArgument& argument);

// Moves each of the ABI's ids in [first, first + count) that the program has taken to a free one. Call it before the
// constants are made.
void ReserveSpecIds(PassContext& context, uint32_t first, uint32_t count);

}  // namespace spvlegal::kernel_abi

#endif  // SPVLEGAL_PASSES_KERNEL_ABI_H_
