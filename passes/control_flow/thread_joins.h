#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_THREAD_JOINS_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_THREAD_JOINS_H_

#include "core/analysis/cfg.h"
#include "core/ir/module.h"
#include "passes/control_flow/reducible.h"

namespace spvlegal {

// Unoptimized code ends each `else if` and each `?:` in a join of its own that only leads to the next, and each would
// cost a level of nesting. This sends the branches into a long run of such joins straight to its end. No code lies
// between them, so the same invocations meet before the same instructions.
//
// Needs: no merge instructions, and definitions that still dominate their uses. Returns whether `cfg` is out of date.
bool ThreadJoins(Module& module, const Cfg& cfg, const OldMerges& old_merges);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_THREAD_JOINS_H_
