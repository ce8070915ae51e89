// What single instructions do to an address.
#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_ADDRESS_FLOW_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_ADDRESS_FLOW_H_

#include "core/ir/inst.h"
#include "passes/pointers/analysis/fact.h"

namespace spvlegal {

// Instructions that hand an address on with its bits unchanged.
bool OnlyMoves(spv::Op op);
// Null, or what languages give an empty slice: an address in the first page, or one that is all filler bytes.
bool IsPlaceholder(const Inst* conversion);
// Whether integer arithmetic on an address gives another, if at most its first operand, or either of a sum, is one.
bool KeepsAddress(const Inst* inst);

// Whether a step may change the upper bits of an address, as one that puts a tag there does.
bool MayLeaveItsObject(const Inst* chain);

// After arithmetic only the roots are left.
Fact Blurred(Fact fact);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_ADDRESS_FLOW_H_
