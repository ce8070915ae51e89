#ifndef SPVLEGAL_PASSES_LAYOUT_IMPLIED_TOUCHES_H_
#define SPVLEGAL_PASSES_LAYOUT_IMPLIED_TOUCHES_H_

#include <span>
#include <utility>
#include <vector>

#include "passes/layout/bounds.h"
#include "passes/layout/view_graph.h"

namespace spvlegal {

// Touches that no instruction makes, but that follow from the graph. `all_bounds` is by node.

// The members of an overlay, which are touches of its host.
std::vector<Touch> TouchesOfView(Layout& layout, const ViewGraph& graph, std::span<const Bounds> all_bounds,
                                 const Placement& placement);

// What is loaded from memory that others see, and stored to such memory, may be a union that no code looks into.
std::vector<std::pair<NodeId, Touch>> TouchesOfPassingData(const ViewGraph& graph, std::span<const Bounds> all_bounds);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LAYOUT_IMPLIED_TOUCHES_H_
