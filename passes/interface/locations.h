#ifndef SPVLEGAL_PASSES_INTERFACE_LOCATIONS_H_
#define SPVLEGAL_PASSES_INTERFACE_LOCATIONS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: legal pointers, and interface lists that hold every variable.
// Establishes: every input and output that is no built-in has a Location, either on the variable or on each member of
// its block. Missing ones count up from 0 in the order of the interface list, and skip those that are taken; a block
// member follows the one before it. Built-ins have none. Of two variables on one component, one that the entry point
// does not use leaves its list. If it uses both, that is an error.
bool AssignLocations(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_LOCATIONS_H_
