#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_OVERLAP_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_OVERLAP_H_

#include "core/pass/pass_context.h"
#include "passes/pointers/analysis/points_to.h"

namespace spvlegal {

// A shader cannot learn whether two descriptors overlap. Refuses a comparison or a difference that is certainly between
// two arguments of a kernel that may. Where it only may be, the arguments note each other, for reflection.
//
// Needs: Specialize; the code is not rewritten yet.
void CheckOverlap(PassContext& context, PointsTo& points_to);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_OVERLAP_H_
