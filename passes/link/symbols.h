#ifndef SPVLEGAL_PASSES_LINK_SYMBOLS_H_
#define SPVLEGAL_PASSES_LINK_SYMBOLS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// In the order in which a definition gives way to another.
enum class Strength : uint8_t { kImport, kShared, kExport };

struct Symbol {
  std::string name;
  Inst* inst;
  Strength strength;
};

// The variables and functions that have linkage, but for built-ins.
std::vector<Symbol> FindSymbols(const Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LINK_SYMBOLS_H_
