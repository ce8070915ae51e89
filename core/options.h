#ifndef SPVLEGAL_CORE_OPTIONS_H_
#define SPVLEGAL_CORE_OPTIONS_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/target.h"
#include "spirv/unified1/spirv.hpp"

namespace spvlegal {

enum class AbortStrategy : uint8_t { kReturn, kUnreachable, kDebugPrintf };

enum class Goal : uint8_t { kSpeed, kSize };

// What the passes are asked to do.
struct PassOptions {
  Target target;
  std::vector<std::string> entry_points;  // Empty keeps all.
  bool strip_debug = false;
  std::optional<Goal> optimize;
  AbortStrategy abort_strategy = AbortStrategy::kReturn;
  std::optional<std::array<uint32_t, 3>> workgroup_size;
  std::vector<spv::Capability> allowed;
  std::vector<spv::Capability> forbidden;
  bool physical_addressing = false;
  bool tables_in_buffer = false;
  uint32_t max_recursion = 0;  // 0 refuses recursion.
  bool fast_math = false;
  bool assume_distinct_buffers = false;
  bool clspv_reflection = false;
  uint32_t printf_buffer_bytes = 1U << 20;
  bool auto_bind = false;
  bool drop_unused_inputs = false;
  bool explain = false;

  bool Forbids(spv::Capability capability) const { return std::ranges::count(forbidden, capability) != 0; }
  bool Allows(spv::Capability capability) const {
    return std::ranges::count(allowed, capability) != 0 && !Forbids(capability);
  }
  // Whether a kernel's buffers hold integers of 8 or 16 bits as they are, since the host may bind part of a word.
  bool BindsExactSizes(uint32_t width) const {
    return clspv_reflection && !Forbids(width == 8 ? spv::CapabilityInt8 : spv::CapabilityInt16) &&
           !Forbids(width == 8 ? spv::CapabilityStorageBuffer8BitAccess : spv::CapabilityStorageBuffer16BitAccess);
  }
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_OPTIONS_H_
