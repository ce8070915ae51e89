#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_DEVICE_FORM_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_DEVICE_FORM_H_

#include <span>

#include "core/pass/pass_context.h"
#include "passes/pointers/access.h"

namespace spvlegal {

// Accesses device memory through its addresses, in the largest numbers that each access is aligned for.
void EmitDeviceAccesses(PassContext& context, std::span<const Access> accesses);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_DEVICE_FORM_H_
