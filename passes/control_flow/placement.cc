#include "passes/control_flow/placement.h"

#include <algorithm>

#include "core/ir/query.h"

namespace spvlegal {
namespace {

// Up to this many instructions, the code on a way out of a loop is cheaper inside the loop than behind a flag.
constexpr uint32_t kSmallExit = 64;

bool OnlyExits(const Block* block) {
  const Inst* first = block->first();
  const spv::Op op = (first->op() == spv::OpPhi ? first->next() : first)->op();
  return op == spv::OpReturn || op == spv::OpReturnValue || op == spv::OpUnreachable;
}

}  // namespace

Placement::Placement(const Cfg& cfg, const Convergence& convergence, const OldMerges* old_merges)
    : cfg_(cfg),
      convergence_(convergence),
      count_(static_cast<uint32_t>(cfg.blocks.size())),
      dominators_(cfg.successors, cfg.predecessors),
      loops_(cfg, dominators_, old_merges),
      subtrees_(size()) {
  Measure();
  ChooseParents();
  HoistLoopExits();
  Number();
}

// Over the dominator tree, which is close enough to the final one for the choices that depend on it.
void Placement::Measure() {
  for (uint32_t block = count_; block-- > 0;) {
    Subtree& subtree = subtrees_[block];
    for (const Inst* inst = cfg_.blocks[block]->first(); inst; inst = inst->next()) ++subtree.weight;
    subtree.is_convergent |= convergence_.Matters(cfg_.blocks[block]);
    subtree.is_bare_exit = OnlyExits(cfg_.blocks[block]);
    subtree.has_loop |= loops_.IsHeader(block);
    if (block == 0) break;
    Subtree& parent = subtrees_[dominators_.parent(block)];
    parent.weight += subtree.weight;
    parent.is_convergent |= subtree.is_convergent;
    parent.has_loop |= subtree.has_loop;
  }
}

void Placement::ChooseParents() {
  for (uint32_t block = 1; block < count_; ++block) {
    Subtree& subtree = subtrees_[block];
    const uint32_t dominator = dominators_.parent(block);
    subtree.parent = CodeOf(dominator);
    subtree.is_arm = std::ranges::count_if(cfg_.predecessors[block], [&](uint32_t from) { return from < block; }) == 1;
    if (loops_.IsHeader(block)) subtrees_[Iteration(block)].parent = block;
    const uint32_t loop = loops_.OutermostLeft(dominator, block);
    if (loop == kNoNode) continue;
    const uint32_t given = loops_.GivenMerge(loop);
    const bool is_better_outside =
        given == kNoNode ? subtree.is_convergent || subtree.weight > kSmallExit : given == block;
    if (!subtree.is_arm || subtree.has_loop || is_better_outside) {
      subtree.parent = loop;
      subtree.is_arm = false;
    }
  }
}

// Of the small exits that are still inside a loop, one goes outside if no other way out would have to jump past it.
void Placement::HoistLoopExits() {
  // Dominators come earlier, so a branch leaves a subtree exactly if its target's dominator precedes the root.
  std::vector<uint32_t> earliest(count_, kNoNode);
  for (uint32_t block = count_; block-- > 1;) {
    for (const uint32_t target : cfg_.successors[block]) {
      earliest[block] = std::min(earliest[block], dominators_.parent(target));
    }
    earliest[dominators_.parent(block)] = std::min(earliest[dominators_.parent(block)], earliest[block]);
  }
  const auto goes_on = [&](uint32_t block) { return !IsArm(block) || earliest[block] < block; };
  const auto rank = [&](uint32_t block) { return std::pair(goes_on(block), Weight(block)); };

  std::vector<uint32_t> ways_out(count_);
  std::vector<uint32_t> best(count_, kNoNode);
  for (uint32_t block = 0; block < count_; ++block) {
    for (const uint32_t to : cfg_.successors[block]) {
      const Node target = Target(block, to);
      const uint32_t outermost = loops_.OutermostLeft(block, to);
      if (outermost == kNoNode) continue;
      for (uint32_t loop = loops_.LoopOf(block); loop != loops_.Parent(outermost); loop = loops_.Parent(loop)) {
        ways_out[loop] += goes_on(target) ? 1 : 0;
      }
      if (IsArm(target) && (best[outermost] == kNoNode || rank(target) > rank(best[outermost]))) {
        best[outermost] = target;
      }
    }
  }
  for (uint32_t loop = 0; loop < count_; ++loop) {
    const uint32_t exit = best[loop];
    if (exit == kNoNode || ways_out[loop] != (goes_on(exit) ? 1 : 0)) continue;
    subtrees_[exit].parent = loop;
    subtrees_[exit].is_arm = false;
  }
}

void Placement::Number() {
  std::vector<Node> order;  // Parents first.
  for (uint32_t block = 0; block < count_; ++block) {
    order.push_back(block);
    if (loops_.IsHeader(block)) order.push_back(Iteration(block));
  }
  std::vector<Edge> edges;
  for (size_t i = 1; i < order.size(); ++i) edges.emplace_back(subtrees_[order[i]].parent, order[i]);
  children_ = Graph(size(), edges);
  for (size_t i = order.size(); i-- > 1;) subtrees_[subtrees_[order[i]].parent].size += subtrees_[order[i]].size;

  std::vector<Node> preorder(order.size());
  for (const Node node : order) {
    uint32_t position = subtrees_[node].position;
    preorder[position++] = node;
    for (const Node child : Children(node)) {
      subtrees_[child].position = position;
      position += subtrees_[child].size;
    }
  }
  edges.clear();
  for (const Node node : preorder) {
    if (IsLoop(node)) continue;
    const uint32_t block = BlockOf(node);
    for (const uint32_t to : cfg_.successors[block]) edges.emplace_back(Target(block, to), subtrees_[node].position);
  }
  sources_ = Graph(size(), edges);
}

uint32_t Placement::CountBranches(Node subtree, Node target) const {
  if (target == kNoNode) return 0;
  const uint32_t first = subtrees_[subtree].position;
  const std::span<const uint32_t> sources = sources_[target];
  return static_cast<uint32_t>(std::ranges::lower_bound(sources, first + subtrees_[subtree].size) -
                               std::ranges::lower_bound(sources, first));
}

Node Placement::OnlyOtherSource(Node parent, Node target) const {
  const std::span<const uint32_t> sources = sources_[target];
  if (sources.size() < 2 || sources[0] != subtrees_[parent].position) return kNoNode;
  const auto position_of = [&](Node node) { return subtrees_[node].position; };
  const Node child = *(std::ranges::upper_bound(Children(parent), sources[1], {}, position_of) - 1);
  return CountBranches(child, target) + 1 == sources.size() ? child : kNoNode;
}

Node Placement::ContinueBlock(Node loop, Node after_loop) const {
  if (sources_[Iteration(loop)].size() != 1) return kNoNode;
  const uint32_t latch = std::ranges::max(cfg_.predecessors[loop]);
  const bool only_repeats_or_breaks = std::ranges::all_of(
      cfg_.successors[latch], [&](uint32_t to) { return to == loop || Target(latch, to) == after_loop; });
  const bool fits = latch != loop && loops_.LoopOf(latch) == loop && !IsArm(latch) && only_repeats_or_breaks &&
                    cfg_.blocks[latch]->terminator()->op() != spv::OpSwitch &&
                    !convergence_.Matters(cfg_.blocks[latch]);
  return fits ? latch : kNoNode;
}

}  // namespace spvlegal
