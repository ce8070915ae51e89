#ifndef SPVLEGAL_CORE_ANALYSIS_CONTROL_FLOW_H_
#define SPVLEGAL_CORE_ANALYSIS_CONTROL_FLOW_H_

#include <optional>
#include <unordered_map>
#include <vector>

#include "core/analysis/cfg.h"
#include "core/analysis/graph.h"

namespace spvlegal {

// A function's graph, and what follows from it. Each of those is worked out when it is first asked for.
class ControlFlow {
 public:
  explicit ControlFlow(const Function& function) : cfg_(function) {}

  const Cfg& cfg() const { return cfg_; }
  const DominatorTree& dominators() const;
  // By block: its immediate post-dominator, or kNoNode.
  const std::vector<uint32_t>& post_dominators() const;

 private:
  Cfg cfg_;
  mutable std::optional<DominatorTree> dominators_;
  mutable std::optional<std::vector<uint32_t>> post_dominators_;
};

// A snapshot of each function that it was asked about.
class ControlFlowCache {
 public:
  // Also gives the blocks the numbers of that graph again, so hold on to the result in a loop.
  const ControlFlow& Of(const Function& function);

 private:
  std::unordered_map<const Function*, ControlFlow> flows_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_CONTROL_FLOW_H_
