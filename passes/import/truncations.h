#ifndef SPVLEGAL_PASSES_IMPORT_TRUNCATIONS_H_
#define SPVLEGAL_PASSES_IMPORT_TRUNCATIONS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// At -O0 clang drops some truncations: `(uint)(uchar)some_ulong` masks the 64-bit value with a 32-bit constant, and
// `f((short)(a < b))` or a `return` of that passes 32 bits. The verifier lets these through in kernels, since their
// meaning is plain.
// Needs: a verified module. Establishes: OpBitwiseAnd, calls and returns have operands of the right width.
bool RestoreTruncations(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_IMPORT_TRUNCATIONS_H_
