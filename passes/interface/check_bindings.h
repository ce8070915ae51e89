#ifndef SPVLEGAL_PASSES_INTERFACE_CHECK_BINDINGS_H_
#define SPVLEGAL_PASSES_INTERFACE_CHECK_BINDINGS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: buffers in their blocks, and interface lists that hold every variable.
// Establishes: every resource has a binding. Within an entry point there is one push-constant block at most, and one
// descriptor can serve all the variables at a binding; anything else is an error that names both. Storage buffers and
// images that share a binding are Aliased.
bool CheckBindings(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_CHECK_BINDINGS_H_
