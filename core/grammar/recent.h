// Names that the oldest SPIRV-Headers we build with lack. A build with those headers refuses them as unknown.
#ifndef SPVLEGAL_CORE_GRAMMAR_RECENT_H_
#define SPVLEGAL_CORE_GRAMMAR_RECENT_H_

#include "spirv/unified1/spirv.hpp"

namespace spvlegal::recent {

inline constexpr auto kOpAbortKhr = static_cast<spv::Op>(5121);
inline constexpr auto kOpPoisonKhr = static_cast<spv::Op>(5158);
inline constexpr auto kOpFreezeKhr = static_cast<spv::Op>(5159);
inline constexpr auto kCapabilityPoisonFreezeKhr = static_cast<spv::Capability>(5156);

}  // namespace spvlegal::recent

#endif  // SPVLEGAL_CORE_GRAMMAR_RECENT_H_
