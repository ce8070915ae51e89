#ifndef SPVLEGAL_PASSES_INTERFACE_INTERFACE_LISTS_H_
#define SPVLEGAL_PASSES_INTERFACE_INTERFACE_LISTS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: legal pointers and no dead code.
// Establishes: each entry point lists, once each, the global variables of every storage class that its call tree uses,
// and the stage inputs and outputs that it listed before. A variable that its stage cannot have is an error.
bool ListInterfaces(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_INTERFACE_LISTS_H_
