#ifndef SPVLEGAL_PASSES_POINTERS_RESOLVE_SINGLE_ACCESSES_H_
#define SPVLEGAL_PASSES_POINTERS_RESOLVE_SINGLE_ACCESSES_H_

#include "core/analysis/direct_pointers.h"
#include "core/ir/module.h"

namespace spvlegal {

// Turns two uses of an indirect pointer into loads and stores that each stay in one buffer, which any form of a root
// can serve: an access to a whole array of buffers, and GLSL's Modf and Frexp.
void MakeSingleAccesses(Module& module, const DirectPointers& direct);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_RESOLVE_SINGLE_ACCESSES_H_
