#ifndef SPVLEGAL_CORE_IR_FOLD_MATH_H_
#define SPVLEGAL_CORE_IR_FOLD_MATH_H_

#include <array>
#include <cstdint>
#include <optional>

#include "core/ir/inst.h"

namespace spvlegal {

// Like Evaluate, on the bits of scalars. Floats have 32 or 64 bits, and are rounded to nearest. Devices differ on
// subnormals, infinities and NaNs, so there is no answer where an operand or the result is one.

// Arithmetic, comparisons and conversions that take or give a float.
std::optional<uint64_t> EvaluateFloats(spv::Op op, uint64_t a, uint64_t b, uint32_t width, uint32_t result_width);

// The functions of GLSL.std.450 that have an exact answer.
std::optional<uint64_t> EvaluateGlsl(uint32_t function, const std::array<uint64_t, 3>& arguments, uint32_t width);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_FOLD_MATH_H_
