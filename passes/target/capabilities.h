#ifndef SPVLEGAL_PASSES_TARGET_CAPABILITIES_H_
#define SPVLEGAL_PASSES_TARGET_CAPABILITIES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: no dead code, and a version that fits the target. Only the writer may follow.
// Establishes: the module declares the capabilities, extensions, addressing and memory model that its code needs, and
// none that Vulkan lacks. Hints that Vulkan does not know are gone. Whatever else has no Vulkan form, is missing from
// the target, is ruled out by --forbid, or stands in the wrong stage is an error. All this takes one walk of the code.
bool DeclareCapabilities(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_CAPABILITIES_H_
