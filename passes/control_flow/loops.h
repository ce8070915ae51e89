#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_LOOPS_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_LOOPS_H_

#include <cstdint>
#include <vector>

#include "core/analysis/cfg.h"
#include "passes/control_flow/reducible.h"

namespace spvlegal {

// The loops of a reducible graph, named by their headers. Where the producer gave a loop a plausible merge block, the
// paths that lead there belong to the loop, since invocations are not to reconverge on them.
class Loops {
 public:
  // `old_merges` may be null.
  Loops(const Cfg& cfg, const DominatorTree& dominators, const OldMerges* old_merges);

  bool IsHeader(uint32_t node) const { return nodes_[node].loop == node; }
  // The innermost loop that holds a node, or kNoNode.
  uint32_t LoopOf(uint32_t node) const { return nodes_[node].loop; }
  // The outermost loop that holds `from` but not `to`, or kNoNode.
  uint32_t OutermostLeft(uint32_t from, uint32_t to) const;
  uint32_t Parent(uint32_t loop) const { return nodes_[loop].parent; }
  // The merge block that the producer chose, or kNoNode.
  uint32_t GivenMerge(uint32_t loop) const { return nodes_[loop].given_merge; }

 private:
  struct Node {
    uint32_t loop = kNoNode;
    uint32_t parent = kNoNode;
    uint32_t given_merge = kNoNode;
    uint32_t depth = 0;
    uint32_t outermost = kNoNode;  // A union-find link to a loop that holds the node.
  };

  void Find(const Cfg& cfg, const DominatorTree& dominators, const OldMerges* old_merges);
  void Collect(const Cfg& cfg, uint32_t header, std::vector<uint32_t>& work);
  uint32_t Outermost(uint32_t node);
  uint32_t DepthOf(uint32_t loop) const { return loop == kNoNode ? 0 : nodes_[loop].depth; }

  std::vector<Node> nodes_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_LOOPS_H_
