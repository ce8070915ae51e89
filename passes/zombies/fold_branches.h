#ifndef SPVLEGAL_PASSES_ZOMBIES_FOLD_BRANCHES_H_
#define SPVLEGAL_PASSES_ZOMBIES_FOLD_BRANCHES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Sparse conditional constant propagation on scalar integers and bools, through parameters, results and constant memory
// too. It decides which zombies are live, so it skips a module that has none. Specialization constants and zombies are
// never folded. Where an error would remain, each call that leads to it is judged alone, in a copy of its callee.
// Needs: mended phis, and local variables promoted.
// Establishes: no branch or select has a condition that this finds constant. The code they led to is left for
// dead-code.
bool FoldBranches(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_ZOMBIES_FOLD_BRANCHES_H_
