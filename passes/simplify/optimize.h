#ifndef SPVLEGAL_PASSES_SIMPLIFY_OPTIMIZE_H_
#define SPVLEGAL_PASSES_SIMPLIFY_OPTIMIZE_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// -O and -Os. docs/optimizer.md says what they do.
//
// Needs: a legal module with structured functions. Its interface stays. A function may be left with merges that need
// structurizing again.
bool Optimize(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_OPTIMIZE_H_
