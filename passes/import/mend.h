#ifndef SPVLEGAL_PASSES_IMPORT_MEND_H_
#define SPVLEGAL_PASSES_IMPORT_MEND_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Repairs what producers get harmlessly wrong.
// Needs: nothing.
// Establishes: local variables stand at the top of their function, with a constant initializer or none. Nothing
// branches to a function's first block or calls a shader's entry point. Phis come first and list each predecessor once.
// A merge instruction stands directly before a branch that can have one. OpUnreachable directly follows Abort. Plain
// copies, conversions that keep the width, lifetime marks and optimizer hints are gone.
bool Mend(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_IMPORT_MEND_H_
