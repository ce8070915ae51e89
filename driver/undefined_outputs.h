#ifndef SPVLEGAL_DRIVER_UNDEFINED_OUTPUTS_H_
#define SPVLEGAL_DRIVER_UNDEFINED_OUTPUTS_H_

#include "core/ir/module.h"

namespace spvlegal {

// Erases the stores to outputs of what is empty, or comes from a local that nothing ever sets. A front end copies each
// `out` parameter to its output, set or not. The module may be ill-typed. Returns whether there was such a store.
bool EraseUndefinedOutputs(Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_DRIVER_UNDEFINED_OUTPUTS_H_
