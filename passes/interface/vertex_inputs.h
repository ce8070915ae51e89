#ifndef SPVLEGAL_PASSES_INTERFACE_VERTEX_INPUTS_H_
#define SPVLEGAL_PASSES_INTERFACE_VERTEX_INPUTS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: legal pointers, and interface lists that hold every variable.
// Establishes: no vertex shader shares an input with a fragment shader that has, or needs, a decoration about its
// interpolation. Vulkan forbids those on a vertex input.
bool SeparateVertexInputs(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_VERTEX_INPUTS_H_
