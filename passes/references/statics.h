#ifndef SPVLEGAL_PASSES_REFERENCES_STATICS_H_
#define SPVLEGAL_PASSES_REFERENCES_STATICS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Turns a Private variable that holds pointers or handles, and is assigned more than once, into a local variable of
// each function that needs it. Calls hand its value in, and back out if they may change it. Each use then sees only
// what can be in it at that point, rather than all that ever is.
//
// Needs: no dead code, no recursion, no OpCopyMemory, no addresses in constants.
bool LocalizeStatics(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_REFERENCES_STATICS_H_
