#ifndef SPVLEGAL_PASSES_SIMPLIFY_INLINING_H_
#define SPVLEGAL_PASSES_SIMPLIFY_INLINING_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Calls are kept, except where a value has no legal form until it meets its use.

// The instructions that such inlining may copy.
uint64_t InliningBudget(const Module& module);

// Whether it is an image instruction whose offset or component has to be a constant, and is none.
bool HasOpenOperand(const Inst* inst);

// An address in an array of buffers, and an acceleration structure that was made from an integer, do not fit in a
// 4-byte pointer. If the module may store one, inlines the calls that take pointers, so that locals can become values.
//
// Needs: no recursion, no ByVal, local variables promoted.
// Breaks: flat references, and the absence of dead code.
bool InlineForWideReferences(PassContext& context);

// The size of a copy is evidence of the extent of what it copies. rust-gpu leaves it a parameter of small functions of
// `core`, so these are inlined.
//
// Needs: no recursion.
// Breaks: the absence of dead code.
bool MakeCopySizesConstant(PassContext& context);

// Makes the component and the offsets of image instructions constants, if they come from constant arguments.
//
// Needs: no recursion, no ByVal, local variables promoted.
bool MakeOperandsConstant(PassContext& context);

// A component that is only known at run time selects among four gathers.
bool SelectGatherComponents(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_INLINING_H_
