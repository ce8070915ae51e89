#ifndef SPVLEGAL_PASSES_TARGET_STAGE_LIMITS_H_
#define SPVLEGAL_PASSES_TARGET_STAGE_LIMITS_H_

#include <span>

#include "core/pass/pass_context.h"

namespace spvlegal {

// Whether only some stages can run the instruction.
bool IsStageLimited(const Inst* inst);

// Reports each of these instructions that an entry point of the wrong stage reaches, or one with too few outputs.
void CheckStageLimits(PassContext& context, std::span<const Inst* const> limited);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_STAGE_LIMITS_H_
