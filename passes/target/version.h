#ifndef SPVLEGAL_PASSES_TARGET_VERSION_H_
#define SPVLEGAL_PASSES_TARGET_VERSION_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: legal pointers, and entry points that list every variable they use.
// Establishes: the module has the input's SPIR-V version, or the target's newest if that is older, or a later one if
// its stages need it. It follows the rules of that version: interface lists, storage buffers, and instructions that
// an older version has to spell out. Versions up to 1.3 share these rules, so a later pass may still choose among them.
bool FitVersion(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_VERSION_H_
