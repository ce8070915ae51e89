#ifndef SPVLEGAL_PASSES_LAYOUT_EXTENTS_H_
#define SPVLEGAL_PASSES_LAYOUT_EXTENTS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Zig and rust-gpu declare a union as one of its members and an enum as its discriminant, and move them as values of
// these types.
//
// Needs: no dead code, no addresses in constants, FixLayout.
// Establishes: a load, a store, a copy, a parameter and a result move all the data of an aggregate, as parts of their
// type. The layout gives each variable's type the size of its data. A size that matters and is not known is an error.
bool MoveWholeExtents(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LAYOUT_EXTENTS_H_
