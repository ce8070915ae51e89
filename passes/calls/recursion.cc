#include "passes/calls/recursion.h"

namespace spvlegal {

bool LowerRecursion(PassContext& /*context*/) { return false; }

}  // namespace spvlegal
