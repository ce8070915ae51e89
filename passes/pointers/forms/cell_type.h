#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_CELL_TYPE_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_CELL_TYPE_H_

#include "passes/pointers/forms/cell_plan.h"
#include "passes/pointers/forms/storage.h"

namespace spvlegal {

// Gives the root the type that the plan describes, as large as it was and with its initializer's bytes. What its
// members said about access (Coherent, NonWritable and the like) moves to the variable.
Storage RetypeRoot(PassContext& context, Builder& builder, const Root& root, spv::StorageClass storage,
                   const CellPlan& plan);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_CELL_TYPE_H_
