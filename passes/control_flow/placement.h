#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_PLACEMENT_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_PLACEMENT_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/cfg.h"
#include "passes/control_flow/convergence.h"
#include "passes/control_flow/loops.h"

namespace spvlegal {

// The blocks of a function of n blocks are the nodes 0 to n - 1. A loop header h has the further node n + h.
//
// In the tree, and as the target of a branch, h stands for the whole loop and n + h for one iteration: its children
// are those of the header block, and a branch to it is a back edge.
using Node = uint32_t;

// Where each block of a reducible graph goes: the dominator tree, with the code after a loop moved up to that loop.
// A child is an arm, which stands inside its parent's branch, or a follower, which stands after its parent and is
// jumped to. A block with several predecessors follows its dominator, and so is where invocations reconverge.
class Placement {
 public:
  Placement(const Cfg& cfg, const Convergence& convergence, const OldMerges* old_merges);

  const Cfg& cfg() const { return cfg_; }
  uint32_t size() const { return 2 * count_; }
  uint32_t BlockOf(Node node) const { return node < count_ ? node : node - count_; }
  bool IsLoop(Node node) const { return node < count_ && loops_.IsHeader(node); }
  Node Iteration(Node loop) const { return count_ + loop; }
  // The node that holds a block's code.
  Node CodeOf(uint32_t block) const { return loops_.IsHeader(block) ? Iteration(block) : block; }
  Node Target(uint32_t from_block, uint32_t to_block) const {
    return to_block <= from_block ? Iteration(to_block) : to_block;
  }

  // In reverse post-order.
  std::span<const Node> Children(Node node) const { return children_[node]; }
  bool IsArm(Node node) const { return subtrees_[node].is_arm; }
  // The instructions in a subtree.
  uint32_t Weight(Node node) const { return subtrees_[node].weight; }
  bool IsConvergent(Node node) const { return subtrees_[node].is_convergent; }
  // How many blocks in a subtree branch to `target`.
  uint32_t CountBranches(Node subtree, Node target) const;
  // The child of `parent` that holds every branch to `target` but the parent's own, or kNoNode.
  Node OnlyOtherSource(Node parent, Node target) const;
  // The block that can be the loop's continue construct, or kNoNode.
  Node ContinueBlock(Node loop, Node after_loop) const;
  // A block that does nothing but leave the function, so that a branch to it can leave at once.
  bool IsBareExit(Node node) const { return subtrees_[node].is_bare_exit; }

 private:
  struct Subtree {
    Node parent = kNoNode;
    bool is_arm = false;
    bool is_convergent = false;
    bool has_loop = false;
    bool is_bare_exit = false;
    uint32_t weight = 0;
    uint32_t size = 1;
    uint32_t position = 0;  // In preorder.
  };

  void Measure();
  void ChooseParents();
  void HoistLoopExits();
  void Number();

  const Cfg& cfg_;
  const Convergence& convergence_;
  uint32_t count_;
  DominatorTree dominators_;
  Loops loops_;
  std::vector<Subtree> subtrees_;
  Graph children_;
  Graph sources_;  // By target: the positions of the nodes that branch to it, ascending.
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_PLACEMENT_H_
