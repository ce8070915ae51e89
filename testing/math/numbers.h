// Halves, floats and doubles as bits, and inputs to sweep a function with.
#ifndef SPVLEGAL_TESTING_MATH_NUMBERS_H_
#define SPVLEGAL_TESTING_MATH_NUMBERS_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "spirv/unified1/spirv.hpp"

namespace spvlegal::test {

using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64, "the reference needs more bits than a double");
__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

inline constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
inline constexpr Real kNan = std::numeric_limits<Real>::quiet_NaN();

int Precision(uint32_t width);
int MaxExponent(uint32_t width);
Real SmallestNormal(uint32_t width);
// Vulkan lets a device treat subnormals as 0. Lavapipe does so for floats and doubles.
bool MayBeFlushed(Real x, uint32_t width);
// The spacing of the format's numbers at x.
Real Ulp(Real x, uint32_t width);
Real Round(Real x, uint32_t width, spv::FPRoundingMode mode = spv::FPRoundingModeRTE);
Real Decode(uint64_t bits, uint32_t width);
// Rounds to nearest.
uint64_t Encode(Real x, uint32_t width);

uint64_t Truncate(Int128 value, uint32_t width);
Int128 Extend(uint64_t bits, uint32_t width, bool is_signed);
Int128 Saturate(Int128 value, uint32_t width, bool is_signed);

// Divisible by every vector length times the workgroup size.
inline constexpr size_t kSamples = 24576;

// The values of one argument of a function. The first two arguments meet in every pair of special values. The rest
// are random: of any bits, between `low` and `high`, and next to the points where routines switch or cancel.
std::vector<uint64_t> FloatSamples(uint32_t width, uint32_t argument, Real low, Real high);
std::vector<uint64_t> IntegerSamples(uint32_t width, uint32_t argument);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_MATH_NUMBERS_H_
