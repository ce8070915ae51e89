#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_EXPAND_ATOMICS_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_EXPAND_ATOMICS_H_

#include <vector>

#include "passes/pointers/access.h"

namespace spvlegal {

// Turns the atomic accesses of memory that only one invocation sees, where Vulkan has none, into loads and stores.
void ExpandPrivateAtomics(Builder& builder, Layout& layout, std::vector<Access>& accesses);

// Turns an atomic on `type` into a loop that compares and swaps the wider integer cell that it is `shift` bits into.
// With a shift of 0 it also serves a float atomic on a cell of its own size. Returns the first load of the cell.
Inst* ExpandAtomicOnPart(Builder& builder, Inst* atomic, Inst* type, Inst* cell, Inst* shift);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_EXPAND_ATOMICS_H_
