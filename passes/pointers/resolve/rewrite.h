#ifndef SPVLEGAL_PASSES_POINTERS_RESOLVE_REWRITE_H_
#define SPVLEGAL_PASSES_POINTERS_RESOLVE_REWRITE_H_

#include <span>

#include "passes/pointers/access.h"
#include "passes/pointers/analysis/points_to.h"

namespace spvlegal {

// Replaces every indirect pointer and handle by its parts: in phis, selects, parameters, results and memory.
// Returns the accesses, each bound to one root, whose pointer operands are now dangling.
Accesses RewritePointers(PassContext& context, PointsTo& points_to, std::span<Instance* const> instances);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_RESOLVE_REWRITE_H_
