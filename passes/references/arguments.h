#ifndef SPVLEGAL_PASSES_REFERENCES_ARGUMENTS_H_
#define SPVLEGAL_PASSES_REFERENCES_ARGUMENTS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Passes by value what holds pointers or handles and is passed by pointer only to be read, as HLSL front ends pass
// every argument. The variables can then become values, which tells each call's resources apart. Nothing can change
// such a variable during the call, so this is no copying in and out of memory that may alias.
//
// Needs: no dead code, no OpCopyMemory.
bool PromoteArguments(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_REFERENCES_ARGUMENTS_H_
