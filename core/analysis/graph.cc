#include "core/analysis/graph.h"

#include <algorithm>
#include <numeric>

namespace spvlegal {
namespace {

// Depth first from `root`, without recursion.
template <typename Enter, typename Leave>
void Search(const Graph& graph, uint32_t root, Enter enter, Leave leave) {
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<uint32_t, uint32_t>> stack = {{root, 0}};
  seen[root] = true;
  enter(root, kNoNode);
  while (!stack.empty()) {
    const auto [node, done] = stack.back();
    if (done == graph[node].size()) {
      leave(node);
      stack.pop_back();
      continue;
    }
    ++stack.back().second;
    const uint32_t next = graph[node][done];
    if (seen[next]) continue;
    seen[next] = true;
    enter(next, node);
    stack.emplace_back(next, 0);
  }
}

// Lengauer and Tarjan's algorithm with path compression, on preorder numbers.
class DominatorFinder {
 public:
  DominatorFinder(const Graph& successors, uint32_t root) : numbers_(successors.size(), kNoNode) {
    const auto enter = [&](uint32_t node, uint32_t from) {
      numbers_[node] = static_cast<uint32_t>(nodes_.size());
      nodes_.push_back({node, from == kNoNode ? 0 : numbers_[from], numbers_[node], numbers_[node]});
    };
    Search(successors, root, enter, [](uint32_t) {});
  }

  std::vector<uint32_t> Parents(const Graph& predecessors) {
    for (auto number = static_cast<uint32_t>(nodes_.size() - 1); number > 0; --number) {
      Node& node = nodes_[number];
      for (const uint32_t from : predecessors[node.original]) {
        if (numbers_[from] != kNoNode) node.semi = std::min(node.semi, nodes_[Evaluate(numbers_[from])].semi);
      }
      node.next_in_bucket = std::exchange(nodes_[node.semi].bucket, number);
      node.ancestor = node.parent;
      for (uint32_t each = std::exchange(nodes_[node.parent].bucket, kNoNode); each != kNoNode;
           each = nodes_[each].next_in_bucket) {
        const uint32_t best = Evaluate(each);
        nodes_[each].dominator = nodes_[best].semi < nodes_[each].semi ? best : node.parent;
      }
    }
    std::vector<uint32_t> parents(numbers_.size(), kNoNode);
    for (Node& node : std::span(nodes_).subspan(1)) {
      if (node.dominator != node.semi) node.dominator = nodes_[node.dominator].dominator;
      parents[node.original] = nodes_[node.dominator].original;
    }
    return parents;
  }

 private:
  struct Node {
    uint32_t original;
    uint32_t parent;
    uint32_t semi;
    uint32_t best;
    uint32_t ancestor = kNoNode;
    uint32_t dominator = 0;
    uint32_t bucket = kNoNode;
    uint32_t next_in_bucket = kNoNode;
  };

  // The node with the least semidominator on the linked path above `number`.
  uint32_t Evaluate(uint32_t number) {
    if (nodes_[number].ancestor == kNoNode) return number;
    for (uint32_t each = number; nodes_[nodes_[each].ancestor].ancestor != kNoNode; each = nodes_[each].ancestor) {
      path_.push_back(each);
    }
    for (; !path_.empty(); path_.pop_back()) {
      Node& node = nodes_[path_.back()];
      const Node& above = nodes_[node.ancestor];
      if (nodes_[above.best].semi < nodes_[node.best].semi) node.best = above.best;
      node.ancestor = above.ancestor;
    }
    return nodes_[number].best;
  }

  std::vector<uint32_t> numbers_;
  std::vector<Node> nodes_;
  std::vector<uint32_t> path_;
};

}  // namespace

Graph::Graph(uint32_t node_count, std::span<const Edge> edges) : starts_(node_count + 2), targets_(edges.size()) {
  for (const Edge& edge : edges) ++starts_[edge.first + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (const Edge& edge : edges) targets_[starts_[edge.first + 1]++] = edge.second;
  starts_.pop_back();
}

Graph Graph::Reversed() const {
  std::vector<Edge> edges;
  edges.reserve(targets_.size());
  for (uint32_t node = 0; node < size(); ++node) {
    for (const uint32_t target : (*this)[node]) edges.emplace_back(target, node);
  }
  return {size(), edges};
}

std::vector<uint32_t> Graph::ReversePostOrder(uint32_t root) const {
  std::vector<uint32_t> order;
  order.reserve(size());
  Search(*this, root, [](uint32_t, uint32_t) {}, [&](uint32_t node) { order.push_back(node); });
  std::ranges::reverse(order);
  return order;
}

DominatorTree::DominatorTree(const Graph& successors, const Graph& predecessors, uint32_t root)
    : parents_(DominatorFinder(successors, root).Parents(predecessors)),
      positions_(successors.size(), kNoNode / 2),
      subtree_sizes_(successors.size()) {
  std::vector<Edge> edges;
  for (uint32_t node = 0; node < parents_.size(); ++node) {
    if (parents_[node] != kNoNode) edges.emplace_back(parents_[node], node);
  }
  children_ = Graph(successors.size(), edges);
  const auto enter = [&](uint32_t node, uint32_t) {
    positions_[node] = static_cast<uint32_t>(preorder_.size());
    preorder_.push_back(node);
  };
  Search(children_, root, enter,
         [&](uint32_t node) { subtree_sizes_[node] = static_cast<uint32_t>(preorder_.size()) - positions_[node]; });
}

std::vector<uint32_t> ImmediatePostDominators(const Graph& successors) {
  const uint32_t end = successors.size();
  std::vector<Edge> edges;
  for (uint32_t node = 0; node < end; ++node) {
    if (successors[node].empty()) edges.emplace_back(end, node);
    for (const uint32_t next : successors[node]) edges.emplace_back(next, node);
  }
  const Graph backward(end + 1, edges);
  const DominatorTree tree(backward, backward.Reversed(), end);
  std::vector<uint32_t> parents(end);
  for (uint32_t node = 0; node < end; ++node) parents[node] = tree.parent(node) == end ? kNoNode : tree.parent(node);
  return parents;
}

}  // namespace spvlegal
