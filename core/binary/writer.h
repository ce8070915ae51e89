#ifndef SPVLEGAL_CORE_BINARY_WRITER_H_
#define SPVLEGAL_CORE_BINARY_WRITER_H_

#include <cstdint>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// Encodes the module as it stands, legal or not, with dense ids in order of first use. Interned globals that nothing
// uses are left out. Only adds function types to `module`, and the strings and constants of DebugInfo. Throws
// FatalError.
std::vector<uint32_t> WriteModule(Module& module, bool strip_debug = false);

struct WrittenModule {
  std::vector<uint32_t> words;
  InstMap<uint32_t> ids;  // 0 for what has none, or was not written.
};
WrittenModule WriteModuleWithIds(Module& module, bool strip_debug);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_WRITER_H_
