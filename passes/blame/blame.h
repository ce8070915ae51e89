#ifndef SPVLEGAL_PASSES_BLAME_BLAME_H_
#define SPVLEGAL_PASSES_BLAME_BLAME_H_

#include <cstdint>
#include <optional>
#include <span>

#include "core/diagnostics/diagnostic.h"
#include "core/khronos/khronos.h"

namespace spvlegal {

// Vulkan has hundreds of rules about what the passes only carry along: image operands, built-ins, execution modes. They
// are left to the final validation, and this tells whose fault its complaint about `output` is.
//
// Returns an error at the place in `input` that breaks the same rule. Returns nothing if there is no such place, or if
// a pass is there to meet the rule: the fault is ours then.
std::optional<Diagnostic> BlameInput(std::span<const uint32_t> input, std::span<const uint32_t> output,
                                     const khronos::Complaint& complaint);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_BLAME_BLAME_H_
