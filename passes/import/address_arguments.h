#ifndef SPVLEGAL_PASSES_IMPORT_ADDRESS_ARGUMENTS_H_
#define SPVLEGAL_PASSES_IMPORT_ADDRESS_ARGUMENTS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// DXC passes a device address to a Function pointer parameter, as the `this` of a method. The verifier lets that
// through in shaders. Each such call gets a copy of its callee that takes the address.
// Needs: a verified module. Establishes: an argument is a device address only if its parameter is.
bool SpecializeForAddresses(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_IMPORT_ADDRESS_ARGUMENTS_H_
