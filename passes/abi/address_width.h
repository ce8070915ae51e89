#ifndef SPVLEGAL_PASSES_ABI_ADDRESS_WIDTH_H_
#define SPVLEGAL_PASSES_ABI_ADDRESS_WIDTH_H_

#include "core/pass_context.h"

namespace spvlegal {

// Makes addresses 8 bytes wide in a shader that has an array of buffers and cannot observe the width, so that a stored
// pointer has room to say which buffer it is in.
//
// Needs: no pass before it has asked for the layout of a type that holds a pointer.
bool WidenAddresses(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_ABI_ADDRESS_WIDTH_H_
