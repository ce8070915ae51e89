// The float functions of OpenCL.std, each with a reference from the C library and the error that it may have.
#ifndef SPVLEGAL_TESTING_MATH_FLOAT_FUNCTIONS_H_
#define SPVLEGAL_TESTING_MATH_FLOAT_FUNCTIONS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "testing/math/numbers.h"

namespace spvlegal::test {

// The arguments, and the width of their format.
struct Point {
  Real x;
  Real y;
  Real z;
  uint32_t width;
};
using Reference = Real (*)(const Point&);

struct FloatFunction {
  std::string name;  // In OpenCL.std, or an opcode.
  // The result, a colon and the arguments: f for a float, n for a 32-bit integer, b for a bool. A second result is
  // stored through a pointer.
  std::string signature;
  Reference reference;
  double bound;  // In ulp, for floats and doubles. A half may be 1 ulp off unless the function is exact.
  // Most samples lie within this of 0.
  Real range = 4;
  Reference second = nullptr;
  // Where the function is defined, if not everywhere.
  bool (*is_defined)(const Point&) = nullptr;
  // The error counts in ulp of this, where the result is smaller.
  Reference scale = nullptr;
  bool any_zero = false;  // The sign of a zero result is open.
};

const std::vector<FloatFunction>& FloatFunctions();

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_MATH_FLOAT_FUNCTIONS_H_
