#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_FORMS_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_FORMS_H_

#include "passes/pointers/access.h"
#include "passes/pointers/analysis/points_to.h"
#include "passes/pointers/resources.h"

namespace spvlegal {

// Picks for each root the first form that fits all its accesses, and rewrites them: its declared type, else a type
// of cells made from the accesses. A stage input or output cannot change its type, so it gets a private copy.
void EmitAccesses(PassContext& context, TypeRules& rules, PointsTo& points_to, Accesses& accesses);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_FORMS_H_
