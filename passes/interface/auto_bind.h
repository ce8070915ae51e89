#ifndef SPVLEGAL_PASSES_INTERFACE_AUTO_BIND_H_
#define SPVLEGAL_PASSES_INTERFACE_AUTO_BIND_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// It runs before dead code goes, so that a binding depends on the declarations alone and not on what uses them.
// Needs: nothing.
// Establishes: a resource with a binding has a set, by default 0. With --auto-bind each resource without a binding
// gets, in the order of declaration, the lowest that is free in its set; a struct of resources gets a free run of them.
bool AssignBindings(PassContext& context);

// One that AssignBindings would change, or null.
const Inst* FindUnassignedResource(const Module& module, const PassOptions& options);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_AUTO_BIND_H_
