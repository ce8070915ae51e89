#ifndef SPVLEGAL_PASSES_CALLS_FUNCTION_POINTERS_H_
#define SPVLEGAL_PASSES_CALLS_FUNCTION_POINTERS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: a function whose address is taken still has all its parameters.
// Establishes: the address of a function is a small number, and a call through a pointer is a switch over direct calls
// that aborts for any other value. A call whose targets the producer left out stays, for CheckCalls to report.
bool LowerFunctionPointers(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CALLS_FUNCTION_POINTERS_H_
