// clvk lays out a kernel's sets in this order, and leaves out the empty ones: literal samplers, arguments, tables,
// printf. Yet it takes one set number for the tables, and one for printf, for all kernels of a module.
#ifndef SPVLEGAL_PASSES_KERNEL_CLSPV_DESCRIPTOR_SETS_H_
#define SPVLEGAL_PASSES_KERNEL_CLSPV_DESCRIPTOR_SETS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// How many buffers of the whole module fit beside the arguments, once those have their bindings.
uint32_t CountSpareBuffers(const Module& module);

// Gives the buffers of the whole module sets that are right for every kernel.
void PackDescriptorSets(Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_CLSPV_DESCRIPTOR_SETS_H_
