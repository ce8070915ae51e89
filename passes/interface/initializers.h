#ifndef SPVLEGAL_PASSES_INTERFACE_INITIALIZERS_H_
#define SPVLEGAL_PASSES_INTERFACE_INITIALIZERS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: interface lists that hold every variable.
// Establishes: only variables that Vulkan can initialize have an initializer. One on what the host or an earlier stage
// provides is dropped. Workgroup memory is filled by the first invocation, behind a barrier, unless it is zero and the
// target can do that itself. So is a task payload. An outgoing ray payload is filled where the entry point starts.
bool LowerInitializers(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_INITIALIZERS_H_
