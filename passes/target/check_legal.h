#ifndef SPVLEGAL_PASSES_TARGET_CHECK_LEGAL_H_
#define SPVLEGAL_PASSES_TARGET_CHECK_LEGAL_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Reports all that has no Vulkan form, stands in the wrong stage or is past a limit of SPIR-V. Changes nothing.
//
// Needs: no dead code, and DeclareCapabilities.
bool CheckLegal(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_CHECK_LEGAL_H_
