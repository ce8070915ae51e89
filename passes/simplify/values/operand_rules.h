#ifndef SPVLEGAL_PASSES_SIMPLIFY_VALUES_OPERAND_RULES_H_
#define SPVLEGAL_PASSES_SIMPLIFY_VALUES_OPERAND_RULES_H_

#include "core/ir/module.h"

namespace spvlegal {

// Inlining and folding can break two rules of SPIR-V: an OpSampledImage has to be in the block of each use, and an
// index must not be a negative constant, even where it never runs.
void RestoreOperandRules(Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_VALUES_OPERAND_RULES_H_
