#ifndef SPVLEGAL_PASSES_LINK_FIT_USES_H_
#define SPVLEGAL_PASSES_LINK_FIT_USES_H_

#include <span>
#include <utility>

#include "core/pass/pass_context.h"
#include "passes/link/type_matcher.h"

namespace spvlegal {

// Gives the accesses to each imported variable the types of its definition. Before the first of a pair is replaced.
void FitAccesses(PassContext& context, TypeMatcher& matcher, std::span<const std::pair<Inst*, Inst*>> resolved);

// Gives each call the types of its callee. After the imports are replaced.
void FitCalls(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LINK_FIT_USES_H_
