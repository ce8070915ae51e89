#ifndef SPVLEGAL_PASSES_POINTERS_POINTERS_H_
#define SPVLEGAL_PASSES_POINTERS_POINTERS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Legalizes every pointer and handle that is not used directly. docs/pointers.md tells how.
//
// Needs: no dead code, recursion, copies or addresses in constants; FlattenReferences.
// Establishes: each pointer is a variable, a chain into one, or a parameter that is given a whole local variable.
// Each handle is loaded from its variable. No memory holds a type that it cannot. Pointer types may still name the
// wrong storage class, and layouts may be missing or misplaced: AssignLayouts sees to both. Leaves dead code.
bool LegalizePointers(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_POINTERS_H_
