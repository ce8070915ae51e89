// Turns a file, as people have it, into words.
#ifndef SPVLEGAL_DRIVER_INPUT_H_
#define SPVLEGAL_DRIVER_INPUT_H_

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "core/diagnostics/diagnostic.h"

namespace spvlegal {

struct InputBytes {
  std::string_view name;
  std::string_view bytes;
};

// Takes a binary of either byte order, or assembly in UTF-8, UTF-16 or UTF-32 with any line ends. Returns at least a
// header's worth of words, in the host's order, or a diagnostic that says what the input is instead.
std::variant<std::vector<uint32_t>, Diagnostic> DecodeInput(const InputBytes& input);

}  // namespace spvlegal

#endif  // SPVLEGAL_DRIVER_INPUT_H_
