#ifndef SPVLEGAL_CORE_ANALYSIS_FRONTIERS_H_
#define SPVLEGAL_CORE_ANALYSIS_FRONTIERS_H_

#include "core/analysis/graph.h"

namespace spvlegal {

// By node: the joins at which its dominance ends. Every node has to be reachable.
Graph DominanceFrontiers(const Graph& predecessors, const DominatorTree& tree);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_FRONTIERS_H_
