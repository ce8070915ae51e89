#ifndef SPVLEGAL_PASSES_INTERFACE_STAGE_TABLES_H_
#define SPVLEGAL_PASSES_INTERFACE_STAGE_TABLES_H_

#include "core/ir/inst.h"

namespace spvlegal {

// By the variable's built-in or storage class. It errs towards yes, since spirv-val has the last word.
bool StageCanHave(spv::ExecutionModel model, const Inst* variable);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTERFACE_STAGE_TABLES_H_
