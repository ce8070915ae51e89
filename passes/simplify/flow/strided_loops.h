#ifndef SPVLEGAL_PASSES_SIMPLIFY_FLOW_STRIDED_LOOPS_H_
#define SPVLEGAL_PASSES_SIMPLIFY_FLOW_STRIDED_LOOPS_H_

#include "core/ir/module.h"

namespace spvlegal {

// NVIDIA's driver does not unroll `for (i = id; i < n; i += stride)`, even with PartialCount, so each round waits for
// its own load. Such a loop gets another in front of it:
//
//   while (the tests of the next four rounds all hold) { four rounds, without their tests }
//   the loop as it was, for the rest
//
// Only the tests are computed early. All else keeps its order, and is free to overlap now that no branch is in between.
// Needs: structured control flow. Returns whether it changed the function, which then wants simplifying.
bool BatchStridedLoops(Module& module, Function& function);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_FLOW_STRIDED_LOOPS_H_
