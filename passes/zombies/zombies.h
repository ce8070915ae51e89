#ifndef SPVLEGAL_PASSES_ZOMBIES_ZOMBIES_H_
#define SPVLEGAL_PASSES_ZOMBIES_ZOMBIES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: no dead code, and local variables promoted, so that only what the program needs keeps a zombie alive.
// Establishes: every zombie that is left is reported, be it code or a global that code reaches, and so is every call to
// __spvlegal_error. No kOpDeferredError or kOpRefusedCall is left. Marks on pointer operations are not reported:
// those operations mean what they say, and the pointer stage translates them.
bool ReportZombies(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_ZOMBIES_ZOMBIES_H_
