#include "core/analysis/frontiers.h"

#include <vector>

namespace spvlegal {

Graph DominanceFrontiers(const Graph& predecessors, const DominatorTree& tree) {
  std::vector<Edge> edges;
  std::vector<uint32_t> last_added(predecessors.size(), kNoNode);
  for (uint32_t join = 0; join < predecessors.size(); ++join) {
    for (uint32_t runner : predecessors[join]) {
      for (; runner != tree.parent(join) && last_added[runner] != join; runner = tree.parent(runner)) {
        last_added[runner] = join;
        edges.emplace_back(runner, join);
      }
    }
  }
  return {predecessors.size(), edges};
}

}  // namespace spvlegal
