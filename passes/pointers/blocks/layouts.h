#ifndef SPVLEGAL_PASSES_POINTERS_BLOCKS_LAYOUTS_H_
#define SPVLEGAL_PASSES_POINTERS_BLOCKS_LAYOUTS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: LegalizePointers.
// Establishes: each buffer and push constant is a Block with a complete layout, the given one where there is one.
// Values and all other variables have types without layout; whole aggregates cross over by OpCopyLogical. Each
// pointer type has its variable's storage class, and each access by device address is Aligned.
bool AssignLayouts(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_BLOCKS_LAYOUTS_H_
