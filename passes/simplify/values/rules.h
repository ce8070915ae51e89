#ifndef SPVLEGAL_PASSES_SIMPLIFY_VALUES_RULES_H_
#define SPVLEGAL_PASSES_SIMPLIFY_VALUES_RULES_H_

#include "core/ir/builder.h"
#include "core/transform/constant_folder.h"

namespace spvlegal {

// Algebraic rules. Each returns a value that is the same as `inst`, which may be new code before it, or null. The value
// may have another signedness.
struct Rules {
  Module& module;
  Builder& builder;
  ConstantFolder& folder;
  // Whether an operation that changes no ordinary number may go: no float mode asks for more.
  bool has_loose_floats;

  Inst* OfNumbers(Inst* inst) const;
  Inst* OfComposites(Inst* inst) const;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_VALUES_RULES_H_
