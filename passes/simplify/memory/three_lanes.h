#ifndef SPVLEGAL_PASSES_SIMPLIFY_MEMORY_THREE_LANES_H_
#define SPVLEGAL_PASSES_SIMPLIFY_MEMORY_THREE_LANES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// With -O. In OpenCL's layout a vector of three lanes has room for four. NVIDIA loads four at once, and three one by
// one, so an aligned load from global memory takes the fourth too. Not where the kernel stores three, which would then
// overlap.
//
// Needs: pointers are not legal yet.
bool LoadFourthLanes(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_MEMORY_THREE_LANES_H_
