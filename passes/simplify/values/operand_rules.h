#ifndef SPVLEGAL_PASSES_SIMPLIFY_VALUES_OPERAND_RULES_H_
#define SPVLEGAL_PASSES_SIMPLIFY_VALUES_OPERAND_RULES_H_

#include "core/ir/module.h"

namespace spvlegal {

// Inlining and folding can break three rules of SPIR-V. An OpSampledImage has to be in the block of each use. And even
// where they never run, an index must not be a negative constant, nor a mesh shader's count a constant past its limit.
void RestoreOperandRules(Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_VALUES_OPERAND_RULES_H_
