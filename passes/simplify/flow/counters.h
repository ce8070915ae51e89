#ifndef SPVLEGAL_PASSES_SIMPLIFY_FLOW_COUNTERS_H_
#define SPVLEGAL_PASSES_SIMPLIFY_FLOW_COUNTERS_H_

#include "core/ir/module.h"

namespace spvlegal {

// LLVM turns an index into a byte offset, which has to be shifted back for each access. Where a loop's counter is so
// used and has constant bounds, it counts elements again. What becomes unused stays.
bool ScaleCounters(Module& module, const Function& function);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_FLOW_COUNTERS_H_
