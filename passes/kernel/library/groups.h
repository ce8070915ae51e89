#ifndef SPVLEGAL_PASSES_KERNEL_LIBRARY_GROUPS_H_
#define SPVLEGAL_PASSES_KERNEL_LIBRARY_GROUPS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: a kernel's group operations are non-uniform ones at subgroup scope. Those of a workgroup go through
// Workgroup memory, between barriers.
bool LowerGroupOperations(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_LIBRARY_GROUPS_H_
