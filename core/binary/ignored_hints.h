// Intel's hints that the IR has no place for. Each only promises or asks for something that no result depends on.
#ifndef SPVLEGAL_CORE_BINARY_IGNORED_HINTS_H_
#define SPVLEGAL_CORE_BINARY_IGNORED_HINTS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/binary/word_stream.h"

namespace spvlegal {

bool IsIgnoredHint(const RawInst& inst);
bool IsIgnoredDecoration(uint32_t kind);

// The operands without the aliasing lists of their memory masks; empty if there are none. `kinds` has one kind a word.
std::vector<uint32_t> WithoutAliasing(std::span<const uint32_t> operands, std::span<const grammar::Kind> kinds);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_IGNORED_HINTS_H_
