// How each OpenCL.std instruction on values is computed.
#ifndef SPVLEGAL_PASSES_MATH_OPENCL_TABLE_H_
#define SPVLEGAL_PASSES_MATH_OPENCL_TABLE_H_

#include <cstdint>
#include <string_view>

#include "passes/math/routines/value.h"

namespace spvlegal::math {

// What a routine can take, and where its code goes.
enum Form : uint8_t {
  kInline = 0,    // Scalars and vectors of up to four lanes, in place.
  kPerLane = 1,   // Only scalars.
  kWhole = 2,     // Must see the whole vector, however long.
  kNoHalves = 4,  // Halves are computed as floats.
  kAsHelper = 8,  // The routine is the body of a helper function.
};

struct OpenClFunction {
  uint32_t number;
  std::string_view signature;  // See signature.h.
  unsigned form;
  Routine routine;
};

// Null for the instructions that take pointers, and for unknown ones.
const OpenClFunction* FindOpenClFunction(uint32_t number, bool on_doubles, bool may_approximate);

}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_OPENCL_TABLE_H_
