#ifndef SPVLEGAL_PASSES_INTEGERS_LOWER_INTEGERS_H_
#define SPVLEGAL_PASSES_INTEGERS_LOWER_INTEGERS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Whether any integer type is not 32 bits wide.
bool HasOtherWidths(const Module& module);

// Needs: no OpenCL.std, no saturating or rounding conversion, no vector of more than 4 lanes, and pointers that have
// their variable's storage class.
// Establishes: integers have only the widths that native_widths.h chooses; the others are one or more 32-bit limbs.
// Buffers and stage variables keep 8- and 16-bit types, which are converted right at each load and store. Bit counts,
// searches, reversals and fields are 32-bit. Leaves dead code.
bool LowerIntegers(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_LOWER_INTEGERS_H_
