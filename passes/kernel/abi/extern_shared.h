#ifndef SPVLEGAL_PASSES_KERNEL_ABI_EXTERN_SHARED_H_
#define SPVLEGAL_PASSES_KERNEL_ABI_EXTERN_SHARED_H_

#include <span>
#include <vector>

#include "core/pass/pass_context.h"

namespace spvlegal {

// CUDA's and HIP's `extern __shared__ T name[]`: workgroup arrays that no input defines, and that have no real length.
std::vector<Inst*> FindExternSharedArrays(const Module& module);

// Makes them all one array, whose size in bytes is that specialization constant, and lists it among each kernel's
// arguments.
void SizeExternSharedArrays(PassContext& context, std::span<Inst* const> arrays, uint32_t spec_id);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_ABI_EXTERN_SHARED_H_
