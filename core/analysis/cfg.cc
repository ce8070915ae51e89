#include "core/analysis/cfg.h"

#include <algorithm>

namespace spvlegal {

Cfg::Cfg(const Function& function) {
  for (Block* block : function.blocks()) block->set_number(kNoNode);

  // Later successors are searched first, so that the order follows the source: `then` before `else`.
  std::vector<std::pair<Block*, uint32_t>> stack = {{function.entry(), function.entry()->terminator()->size()}};
  function.entry()->set_number(0);
  while (!stack.empty()) {
    auto& [block, left] = stack.back();
    if (left == 0) {
      blocks.push_back(block);
      stack.pop_back();
      continue;
    }
    const Operand& operand = block->terminator()->operands()[--left];
    if (!operand.is_id() || operand.id()->op() != spv::OpLabel) continue;
    Block* next = AsBlock(operand.id());
    if (next->number() != kNoNode) continue;
    next->set_number(0);
    stack.emplace_back(next, next->terminator()->size());
  }
  std::ranges::reverse(blocks);

  const auto count = static_cast<uint32_t>(blocks.size());
  for (uint32_t i = 0; i < count; ++i) blocks[i]->set_number(i);
  std::vector<Edge> edges;
  std::vector<uint32_t> last_source(count, kNoNode);
  for (uint32_t i = 0; i < count; ++i) {
    blocks[i]->ForEachSuccessor([&](const Block* next) {
      if (std::exchange(last_source[next->number()], i) != i) edges.emplace_back(i, next->number());
    });
  }
  successors = Graph(count, edges);
  predecessors = successors.Reversed();
}

}  // namespace spvlegal
