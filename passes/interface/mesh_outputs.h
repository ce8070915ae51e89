#ifndef SPVLEGAL_PASSES_INTERFACE_MESH_OUTPUTS_H_
#define SPVLEGAL_PASSES_INTERFACE_MESH_OUTPUTS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// A mesh shader may not read its outputs. One that is read gets a copy in workgroup memory, since all invocations share
// it: each store goes to both, loads read the copy, and barriers that order outputs order the copy too.
//
// Needs: legal pointers and barriers.
// Breaks: the absence of dead code.
bool ShadowMeshOutputs(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_MESH_OUTPUTS_H_
