#include "core/analysis/cfg.h"

#include <algorithm>

namespace spvlegal {
namespace {

// All blocks in the function's order, and their branches by position. The nodes of a large function are not in the
// cache, and a search would wait for each in turn; so they are read once, in order, and the search runs on this copy.
class Listing {
 public:
  explicit Listing(const Function& function) {
    std::vector<Inst*> labels;
    for (Block* block : function.blocks()) {
      block->set_number(static_cast<uint32_t>(blocks_.size()));
      blocks_.push_back(block);
      if (const Inst* exit = block->terminator()) AddLabels(exit, labels);
      starts_.push_back(static_cast<uint32_t>(labels.size()));
    }
    targets_.reserve(labels.size());
    for (const Inst* label : labels) targets_.push_back(static_cast<const Block*>(label)->number());
  }

  std::span<Block* const> blocks() const { return blocks_; }
  std::span<const uint32_t> Targets(uint32_t block) const {
    return std::span(targets_).subspan(starts_[block], starts_[block + 1] - starts_[block]);
  }

 private:
  static void AddLabels(const Inst* exit, std::vector<Inst*>& labels) {
    const spv::Op op = exit->op();
    if (op != spv::OpBranch && op != spv::OpBranchConditional && op != spv::OpSwitch) return;
    for (const Operand& operand : exit->operands().subspan(op == spv::OpBranch ? 0 : 1)) {
      if (operand.is_id()) labels.push_back(AsBlock(operand.id()));
    }
  }

  std::vector<Block*> blocks_;
  std::vector<uint32_t> starts_ = {0};
  std::vector<uint32_t> targets_;
};

// Later successors are searched first, so that the order follows the source: `then` before `else`.
std::vector<uint32_t> ReversePostOrder(const Listing& listing) {
  std::vector<uint32_t> order;
  order.reserve(listing.blocks().size());
  std::vector<uint8_t> seen(listing.blocks().size());
  std::vector<std::pair<uint32_t, uint32_t>> stack = {{0, listing.Targets(0).size()}};
  seen[0] = 1;
  while (!stack.empty()) {
    auto& [block, left] = stack.back();
    if (left == 0) {
      order.push_back(block);
      stack.pop_back();
    } else if (const uint32_t next = listing.Targets(block)[--left]; std::exchange(seen.at(next), 1) == 0) {
      stack.emplace_back(next, listing.Targets(next).size());
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

Cfg::Cfg(const Function& function) {
  const Listing listing(function);
  const std::vector<uint32_t> order = ReversePostOrder(listing);
  const auto count = static_cast<uint32_t>(order.size());
  std::vector<uint32_t> numbers(listing.blocks().size(), kNoNode);
  for (uint32_t i = 0; i < count; ++i) numbers[order[i]] = i;
  for (uint32_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != i) listing.blocks()[i]->set_number(numbers[i]);
  }

  std::vector<Edge> edges;
  edges.reserve(2 * size_t{count});
  std::vector<uint32_t> last_source(count, kNoNode);
  blocks.reserve(count);
  for (uint32_t i = 0; i < count; ++i) {
    blocks.push_back(listing.blocks()[order[i]]);
    for (const uint32_t target : listing.Targets(order[i])) {
      if (std::exchange(last_source[numbers[target]], i) != i) edges.emplace_back(i, numbers[target]);
    }
  }
  successors = Graph(count, edges);
  predecessors = successors.Reversed();
}

}  // namespace spvlegal
