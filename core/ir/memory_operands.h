#ifndef SPVLEGAL_CORE_IR_MEMORY_OPERANDS_H_
#define SPVLEGAL_CORE_IR_MEMORY_OPERANDS_H_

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

// Of a load or a store.
MemoryOperands MemoryOperandsOf(const Inst* access);

// Replaces those of a load or a store, and returns it.
Inst* SetMemoryOperands(Module& module, Inst* access, const MemoryOperands& operands);

struct CopyOperands {
  MemoryOperands target;
  MemoryOperands source;
  bool has_two_masks = false;  // A lone mask is meant for both sides.
};

// Of an OpCopyMemory or an OpCopyMemorySized.
CopyOperands CopyOperandsOf(const Inst* copy);

// Turns an OpCopyMemory into a store of `value`, which was made from `load`. Each gets its side's operands.
void SplitCopy(Module& module, Inst* copy, Inst* load, Inst* value);

// Where an image instruction has its mask of image operands, or 0.
uint32_t ImageMaskPosition(const Inst* inst);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_MEMORY_OPERANDS_H_
