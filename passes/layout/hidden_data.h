#ifndef SPVLEGAL_PASSES_LAYOUT_HIDDEN_DATA_H_
#define SPVLEGAL_PASSES_LAYOUT_HIDDEN_DATA_H_

#include <cstdint>
#include <span>
#include <vector>

#include "passes/layout/bounds.h"
#include "passes/layout/view_graph.h"

namespace spvlegal {

// The bytes of a node's objects that hold data although no member declares them.
struct HiddenData {
  std::vector<Touch> touches;
  bool fills_gaps = false;  // Any byte may hold data.
  // How far the data reaches: by firm proof, by views too, and by all that may be meant.
  int64_t firm_end = 0;
  int64_t sure_end = 0;
  int64_t end = 0;
  // How much of that a move has to take: what is only possible counts if it can be both written and read.
  int64_t moved_end = 0;
  const Inst* circle = nullptr;  // A cast by which the type would hold itself.
};

// Hands each touch on to all nodes that share its bytes. By node.
std::vector<HiddenData> FindHiddenData(const Module& module, Layout& layout, const ViewGraph& graph,
                                       std::span<const Bounds> bounds);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LAYOUT_HIDDEN_DATA_H_
