// Bounds on input and growth, well above real use. Past one, the run ends with Code::kLimit.
#ifndef SPVLEGAL_CORE_LIMITS_H_
#define SPVLEGAL_CORE_LIMITS_H_

#include <cstdint>

namespace spvlegal::limits {

inline constexpr uint64_t kInputBytes = uint64_t{1} << 30;
// SPIR-V's own universal limit.
inline constexpr uint32_t kIdBound = 0x3FFFFF;
// Its limit on the members of a struct, and on the cases of a switch.
inline constexpr uint32_t kMembers = 16383;
// Nesting of types and constants. It lets code recurse over them.
inline constexpr uint32_t kNesting = 255;
// Scalars or pointers in one value that has to be taken apart.
inline constexpr uint32_t kValueParts = 1U << 16;
// Instructions made in one run: this many, and kGrowthFactor for each word of input.
inline constexpr uint64_t kBaseInstructions = uint64_t{1} << 21;
inline constexpr uint64_t kGrowthFactor = 16;

}  // namespace spvlegal::limits

#endif  // SPVLEGAL_CORE_LIMITS_H_
