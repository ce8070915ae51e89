#ifndef SPVLEGAL_PASSES_REFERENCES_ACCELERATION_STRUCTURES_H_
#define SPVLEGAL_PASSES_REFERENCES_ACCELERATION_STRUCTURES_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Where acceleration structures that were made from addresses are passed, returned, merged or stored, lets the address
// travel instead, and converts it at each use. Does nothing if descriptors of them travel too.
//
// Needs: FlattenReferences, PromoteLocals.
bool PassAccelerationAddresses(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_REFERENCES_ACCELERATION_STRUCTURES_H_
