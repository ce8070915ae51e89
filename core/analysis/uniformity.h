#ifndef SPVLEGAL_CORE_ANALYSIS_UNIFORMITY_H_
#define SPVLEGAL_CORE_ANALYSIS_UNIFORMITY_H_

#include <unordered_map>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/control_flow.h"
#include "core/analysis/uses.h"

namespace spvlegal {

// Which values may differ between the invocations of a workgroup or a draw that compute them together, and which blocks
// only some of them may reach. Errs on that side. A snapshot, of a module whose pointers are legal.
class Uniformity {
 public:
  Uniformity(const Module& module, const CallGraph& calls, const Uses& uses, ControlFlowCache& flows);

  bool Varies(const Inst* value) const { return varies_.Get(value); }
  bool IsDivergent(const Block* block) const { return is_divergent_.Get(block); }

 private:
  void Vary(const Inst* value);
  void Diverge(const Block* block);
  void VisitUser(const Inst* value, const Inst* user);
  void VisitBlock(const Block* block);
  void SpreadFromBranch(const Block* block, bool varies);
  void VaryPhis(const Block* block);

  ControlFlowCache& flows_;
  InstMap<const ControlFlow*> flow_of_;
  InstMap<bool> varies_;  // Of a variable: its contents. Of a function: its result.
  InstMap<bool> is_divergent_;
  std::vector<const Inst*> values_;
  std::vector<const Block*> blocks_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_UNIFORMITY_H_
