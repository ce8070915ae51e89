#include "passes/layout/view_graph.h"

namespace spvlegal {

NodeId ViewGraph::NewNode(Inst* type) {
  nodes.push_back({type});
  return static_cast<NodeId>(nodes.size() - 1);
}

PlacementId ViewGraph::AddPlacement(const Placement& placement) {
  const auto id = static_cast<PlacementId>(placements.size());
  placements.push_back(placement);
  nodes[placement.guest].hosts.push_back(id);
  nodes[placement.host].guests.push_back(id);
  return id;
}

NodeId ViewGraph::CellOf(const Inst* value) {
  if (ids.Get(value) == 0) ids[value] = NewNode();
  return ids.Get(value);
}

void ViewGraph::NoteAccess(PlacementId id, uint8_t access) {
  for (; id != 0 && (placements[id].access & access) != access; id = placements[id].outer) {
    placements[id].access |= access;
  }
}

}  // namespace spvlegal
