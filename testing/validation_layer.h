// Runs a module under Khronos's validation layer, on a device that has only what was asked for. VK_ADD_LAYER_PATH
// names the layer's folder, share/vulkan/explicit_layer.d of an installation that also has vk.xml. For one thread.
#ifndef SPVLEGAL_TESTING_VALIDATION_LAYER_H_
#define SPVLEGAL_TESTING_VALIDATION_LAYER_H_

#include <compare>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "testing/case.h"

namespace spvlegal::test {

struct DeviceNeeds {
  uint32_t vulkan_minor = 2;
  std::set<std::string> features;
  std::set<std::string> extensions;  // Those that they depend on are added.
  bool prints = false;               // Turns DebugPrintf on, for which the layer enables features of its own.
  bool skips_spirv_val = false;

  auto operator<=>(const DeviceNeeds&) const = default;
};

// What the entry points of a `--reflect` file ask for together.
DeviceNeeds ReflectedNeeds(const std::string& reflection);

struct LayerReport {
  std::string lacking;  // A feature or an extension that the device does not have. Then nothing was run.
  std::string errors;
  std::vector<std::string> printed;
};

// Without a dispatch, only makes a shader module. Equal needs share a device.
LayerReport RunUnderLayer(DeviceNeeds needs, std::span<const uint32_t> module, Dispatch* dispatch = nullptr);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_VALIDATION_LAYER_H_
