#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_STRUCTURIZE_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_STRUCTURIZE_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: no phi of a logical pointer or a handle.
// Establishes: every function obeys SPIR-V's rules for structured control flow. One that already does is untouched.
// No code is copied but a bare return, and access chains and handle loads whose uses moved out of their reach.
// docs/control-flow.md tells where invocations reconverge.
bool Structurize(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_STRUCTURIZE_H_
