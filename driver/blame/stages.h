#ifndef SPVLEGAL_DRIVER_BLAME_STAGES_H_
#define SPVLEGAL_DRIVER_BLAME_STAGES_H_

#include "core/ir/module.h"

namespace spvlegal::blame {

// spirv-val rejects a whole function for an instruction that the stage of its entry point does not have. Returns such
// an instruction in `function`, or in any function if that is null.
const Inst* FindInWrongStage(const Module& module, const Inst* function = nullptr);

}  // namespace spvlegal::blame

#endif  // SPVLEGAL_DRIVER_BLAME_STAGES_H_
