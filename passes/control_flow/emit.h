#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_EMIT_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_EMIT_H_

#include "passes/control_flow/plan.h"

namespace spvlegal {

// Moves the function's code into new blocks that follow the plan, and rebuilds its phis. A jump that SPIR-V has no
// branch for stores its target in a variable, breaks out of the innermost loop or switch, and is taken up there.
// Definitions may then no longer dominate their uses. `scratch` stays empty between calls.
void EmitStatements(Module& module, Function& function, const Placement& placement, const Sequence& plan,
                    const OldMerges& old_merges, InstMap<Inst*>& scratch);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_EMIT_H_
