#include "core/analysis/control_flow.h"

namespace spvlegal {

const DominatorTree& ControlFlow::dominators() const {
  if (!dominators_) dominators_.emplace(cfg_.successors, cfg_.predecessors);
  return *dominators_;
}

const std::vector<uint32_t>& ControlFlow::post_dominators() const {
  if (!post_dominators_) post_dominators_ = ImmediatePostDominators(cfg_.successors);
  return *post_dominators_;
}

const ControlFlow& ControlFlowCache::Of(const Function& function) {
  const auto [place, is_new] = flows_.try_emplace(&function, function);
  if (!is_new) {
    for (Block* block : function.blocks()) block->set_number(kNoNode);
    uint32_t number = 0;
    for (Block* block : place->second.cfg().blocks) block->set_number(number++);
  }
  return place->second;
}

}  // namespace spvlegal
