#ifndef SPVLEGAL_DRIVER_BLAME_CAUSES_H_
#define SPVLEGAL_DRIVER_BLAME_CAUSES_H_

#include <optional>

#include "core/verify/verifier.h"
#include "driver/blame/origins.h"
#include "driver/blame/rejection.h"

namespace spvlegal::blame {

// Rules about what the passes rebuild, so that the rejected instruction has no origin to compare with. Returns the
// place in the input that breaks one. The verifier lets these through, because compilers leave them in code that is
// dead or that the passes remove. For that reason a rule counts only if the rejected instruction shows the same fault.
std::optional<Fault> FindCause(const Origins& in, const Rejection& rejection);

}  // namespace spvlegal::blame

#endif  // SPVLEGAL_DRIVER_BLAME_CAUSES_H_
