#include "core/analysis/unavoidable.h"

#include <utility>
#include <vector>

#include "core/analysis/cfg.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// The blocks on every path through the function.
std::vector<const Block*> UnavoidableBlocks(const Function& function) {
  const Cfg cfg(function);
  const uint32_t end = cfg.successors.size();
  std::vector<Edge> edges;
  for (uint32_t block = 0; block < end; ++block) {
    if (cfg.successors[block].empty()) edges.emplace_back(block, end);
    for (const uint32_t next : cfg.successors[block]) edges.emplace_back(block, next);
  }
  const Graph graph(end + 1, edges);
  const DominatorTree dominators(graph, graph.Reversed());
  std::vector<const Block*> blocks;
  for (uint32_t block = dominators.parent(end); block != kNoNode; block = dominators.parent(block)) {
    blocks.push_back(cfg.blocks[block]);
  }
  return blocks;
}

}  // namespace

InstMap<bool> FindUnavoidableBlocks(const Module& module) {
  InstMap<bool> always_runs;
  std::vector<const Function*> work;
  const auto enter = [&](const Function* function) {
    if (function->entry() && !std::exchange(always_runs[function], true)) work.push_back(function);
  };
  for (const EntryPoint& entry : module.entry_points) enter(entry.function);
  for (size_t done = 0; done < work.size();) {
    for (const Block* block : UnavoidableBlocks(*work[done++])) {
      always_runs[block] = true;
      for (const Inst* inst : block->insts()) {
        if (inst->op() == spv::OpFunctionCall) enter(Callee(inst));
      }
    }
  }
  return always_runs;
}

}  // namespace spvlegal
