#ifndef SPVLEGAL_PASSES_MATH_OPENCL_VALUES_H_
#define SPVLEGAL_PASSES_MATH_OPENCL_VALUES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: no OpenCL.std instruction that takes a pointer.
// Establishes: no OpenCL.std instruction. Each is core or GLSL.std.450 instructions, or a call of a helper function.
// The new code may use any integer width and vector length that the instruction did; docs/precision.md has the rest.
bool LowerOpenClValues(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_MATH_OPENCL_VALUES_H_
