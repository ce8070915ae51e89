#include "passes/calls/function_pointers.h"

namespace spvlegal {

bool LowerFunctionPointers(PassContext& /*context*/) { return false; }

}  // namespace spvlegal
