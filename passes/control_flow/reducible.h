#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_REDUCIBLE_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_REDUCIBLE_H_

#include "core/analysis/cfg.h"
#include "core/ir/module.h"
#include "passes/control_flow/convergence.h"

namespace spvlegal {

// The merge instruction that each block had before it was taken out.
using OldMerges = InstMap<Inst*>;

inline constexpr uint32_t kMaxLoopNesting = 16;
// Of loops around convergent code, which are never merged.
inline constexpr uint32_t kMaxConvergentNesting = 32;

// Gives every cycle one header, and bounds the nesting of loops. Strongly connected components are taken
// apart from the outside in. One that has several entries, or lies too deep, gets a new header that dispatches on a
// variable. A loop is split in two if some of its back edges bypass convergent code that all invocations must reach.
//
// Needs: no merge instructions, no unreachable blocks, no branch to the entry block. Returns whether `cfg` is out of
// date.
bool MakeReducible(Module& module, Function& function, const Cfg& cfg, const Convergence& convergence,
                   const OldMerges& old_merges);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_REDUCIBLE_H_
