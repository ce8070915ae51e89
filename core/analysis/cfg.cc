#include "core/analysis/cfg.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// Numbers all blocks in the function's order, and gives their branches, last first: a search then finds `else` before
// `then`, and its reverse follows the source. The nodes of a large function are not in the cache, and a search would
// wait for each in turn; so they are read once, in order, and the search runs on this copy.
Graph ListBranches(const Function& function, std::vector<Block*>& blocks) {
  std::vector<uint32_t> starts = {0};
  std::vector<Inst*> labels;
  for (Block* block : function.blocks()) {
    block->set_number(static_cast<uint32_t>(blocks.size()));
    blocks.push_back(block);
    const Inst* exit = block->terminator();
    // Unlike Block::ForEachSuccessor, this does not look at the targets, which are not in the cache yet.
    if (Is(exit, spv::OpBranch) || Is(exit, spv::OpBranchConditional) || Is(exit, spv::OpSwitch)) {
      for (const Operand& operand : exit->operands().subspan(exit->op() == spv::OpBranch ? 0 : 1)) {
        if (operand.is_id()) labels.push_back(operand.id());
      }
    }
    std::reverse(labels.begin() + starts.back(), labels.end());
    starts.push_back(static_cast<uint32_t>(labels.size()));
  }
  std::vector<uint32_t> targets;
  targets.reserve(labels.size());
  for (Inst* label : labels) {
    targets.push_back(AsBlock(label)->number());
    if (targets.back() >= blocks.size()) InternalError("a branch leaves its function");
  }
  return {std::move(starts), std::move(targets)};
}

}  // namespace

Cfg::Cfg(const Function& function) {
  std::vector<Block*> listed;
  const Graph branches = ListBranches(function, listed);
  const std::vector<uint32_t> order = branches.ReversePostOrder(0);
  const auto count = static_cast<uint32_t>(order.size());
  std::vector<uint32_t> numbers(listed.size(), kNoNode);
  for (uint32_t i = 0; i < count; ++i) numbers[order[i]] = i;
  for (uint32_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != i) listed[i]->set_number(numbers[i]);
  }

  std::vector<Edge> edges;
  edges.reserve(2 * size_t{count});
  std::vector<uint32_t> last_source(count, kNoNode);
  blocks.reserve(count);
  for (uint32_t i = 0; i < count; ++i) {
    blocks.push_back(listed[order[i]]);
    for (const uint32_t target : std::views::reverse(branches[order[i]])) {
      if (std::exchange(last_source[numbers[target]], i) != i) edges.emplace_back(i, numbers[target]);
    }
  }
  successors = Graph(count, edges);
  predecessors = successors.Reversed();
}

}  // namespace spvlegal
