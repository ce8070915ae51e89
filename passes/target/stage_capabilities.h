#ifndef SPVLEGAL_PASSES_TARGET_STAGE_CAPABILITIES_H_
#define SPVLEGAL_PASSES_TARGET_STAGE_CAPABILITIES_H_

#include "core/pass/pass_context.h"
#include "passes/target/requirements.h"

namespace spvlegal {

// Asks for what the entry point's built-ins need beyond what the grammar says: capabilities that depend on the stage,
// and those of members that gl_PerVertex has whether they are used or not.
void NeedStageCapabilities(PassContext& context, const EntryPoint& entry, Requirements& requirements);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_STAGE_CAPABILITIES_H_
