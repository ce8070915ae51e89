#ifndef SPVLEGAL_PASSES_POINTERS_RESOLVE_SPECIALIZE_H_
#define SPVLEGAL_PASSES_POINTERS_RESOLVE_SPECIALIZE_H_

#include <vector>

#include "passes/pointers/analysis/points_to.h"

namespace spvlegal {

// Gives each instance that an entry point reaches a function of its own, the original or a copy whose code has the
// same numbers. Returns those instances. Calls still name the originals.
std::vector<Instance*> Specialize(Module& module, PointsTo& points_to);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_RESOLVE_SPECIALIZE_H_
