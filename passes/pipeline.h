#ifndef SPVLEGAL_PASSES_PIPELINE_H_
#define SPVLEGAL_PASSES_PIPELINE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/pass/pass.h"

namespace spvlegal {

// All passes, in the order that legalizes a module.
std::span<const Pass> Pipeline();

// The last pass, for a module that spirv-val vouches for in place of the others.
std::vector<Pass> OptimizerForLegalInput();

// Where a front end that builds from source can add a pass of its own.
enum class ExtensionPoint : uint8_t {
  // The inputs are one normal module, with its dead code and its unresolved imports. For intrinsics.
  kAfterImport,
  // Calls are direct, and pointers are values. Zombies are not reported yet, and any pointer operation may be added.
  kAfterPromotion,
  // Each pointer is a chain into a variable. Any integer width and any control flow may still be added.
  kAfterPointers,
};

struct Extension {
  ExtensionPoint point;
  Pass pass;
};

// Extensions at one point keep their order.
std::vector<Pass> PipelineWith(std::span<const Extension> extensions);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_PIPELINE_H_
