#ifndef SPVLEGAL_PASSES_IMPORT_WIDE_MASKS_H_
#define SPVLEGAL_PASSES_IMPORT_WIDE_MASKS_H_

#include "core/pass_context.h"

namespace spvlegal {

// At -O0 clang compiles `(uint)(uchar)some_ulong` to an OpBitwiseAnd of the 64-bit value with a 32-bit constant. The
// verifier lets that through in kernels, since its meaning is plain.
// Needs: a verified module. Establishes: OpBitwiseAnd has operands of its own width.
bool TruncateWideMasks(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_IMPORT_WIDE_MASKS_H_
