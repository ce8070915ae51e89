// A legal module must come out byte for byte, and only spirv-val can say that one is legal. But the validator takes
// longer than all our passes, so one scan of the words first spots most modules that are not.
#ifndef SPVLEGAL_DRIVER_SCREEN_H_
#define SPVLEGAL_DRIVER_SCREEN_H_

#include <cstdint>
#include <span>

#include "core/options.h"

namespace spvlegal {

// True if the module is certainly illegal or malformed, holds a zombie or an OpSRem, or has what the options ask to
// change. False proves nothing. `words` has at least a header.
bool NeedsPasses(std::span<const uint32_t> words, const PassOptions& options);

// False if only the passes can make the module's IR fit to be written: for untyped pointers and data graphs.
bool IsReadAsItIs(std::span<const uint32_t> words);

bool DeclaresNonUniform(std::span<const uint32_t> words);

inline constexpr uint64_t kUnfoldedParts = uint64_t{1} << 20;

// Whether some type has more than kUnfoldedParts. spirv-val visits a shared part anew on each way to it, so
// forty small structs can keep it busy for days. It also lists each location of an input or output, so there all
// elements of an array count.
bool HasHugeType(std::span<const uint32_t> words);

// Whether the module has data graphs (SPV_ARM_graph) and no functions, so that no pass has anything to work on.
bool HasOnlyGraphs(std::span<const uint32_t> words);

}  // namespace spvlegal

#endif  // SPVLEGAL_DRIVER_SCREEN_H_
