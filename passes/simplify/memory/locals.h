#ifndef SPVLEGAL_PASSES_SIMPLIFY_MEMORY_LOCALS_H_
#define SPVLEGAL_PASSES_SIMPLIFY_MEMORY_LOCALS_H_

#include "core/ir/module.h"

namespace spvlegal {

// Steps that make variables fit to become values.

// A Private variable that only one entry function uses, at constant places, becomes a local of it. Needs a legal
// module.
bool LocalizePrivates(Module& module);

// Loads and stores each local vector whole, since a promotion by lanes would make four phis of one. Copies to and from
// locals become a load and a store.
void AccessLocalsWhole(Module& module, const Function& function);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_MEMORY_LOCALS_H_
