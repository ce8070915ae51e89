#ifndef SPVLEGAL_PASSES_INTERFACE_FIRST_USE_H_
#define SPVLEGAL_PASSES_INTERFACE_FIRST_USE_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// The first code in the entry point's call tree that names the variable, else the variable. It searches, so it is for
// placing errors.
const Inst* FirstUse(PassContext& context, const EntryPoint& entry, const Inst* variable);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_FIRST_USE_H_
