#ifndef SPVLEGAL_CORE_BINARY_READER_H_
#define SPVLEGAL_CORE_BINARY_READER_H_

#include <cstdint>
#include <span>

#include "core/ir/module.h"

namespace spvlegal {

// Adds a binary in native byte order to `module`; call it once per input. Equal types and constants merge.
// Checks the encoding, not the meaning: operands match the grammar, ids are defined, blocks end in a terminator.
// Throws FatalError.
void ReadModule(std::span<const uint32_t> words, Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_READER_H_
