#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_ARGUMENT_ORIGINS_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_ARGUMENT_ORIGINS_H_

#include <string>

#include "core/pass/pass_context.h"

namespace spvlegal {

// For a message: the kernel arguments that a value is read or computed from, as "argument 0 (`list`) of `sum`". Empty
// if a short search finds none.
std::string ArgumentsBehind(PassContext& context, const Inst* value);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_ARGUMENT_ORIGINS_H_
