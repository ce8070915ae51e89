#ifndef SPVLEGAL_CORE_ANALYSIS_CFG_H_
#define SPVLEGAL_CORE_ANALYSIS_CFG_H_

#include <vector>

#include "core/analysis/graph.h"
#include "core/ir/inst.h"

namespace spvlegal {

// The blocks that a function's entry reaches, numbered in reverse post-order, and the branches between them, each
// once. Sets Block::number(), to kNoNode for an unreachable block. Merge instructions are no edges.
struct Cfg {
  explicit Cfg(const Function& function);

  std::vector<Block*> blocks;
  Graph successors;
  Graph predecessors;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_CFG_H_
