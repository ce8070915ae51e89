#ifndef SPVLEGAL_PASSES_ABI_MEMORY_OPERANDS_H_
#define SPVLEGAL_PASSES_ABI_MEMORY_OPERANDS_H_

#include <cstdint>

#include "core/ir/module.h"

namespace spvlegal {

// What an access asks for, and hands on to the loads and stores that replace it.
struct MemoryOperands {
  uint32_t flags = 0;               // Volatile, Nontemporal and NonPrivatePointer.
  uint32_t alignment = 0;           // 0: not given.
  Inst* available_scope = nullptr;  // For stores.
  Inst* visible_scope = nullptr;    // For loads.
};

// Reads the mask at `position`, if there is one.
MemoryOperands ReadMemoryOperands(const Inst* inst, uint32_t position);

// `access` is a load or a store that has no mask yet.
void AppendMemoryOperands(Module& module, Inst* access, const MemoryOperands& operands);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_ABI_MEMORY_OPERANDS_H_
