#ifndef SPVLEGAL_PASSES_SIMPLIFY_FLOW_INLINE_CALLS_H_
#define SPVLEGAL_PASSES_SIMPLIFY_FLOW_INLINE_CALLS_H_

#include <cstdint>
#include <functional>
#include <vector>

#include "core/options.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// Inlines each call that `choose` wants, callers first, so that a chain of calls is copied once. Stops when `budget`
// instructions were copied. Returns the functions that grew.
std::vector<Function*> InlineFromTheTop(PassContext& context, uint64_t budget,
                                        const std::function<bool(const Inst* call)>& choose);

// Inlines what is called once, and what is small or asks for it while the module's growth stays bounded.
//
// Needs: structured functions, no dead ones.
void InlineByCost(PassContext& context, Goal goal);

// An argument that is one constant in all calls replaces its parameter, which is left for dead-code.
bool PassConstants(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_FLOW_INLINE_CALLS_H_
