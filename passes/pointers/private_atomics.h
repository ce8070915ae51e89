#ifndef SPVLEGAL_PASSES_POINTERS_PRIVATE_ATOMICS_H_
#define SPVLEGAL_PASSES_POINTERS_PRIVATE_ATOMICS_H_

#include <vector>

#include "passes/pointers/access.h"

namespace spvlegal {

// Turns the atomic accesses of memory that only one invocation sees, where Vulkan has none, into loads and stores.
void ExpandPrivateAtomics(Builder& builder, Layout& layout, std::vector<Access>& accesses);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_PRIVATE_ATOMICS_H_
