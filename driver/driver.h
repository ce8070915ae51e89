// One whole run: bytes in; a validated module or diagnostics out.
#ifndef SPVLEGAL_DRIVER_DRIVER_H_
#define SPVLEGAL_DRIVER_DRIVER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/khronos/khronos.h"
#include "core/options.h"
#include "driver/input.h"
#include "passes/pipeline.h"

namespace spvlegal {

// Among pass names: the whole pipeline.
inline constexpr std::string_view kAllPasses = "all";

struct DriverOptions {
  PassOptions pass;
  bool target_is_given = false;        // Else it is raised if an input's SPIR-V version needs that.
  std::vector<std::string> spirv_opt;  // Flags for the optimizer of SPIRV-Tools, which runs last.
  bool validate = true;
  bool reflect = false;

  // Passes of the caller's own. With any, a legal module goes through all passes too.
  std::vector<Extension> extensions;

  // Run these even on a legal module. Unless they include kAllPasses, the output is not validated.
  std::vector<std::string> passes;
  std::vector<std::string> print_after;
  bool verify_each = false;
  bool time_passes = false;
  std::function<void(std::string_view)> trace = [](std::string_view) {};
};

struct Outcome {
  std::vector<uint32_t> words;  // Empty if there is an error.
  std::string reflection;
  std::vector<Diagnostic> diagnostics;
};

// Every failure, an exception in a pass included, comes back as a diagnostic.
Outcome RunDriver(std::span<const InputBytes> inputs, const DriverOptions& options);

}  // namespace spvlegal

#endif  // SPVLEGAL_DRIVER_DRIVER_H_
