#ifndef SPVLEGAL_PASSES_LAYOUT_ADDRESS_CONSTANTS_H_
#define SPVLEGAL_PASSES_LAYOUT_ADDRESS_CONSTANTS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: no dead code.
// Establishes: no constant and no initializer holds an address. Such constants are computed where they are used, and
// such variables are filled by stores when the entry point or the function starts. These stores are marked
// kInitializes. The same goes for the float operations and bitcasts of a kernel's specialization constants, which a
// shader's cannot have.
bool ExpandAddressConstants(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LAYOUT_ADDRESS_CONSTANTS_H_
