#ifndef SPVLEGAL_DRIVER_UNUSED_CODE_H_
#define SPVLEGAL_DRIVER_UNUSED_CODE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spvlegal {

// HLSL front ends count on an optimizer to remove ill-typed code whose result nothing needs. The passes cannot, since
// they rely on types. So a shader that they refuse gets a second try without such code, which is found by its operands
// alone: values, results and parameters that are unused, stores to memory of its own that nothing reads, and calls that
// are left with nothing to do. Unused variables go if no host or stage can count on them.
//
// Returns nothing if there is no such code, or if the module is a kernel's or in a dialect.
std::optional<std::vector<uint32_t>> WithoutUnusedCode(const std::vector<uint32_t>& words,
                                                       std::span<const std::string> wanted_entries);

}  // namespace spvlegal

#endif  // SPVLEGAL_DRIVER_UNUSED_CODE_H_
