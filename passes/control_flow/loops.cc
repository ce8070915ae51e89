#include "passes/control_flow/loops.h"

#include <algorithm>
#include <utility>

#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {

Loops::Loops(const Cfg& cfg, const DominatorTree& dominators, const OldMerges* old_merges) {
  Find(cfg, dominators, old_merges);
  const auto is_too_deep = [](const Node& node) { return node.depth > 2 * kMaxLoopNesting; };
  if (std::ranges::any_of(nodes_, is_too_deep)) Find(cfg, dominators, nullptr);
}

void Loops::Find(const Cfg& cfg, const DominatorTree& dominators, const OldMerges* old_merges) {
  nodes_.assign(cfg.blocks.size(), {});
  std::vector<uint32_t> work;
  for (auto header = static_cast<uint32_t>(nodes_.size()); header-- > 0;) {
    for (const uint32_t source : cfg.predecessors[header]) {
      if (source >= header) work.push_back(source);
    }
    if (work.empty()) continue;
    nodes_[header].loop = header;
    Collect(cfg, header, work);

    const Inst* old = old_merges ? old_merges->Get(cfg.blocks[header]) : nullptr;
    const uint32_t merge = Is(old, spv::OpLoopMerge) ? MergeOp(old).merge_block()->number() : kNoNode;
    if (merge == kNoNode || merge == header || !dominators.Dominates(header, merge) || Outermost(merge) != merge) {
      continue;
    }
    nodes_[header].given_merge = merge;
    for (const uint32_t source : cfg.predecessors[merge]) {
      if (source < merge) work.push_back(source);
    }
    Collect(cfg, header, work);
  }
  for (uint32_t node = 0; node < nodes_.size(); ++node) {
    if (IsHeader(node)) nodes_[node].depth = DepthOf(nodes_[node].parent) + 1;
  }
}

// Adds all that lies between the header and the nodes in `work`.
void Loops::Collect(const Cfg& cfg, uint32_t header, std::vector<uint32_t>& work) {
  while (!work.empty()) {
    const uint32_t node = Outermost(work.back());
    work.pop_back();
    if (node == header) continue;
    (IsHeader(node) ? nodes_[node].parent : nodes_[node].loop) = header;
    nodes_[node].outermost = header;
    work.insert(work.end(), cfg.predecessors[node].begin(), cfg.predecessors[node].end());
  }
}

uint32_t Loops::Outermost(uint32_t node) {
  uint32_t top = node;
  while (nodes_[top].outermost != kNoNode) top = nodes_[top].outermost;
  while (node != top) node = std::exchange(nodes_[node].outermost, top);
  return top;
}

uint32_t Loops::OutermostLeft(uint32_t from, uint32_t to) const {
  uint32_t left = kNoNode;
  for (uint32_t source = LoopOf(from), target = LoopOf(to); source != target;) {
    if (DepthOf(source) >= DepthOf(target)) {
      left = std::exchange(source, Parent(source));
    } else {
      target = Parent(target);
    }
  }
  return left;
}

}  // namespace spvlegal
