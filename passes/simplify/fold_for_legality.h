#ifndef SPVLEGAL_PASSES_SIMPLIFY_FOLD_FOR_LEGALITY_H_
#define SPVLEGAL_PASSES_SIMPLIFY_FOLD_FOR_LEGALITY_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// HLSL front ends count on an optimizer. These steps do as much of its work as decides what a shader is: which operands
// are constants, and which resources and instructions it uses. They leave kernels alone, and modules with zombies.

// Removes the stores to members and variables that nothing reads. What they stored is left for dead-code.
bool DropUnreadStores(PassContext& context);

// Inlines, promotes, unrolls and folds in the functions where a texel offset is no constant yet, a test looks constant,
// or the result of a call that uses a resource is unused. If a stage then still has code that it cannot run, or an
// offset is still open, it does so everywhere.
//
// Needs: no dead code, no recursion, no ByVal, flat references.
// Breaks: flat references, and the absence of dead code.
bool FoldForLegality(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_FOLD_FOR_LEGALITY_H_
