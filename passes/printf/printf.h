#ifndef SPVLEGAL_PASSES_PRINTF_PRINTF_H_
#define SPVLEGAL_PASSES_PRINTF_PRINTF_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: kPromotedLocals, so that a string is not hidden in a variable.
// Establishes: OpenCL's printf is NonSemantic.DebugPrintf, with strings pasted into the format and vectors taken
// apart. Branches on a value stand in for the flags that DebugPrintf lacks. A string that is not one of a few constants
// is reported. With --clspv-reflection it appends a record to a buffer instead.
bool LowerPrintf(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_PRINTF_PRINTF_H_
