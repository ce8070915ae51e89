#ifndef SPVLEGAL_PASSES_SIMPLIFY_PROMOTE_LOCALS_H_
#define SPVLEGAL_PASSES_SIMPLIFY_PROMOTE_LOCALS_H_

#include <functional>
#include <span>

#include "core/pass/pass_context.h"

namespace spvlegal {

// Turns local variables into values, if every access is at a constant byte offset, whatever casts lead there.
// In a shader that is already linked this touches only the variables that hold pointers or handles.
//
// Needs: no dead code, no copies, no aggregate values that hold pointers. May leave unused phis.
bool PromoteLocals(PassContext& context);

using TypeTest = std::function<bool(const Inst*)>;

// The same for the variables of chosen types in chosen functions.
bool PromoteLocalsOf(PassContext& context, std::span<Function* const> functions, const TypeTest& is_wanted);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_PROMOTE_LOCALS_H_
