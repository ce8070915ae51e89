#ifndef SPVLEGAL_PASSES_POINTERS_RESOLVE_POINTER_USER_H_
#define SPVLEGAL_PASSES_POINTERS_RESOLVE_POINTER_USER_H_

#include <vector>

#include "passes/pointers/resolve/representation.h"

namespace spvlegal {

// One pointer or handle that an instruction uses, directly or through a view.
struct PointerUse {
  Pointer pointer;
  RootSet candidates = 0;  // Empty if there is no choice to make.
  RootId chosen = 0;
};

struct PointerUser {
  Inst* inst;
  // The function that it is in, or that its function is a copy of.
  const Function* original;
  std::vector<PointerUse> uses;  // In the order of the operands.
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_RESOLVE_POINTER_USER_H_
