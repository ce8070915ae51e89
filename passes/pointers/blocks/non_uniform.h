#ifndef SPVLEGAL_PASSES_POINTERS_BLOCKS_NON_UNIFORM_H_
#define SPVLEGAL_PASSES_POINTERS_BLOCKS_NON_UNIFORM_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Marks NonUniform the accesses to an array of descriptors whose index comes from a value with that mark, through
// arithmetic, calls and scalar variables. Front ends that count on an optimizer mark only the value.
//
// Needs: legal pointers.
bool SpreadNonUniform(PassContext& context);

// The same. Returns whether some access lacked the mark where Vulkan looks for it.
bool MendsNonUniform(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_BLOCKS_NON_UNIFORM_H_
