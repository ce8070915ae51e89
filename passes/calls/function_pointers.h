#ifndef SPVLEGAL_PASSES_CALLS_FUNCTION_POINTERS_H_
#define SPVLEGAL_PASSES_CALLS_FUNCTION_POINTERS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

bool LowerFunctionPointers(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CALLS_FUNCTION_POINTERS_H_
