#ifndef SPVLEGAL_PASSES_LAYOUT_LAYOUT_H_
#define SPVLEGAL_PASSES_LAYOUT_LAYOUT_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Settles what the types leave open of where data lies.
//
// Needs: no dead code. No pass before it has kept the layout of a type.
// Establishes: addresses are 8 bytes wide in a shader that has an array of buffers and cannot observe the width, so
// that a stored pointer has room to say which buffer it is in. In a union without offsets, what follows the payload
// starts after the largest view of it.
bool FixLayout(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LAYOUT_LAYOUT_H_
