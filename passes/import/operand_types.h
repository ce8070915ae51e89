#ifndef SPVLEGAL_PASSES_IMPORT_OPERAND_TYPES_H_
#define SPVLEGAL_PASSES_IMPORT_OPERAND_TYPES_H_

#include "core/pass_context.h"

namespace spvlegal {

// Mends the two ill-typed forms that the verifier lets through in kernels, since clang writes them and their meaning
// is plain: a mask of a wider value whose truncation was dropped, and OpenCL C's any() and all() of integers.
// Needs: a verified module. Establishes: OpBitwiseAnd has operands of its own width; OpAny and OpAll take bools.
bool MendOperandTypes(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_IMPORT_OPERAND_TYPES_H_
