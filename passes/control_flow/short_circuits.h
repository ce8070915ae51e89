#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_SHORT_CIRCUITS_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_SHORT_CIRCUITS_H_

#include "core/analysis/cfg.h"
#include "core/ir/module.h"

namespace spvlegal {

// In `if (a && b) x else y` both tests branch to `y`, which no nesting of ifs can express. This gathers the tests in
// a phi and branches once, as a GLSL compiler does, and so saves a breakable scope around `x`.
//
// Needs: a reducible graph without merge instructions. Definitions may no longer dominate their uses afterwards.
// Returns whether `cfg` is out of date.
bool FuseShortCircuits(Module& module, const Cfg& cfg);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_SHORT_CIRCUITS_H_
