#ifndef SPVLEGAL_PASSES_ABI_PADDING_H_
#define SPVLEGAL_PASSES_ABI_PADDING_H_

#include "core/pass_context.h"

namespace spvlegal {

// Zig and rust-gpu declare a union as one of its members, and move it as a value of that type. Another member's bytes
// may lie in that one's padding. So a struct that is both cast from and moved whole gets members for its gaps. They
// come last, so no index changes. An enum that is declared as its tag alone gets members for its payload too.
//
// Needs: no dead code.
bool FillPadding(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_ABI_PADDING_H_
