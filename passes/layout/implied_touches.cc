#include "passes/layout/implied_touches.h"

#include <algorithm>

#include "core/ir/query.h"

namespace spvlegal {
namespace {

// A larger view counts as one run of bytes, which only copies more.
constexpr size_t kLeavesOfView = 64;

bool AddLeaves(Layout& layout, const Shape& shape, int64_t offset, bool is_in_array, std::vector<Touch>& leaves) {
  const int64_t size = static_cast<int64_t>(layout.Size(shape));
  if (size == 0) return true;
  if (!IsAggregate(shape.type)) {
    leaves.push_back({.start = offset,
                      .size = size,
                      .type = IsMatrix(shape.type) ? nullptr : shape.type,
                      .is_in_array = is_in_array});
    return leaves.size() <= kLeavesOfView;
  }
  for (uint64_t i = 0; i < PartCount(shape.type).value_or(0); ++i) {
    const int64_t start = offset + static_cast<int64_t>(layout.PartOffset(shape, i));
    if (!AddLeaves(layout, Layout::Part(shape, i), start, is_in_array || IsArray(shape.type), leaves)) return false;
  }
  return true;
}

}  // namespace

std::vector<Touch> TouchesOfView(Layout& layout, const ViewGraph& graph, std::span<const Bounds> all_bounds,
                                 const Placement& placement) {
  Inst* type = graph.nodes[placement.guest].type;
  if (!type || placement.access == 0) return {};
  std::vector<Touch> leaves;
  const int64_t size = all_bounds[placement.guest].declared;
  if (placement.is_indexed || size == Bounds::kNone || graph.nodes[placement.guest].is_stepped) {
    Inst* element = IsOpenArray(type) ? ElementType(type) : type;
    leaves.push_back({.size = std::max<int64_t>(1, static_cast<int64_t>(layout.Size(element))),
                      .type = element,
                      .is_indexed = true});
  }
  if (!placement.is_indexed && size != Bounds::kNone && !AddLeaves(layout, {type}, 0, false, leaves)) {
    std::erase_if(leaves, [](const Touch& each) { return !each.is_indexed; });
    leaves.push_back({.size = size, .type = type, .is_in_array = true});
  }
  for (Touch& leaf : leaves) {
    leaf.proof = Proof::kFirm;
    leaf.where = placement.where;
  }
  return leaves;
}

std::vector<std::pair<NodeId, Touch>> TouchesOfPassingData(const ViewGraph& graph, std::span<const Bounds> all_bounds) {
  std::vector<std::pair<NodeId, Touch>> touches;
  std::vector<uint8_t> shared(all_bounds.size());
  for (auto id = static_cast<NodeId>(all_bounds.size()); id-- > 1;) {
    const Node& node = graph.nodes[id];
    const Bounds& bounds = all_bounds[id];
    shared[id] |= node.shared_access;
    for (const PlacementId each : node.guests) {
      if (graph.placements[each].kind != Placement::kOverlay) shared[graph.placements[each].guest] |= shared[id];
    }
    const bool passes_hosts = (bounds.host_access & kWrites) != 0;
    if (!node.type || shared[id] != (kReads | kWrites) || bounds.declared == Bounds::kNone ||
        (!passes_hosts && !bounds.is_on_plain_memory)) {
      continue;
    }
    // A union is declared as a struct of one member, whose tail may hold another.
    const int64_t own = bounds.is_exact                            ? bounds.limit
                        : node.members.size() == 1 && passes_hosts ? bounds.aligned
                                                                   : bounds.declared;
    touches.push_back({id, {.size = std::min(own, bounds.limit), .proof = Proof::kFirm, .where = node.move}});
    if (passes_hosts && bounds.limit != Bounds::kNone && !bounds.is_on_plain_memory) {
      touches.push_back({id, {.size = bounds.limit, .proof = Proof::kPossible, .where = node.move}});
    }
  }
  return touches;
}

}  // namespace spvlegal
