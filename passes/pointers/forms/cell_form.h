#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_CELL_FORM_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_CELL_FORM_H_

#include <span>

#include "passes/pointers/forms/cell_plan.h"
#include "passes/pointers/forms/storage.h"

namespace spvlegal {

// Rewrites the accesses of a root that has the plan's type: through a cell where one matches, else through words.
void EmitCellAccesses(PassContext& context, Builder& builder, const Root& root, const CellPlan& plan, Storage& storage,
                      std::span<const Access> accesses);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_CELL_FORM_H_
