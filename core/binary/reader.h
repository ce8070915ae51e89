#ifndef SPVLEGAL_CORE_BINARY_READER_H_
#define SPVLEGAL_CORE_BINARY_READER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// Adds a binary in native byte order to `module`; call it once per input. Equal types and constants merge.
// Checks the encoding, not the meaning: operands match the grammar, ids are defined, blocks end in a terminator.
// Throws FatalError.
void ReadModule(std::span<const uint32_t> words, Module& module);

// The same, and returns the node for each id: null for one that is unused, or only debug information.
std::vector<Inst*> ReadModuleWithIds(std::span<const uint32_t> words, Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_READER_H_
