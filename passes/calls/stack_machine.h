#ifndef SPVLEGAL_PASSES_CALLS_STACK_MACHINE_H_
#define SPVLEGAL_PASSES_CALLS_STACK_MACHINE_H_

#include <span>
#include <vector>

#include "core/pass/pass_context.h"

namespace spvlegal {

// Moves the code of each set of functions that call each other into one new function with a loop. A member that is
// called from outside its set is left as a call to that function, and any other without a body.
void RunOnStacks(PassContext& context, std::span<const std::vector<Function*>> cycles);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CALLS_STACK_MACHINE_H_
