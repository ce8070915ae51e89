#ifndef SPVLEGAL_PASSES_KERNEL_CLSPV_ARGUMENT_INFO_H_
#define SPVLEGAL_PASSES_KERNEL_CLSPV_ARGUMENT_INFO_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Notes what clGetKernelArgInfo says of each parameter. Types and qualifiers are the source's if the module has the
// LLVM translator's strings `kernel_arg_type.KERNEL.` and `kernel_arg_type_qual.KERNEL.`, and else what SPIR-V shows of
// them.
void NoteArgumentInfo(const Module& module, EntryPoint& entry);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_CLSPV_ARGUMENT_INFO_H_
