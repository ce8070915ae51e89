#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_RECONVERGENCE_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_RECONVERGENCE_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Vulkan promises that invocations meet again only where the whole workgroup does. Gives MaximallyReconvergesKHR to
// each kernel with a subgroup operation that counts on their meeting elsewhere.
//
// Needs: Structurize.
bool RequestReconvergence(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_RECONVERGENCE_H_
