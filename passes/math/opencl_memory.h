#ifndef SPVLEGAL_PASSES_MATH_OPENCL_MEMORY_H_
#define SPVLEGAL_PASSES_MATH_OPENCL_MEMORY_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing.
// Establishes: no OpenCL.std instruction but printf takes a pointer. Vector loads and stores, and the functions with a
// second result, are plain loads and stores through cast pointers. Halves in memory are accessed as integers.
bool LowerOpenClMemory(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_MATH_OPENCL_MEMORY_H_
