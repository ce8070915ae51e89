#ifndef SPVLEGAL_PASSES_BLAME_CAUSES_H_
#define SPVLEGAL_PASSES_BLAME_CAUSES_H_

#include "passes/blame/evidence.h"

namespace spvlegal::blame {

// For the few faults that leave no twin, since the passes rebuild what has them: returns what breaks `rule` in `in`, or
// null. The verifier lets these through, because compilers leave them in code that is dead or that the passes remove.
const Inst* FindCause(const Side& in, const Rule& rule);

}  // namespace spvlegal::blame

#endif  // SPVLEGAL_PASSES_BLAME_CAUSES_H_
