// Gives spirv-val's verdict on a module in time that is near-linear in the size of its functions.
//
// spirv-val is quadratic in a function's blocks, but only in the rules about its graph as a whole. Where a large
// function passes our check of those rules, spirv-val gets it with blocks cut off from their own branches. It still
// sees every instruction, and every block with its predecessors, but no long path. Other functions stay whole.
#ifndef SPVLEGAL_CORE_VALIDATE_VALIDATE_H_
#define SPVLEGAL_CORE_VALIDATE_VALIDATE_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/khronos/khronos.h"

namespace spvlegal {

// Up to this many blocks, cutting a function saves nothing.
inline constexpr uint32_t kMaxUncutBlocks = 64;

bool IsValidModule(std::span<const uint32_t> words, const khronos::Environment& environment,
                   uint32_t max_uncut_blocks = kMaxUncutBlocks);

// spirv-val's complaint about the module as it is, or nothing if that is valid.
std::optional<std::string> ValidateModule(std::span<const uint32_t> words, const khronos::Environment& environment);

struct CutModule {
  std::vector<uint32_t> words;   // Valid exactly if the module is, its id bound aside. Empty if nothing was cut.
  uint32_t whole_functions = 0;  // The large ones that were not cut.
  bool lacks_merges = false;     // It is invalid for certain.
};

CutModule CutLargeFunctions(std::span<const uint32_t> words, uint32_t max_uncut_blocks);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_VALIDATE_VALIDATE_H_
