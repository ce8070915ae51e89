// Directed graphs on dense node numbers, and their dominators.
#ifndef SPVLEGAL_CORE_ANALYSIS_GRAPH_H_
#define SPVLEGAL_CORE_ANALYSIS_GRAPH_H_

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace spvlegal {

inline constexpr uint32_t kNoNode = 0xFFFFFFFF;

using Edge = std::pair<uint32_t, uint32_t>;

class Graph {
 public:
  Graph() = default;
  // A node's successors keep the order of `edges`.
  Graph(uint32_t node_count, std::span<const Edge> edges);
  // The successors of node `i` are `targets` from `starts[i]` up to `starts[i + 1]`.
  Graph(std::vector<uint32_t> starts, std::vector<uint32_t> targets)
      : starts_(std::move(starts)), targets_(std::move(targets)) {}

  uint32_t size() const { return static_cast<uint32_t>(starts_.size() - 1); }
  std::span<const uint32_t> operator[](uint32_t node) const {
    return std::span(targets_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
  }
  Graph Reversed() const;
  // Of the nodes that `root` reaches.
  std::vector<uint32_t> ReversePostOrder(uint32_t root) const;

 private:
  std::vector<uint32_t> starts_ = {0};
  std::vector<uint32_t> targets_;
};

class DominatorTree {
 public:
  DominatorTree(const Graph& successors, const Graph& predecessors, uint32_t root = 0);

  // kNoNode for the root and for nodes that it does not reach.
  uint32_t parent(uint32_t node) const { return parents_[node]; }
  std::span<const uint32_t> children(uint32_t node) const { return children_[node]; }
  // In O(1). A node dominates itself; an unreachable one neither dominates nor is dominated.
  bool Dominates(uint32_t a, uint32_t b) const { return positions_[b] - positions_[a] < subtree_sizes_[a]; }
  // The reachable nodes, each directly before its subtree.
  std::span<const uint32_t> preorder() const { return preorder_; }

 private:
  std::vector<uint32_t> parents_;
  Graph children_;
  std::vector<uint32_t> preorder_;
  std::vector<uint32_t> positions_;
  std::vector<uint32_t> subtree_sizes_;
};

// By node: the first other one on all its ways to a node without successors, or kNoNode.
std::vector<uint32_t> ImmediatePostDominators(const Graph& successors);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_GRAPH_H_
