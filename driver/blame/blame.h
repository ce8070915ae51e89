#ifndef SPVLEGAL_DRIVER_BLAME_BLAME_H_
#define SPVLEGAL_DRIVER_BLAME_BLAME_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/module.h"
#include "core/khronos/khronos.h"

namespace spvlegal {

struct InputFault {
  size_t input = 0;
  Diagnostic diagnostic;
};

// Vulkan has hundreds of rules about what the passes only carry along: image operands, built-ins, execution modes. They
// are left to the final validation, and this tells whose fault it is when that fails. `output` is what the passes made
// of ReadLiveCode(inputs, wanted).
//
// Returns an error at the place in the input that the rejected instruction comes from. Returns nothing if the passes
// made or changed that instruction, or had to mend it: the fault is ours then.
std::optional<InputFault> BlameInput(std::span<const std::vector<uint32_t>> inputs, std::span<const std::string> wanted,
                                     Module& output, const khronos::Environment& environment);

}  // namespace spvlegal

#endif  // SPVLEGAL_DRIVER_BLAME_BLAME_H_
