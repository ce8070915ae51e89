#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_GLOBALS_BUFFER_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_GLOBALS_BUFFER_H_

#include "core/pass/pass_context.h"
#include "passes/pointers/access.h"
#include "passes/pointers/analysis/roots.h"

namespace spvlegal {

// Moves the accesses to a kernel's program-scope variables into one storage buffer, which Module::globals then
// describes. That takes the variables that are written or that the host fills, and with --tables-in-buffer or
// --clspv-reflection the large tables too. All others stay private to each invocation.
void GatherGlobals(PassContext& context, Roots& roots, Accesses& accesses);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_GLOBALS_BUFFER_H_
