#ifndef SPVLEGAL_PASSES_CALLS_CALL_TARGETS_H_
#define SPVLEGAL_PASSES_CALLS_CALL_TARGETS_H_

#include <vector>

#include "core/ir/views.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

inline bool IsFunctionAddress(const Inst* inst) { return inst->op() == spv::OpConstantFunctionPointerINTEL; }
inline Function* AddressedFunction(const Inst* address) { return AsFunction(SourceOf(address)); }
inline Inst* CalledPointer(const Inst* call) { return call->arg(CallOp::kCallee); }

struct IndirectCall {
  Inst* call = nullptr;
  std::vector<Function*> targets;
};

// The calls through pointers, in the module's order, less those whose targets cannot be known. Where a pointer can be
// traced to constants, they are the targets. Else those are all functions of a fitting signature whose address is
// taken by an entry point that reaches the call, or failing that by any.
std::vector<IndirectCall> FindCallTargets(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CALLS_CALL_TARGETS_H_
