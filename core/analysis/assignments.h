#ifndef SPVLEGAL_CORE_ANALYSIS_ASSIGNMENTS_H_
#define SPVLEGAL_CORE_ANALYSIS_ASSIGNMENTS_H_

#include <cstdint>
#include <vector>

#include "core/analysis/control_flow.h"
#include "core/ir/module.h"

namespace spvlegal {

// A slot of core/ir/debug_info.h holds `value` from an instruction on.
struct Assignment {
  const Inst* from;
  uint32_t slot;
  Inst* value;
};

// Enters the assignments into the maps of all code that they reach. Where different ones meet, the slot is unknown
// until the next. Of those at one instruction the last counts.
void NoteAssignments(Module& module, const ControlFlow& flow, std::vector<Assignment> assignments);

// Whether a function that was not verified has a body, and a graph can be made of it.
bool BranchesStayInside(const Function& function);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_ASSIGNMENTS_H_
