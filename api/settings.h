// The options of the public interface, which are text, as the driver takes them.
#ifndef SPVLEGAL_API_SETTINGS_H_
#define SPVLEGAL_API_SETTINGS_H_

#include <string>
#include <vector>

#include "api/spvlegal.hpp"
#include "driver/driver.h"

namespace spvlegal {

enum class Emit : uint8_t { kBinary, kAssembly, kCHeader };

struct Settings {
  DriverOptions driver;
  Emit emit = Emit::kBinary;
  std::string symbol = "module_spv";
  bool read_sources = false;
  std::vector<std::string> source_roots;
};

// Throws std::invalid_argument with a message for the user.
Settings ParseSettings(const std::vector<api::Option>& options);

}  // namespace spvlegal

#endif  // SPVLEGAL_API_SETTINGS_H_
