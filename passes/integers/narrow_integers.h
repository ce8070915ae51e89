#ifndef SPVLEGAL_PASSES_INTEGERS_NARROW_INTEGERS_H_
#define SPVLEGAL_PASSES_INTEGERS_NARROW_INTEGERS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: what LowerIntegers needs. Dead code counts as a use.
// Establishes: a 64-bit value is computed in 32 bits wherever its upper half is unused, or is known to be zero or the
// sign; so are comparisons of such values, and indices. No result changes. Leaves dead code. A shader that declares
// Int64 is left alone, unless that is forbidden.
bool NarrowIntegers(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_NARROW_INTEGERS_H_
