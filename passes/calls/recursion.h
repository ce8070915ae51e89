#ifndef SPVLEGAL_PASSES_CALLS_RECURSION_H_
#define SPVLEGAL_PASSES_CALLS_RECURSION_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

bool LowerRecursion(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CALLS_RECURSION_H_
