// Memory that the host fills, but that the pointer stage cannot rebuild.
#ifndef SPVLEGAL_PASSES_POINTERS_HOST_MEMORY_H_
#define SPVLEGAL_PASSES_POINTERS_HOST_MEMORY_H_

#include "core/analysis/direct_pointers.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// A descriptor of a vendor's type, such as a tensor, or an array of them. It can only be left as it is.
bool IsVendorDescriptor(const Inst* variable);

// Reports the UniformConstant variables that would otherwise be taken for constant tables, and lose their contents.
void CheckUniformConstants(PassContext& context, const DirectPointers& direct);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_HOST_MEMORY_H_
