#ifndef SPVLEGAL_CORE_TARGET_H_
#define SPVLEGAL_CORE_TARGET_H_

#include <cstdint>

namespace spvlegal {

// A SPIR-V 1.x version as the module header has it.
constexpr uint32_t SpirvVersion(uint32_t minor) { return 0x10000 | (minor << 8); }

// The Vulkan that the output is for.
struct Target {
  uint32_t vulkan_minor = 2;
  bool scalar_block_layout = false;

  constexpr uint32_t NewestSpirv() const {
    switch (vulkan_minor) {
      case 0: return SpirvVersion(0);
      case 1: return SpirvVersion(3);
      case 2: return SpirvVersion(5);
      default: return SpirvVersion(6);
    }
  }
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TARGET_H_
