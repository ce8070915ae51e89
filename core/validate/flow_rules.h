// SPIR-V's rules that are about a function's graph as a whole, each in near-linear time.
#ifndef SPVLEGAL_CORE_VALIDATE_FLOW_RULES_H_
#define SPVLEGAL_CORE_VALIDATE_FLOW_RULES_H_

#include "core/validate/outline.h"

namespace spvlegal {

// True only if definitions dominate their uses, blocks follow their dominators, and control flow is structured and
// nests no deeper than the limit. A few odd functions that are valid fail too, such as one with a loop in dead code.
bool ObeysFlowRules(const Outline& outline);

// True only if a branch or a loop lacks its merge instruction, so that the function is invalid in a shader.
bool LacksMerges(const Outline& outline);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_VALIDATE_FLOW_RULES_H_
