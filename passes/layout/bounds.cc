#include "passes/layout/bounds.h"

#include <algorithm>
#include <ranges>
#include <string>

#include "core/ir/query.h"

namespace spvlegal {
namespace {

// Overlays within overlays hand their room on this many times.
constexpr int kRoomRounds = 8;

int64_t Rounded(int64_t value, uint64_t step) {
  return static_cast<int64_t>(RoundUp(static_cast<uint64_t>(value), step));
}

class BoundsFinder {
 public:
  BoundsFinder(PassContext& context, const ViewGraph& graph)
      : context_(context),
        module_(context.module()),
        layout_(context.layout()),
        graph_(graph),
        bounds_(graph.nodes.size()),
        alignments_(graph.nodes.size(), 1) {}

  std::vector<Bounds> Run() {
    // Parts come before their holders.
    for (NodeId id = 1; id < bounds_.size(); ++id) {
      if (graph_.nodes[id].type) Measure(id);
    }
    SpreadExposure();
    for (auto id = static_cast<NodeId>(bounds_.size()); id-- > 1;) {
      if (graph_.nodes[id].type) Limit(id);
    }
    for (int round = 0; round < kRoomRounds && HandOnRoom();) ++round;
    return std::move(bounds_);
  }

 private:
  void Measure(NodeId id) {
    const Node& node = graph_.nodes[id];
    Bounds& bounds = bounds_[id];
    const auto add_part = [&](const Shape& part, int64_t offset) {
      const NodeId inner = graph_.ids.Get(part.type);
      Inst* scalar = ScalarOf(IsMatrix(part.type) ? ElementType(part.type) : part.type);
      alignments_[id] = std::max(alignments_[id], inner ? alignments_[inner] : layout_.Alignment(scalar));
      const int64_t size = inner ? bounds_[inner].declared : static_cast<int64_t>(layout_.Size(part));
      bounds.declared = std::min(Bounds::kNone, std::max(bounds.declared, offset + size));
    };
    if (IsArray(node.type)) {
      add_part(Layout::Part({node.type}, 0), 0);
      bounds.declared = IsOpenArray(node.type) ? Bounds::kNone : static_cast<int64_t>(layout_.Size(node.type));
      bounds.aligned = bounds.padded = bounds.declared;
      return;
    }
    for (const auto& [offset, index] : node.members) add_part(Layout::Part({node.type}, index), offset);
    const bool is_packed = node.type->Has(spv::DecorationCPacked);
    bounds.aligned = is_packed ? bounds.declared : Rounded(bounds.declared, alignments_[id]);
    bounds.padded = std::max(bounds.aligned, static_cast<int64_t>(layout_.PaddedSize({node.type})));
    bounds.may_be_enum = MayEndInDiscriminant(module_, layout_, node.type);
  }

  void SpreadExposure() {
    std::vector<NodeId> work;
    for (NodeId id = 0; id < bounds_.size(); ++id) {
      bounds_[id].host_access = graph_.nodes[id].host_access;
      work.push_back(id);
    }
    while (!work.empty()) {
      const NodeId id = work.back();
      work.pop_back();
      for (const PlacementId each : graph_.nodes[id].guests) {
        const Placement& placement = graph_.placements[each];
        Bounds& guest = bounds_[placement.guest];
        const bool is_plain = bounds_[id].is_on_plain_memory || CoversPlainMemory(placement, bounds_);
        const uint8_t host_access = guest.host_access | bounds_[id].host_access;
        if (host_access == guest.host_access && (guest.is_on_plain_memory || !is_plain)) continue;
        guest.host_access = host_access;
        guest.is_on_plain_memory |= is_plain;
        work.push_back(placement.guest);
      }
    }
  }

  // From the start of a member to the next, or to the limit of its holder.
  int64_t RoomOfMember(const Placement& member, int64_t Bounds::* end) const {
    const auto& members = graph_.nodes[member.host].members;
    const auto next = std::ranges::upper_bound(members, std::pair(member.offset, UINT32_MAX));
    if (next != members.end()) return next->first - member.offset;
    return bounds_[member.host].*end == Bounds::kNone ? Bounds::kNone : bounds_[member.host].*end - member.offset;
  }

  void Limit(NodeId id) {
    const Node& node = graph_.nodes[id];
    Bounds& bounds = bounds_[id];
    int64_t stride = node.stride != 0 ? node.stride : Bounds::kNone;
    for (const PlacementId each : node.hosts) {
      const Placement& placement = graph_.placements[each];
      if (placement.kind == Placement::kMember) {
        bounds.limit = std::min(bounds.limit, RoomOfMember(placement, &Bounds::limit));
      } else if (placement.kind == Placement::kElement) {
        stride = std::min(stride, static_cast<int64_t>(layout_.Stride({graph_.nodes[placement.host].type})));
      } else if (placement.host == id && placement.offset >= bounds.declared) {
        // Nothing holds one of its own kind.
        bounds.limit = std::min(bounds.limit, placement.offset);
      }
    }
    // std140 spaces out any struct, which must not grow over the memory that it is laid on.
    const bool may_be_spacing =
        bounds.is_on_plain_memory && !module_.from_rust_gpu && stride == Rounded(bounds.declared, 16);
    bounds.is_exact = stride != Bounds::kNone && stride <= bounds.limit && !may_be_spacing;
    bounds.limit = std::min(bounds.limit, stride);
    if (module_.semantics.has_c_layout) bounds.limit = std::min(bounds.limit, bounds.padded);
    if (IsArray(node.type)) bounds.limit = bounds.declared;
    if (const uint32_t stated = StatedSize(node.type)) ApplyStatedSize(id, stated);
    bounds.is_exact |= module_.semantics.has_c_layout || IsArray(node.type) || bounds.limit <= bounds.declared;
    bounds.room = bounds.limit = std::max(bounds.limit, bounds.declared);
  }

  void ApplyStatedSize(NodeId id, int64_t size) {
    Bounds& bounds = bounds_[id];
    if (size > bounds.limit || (size < bounds.declared && bounds.declared != Bounds::kNone)) {
      const std::string fault = size > bounds.limit
                                    ? "its neighbour starts " + std::to_string(bounds.limit) + " bytes after it"
                                    : "its members take " + std::to_string(bounds.declared);
      context_.Error(
          Code::kMalformed, graph_.nodes[id].move,
          "a mark gives `" + DisplayName(graph_.nodes[id].type) + "` " + std::to_string(size) + " bytes, but " + fault);
    }
    bounds.limit = std::min(bounds.limit, size);
    bounds.is_exact = true;
  }

  bool HandOnRoom() {
    bool changed = false;
    for (const Placement& placement : graph_.placements | std::views::reverse) {
      Bounds& guest = bounds_[placement.guest];
      const int64_t outer = bounds_[placement.host].room;
      if (placement.kind == Placement::kElement || placement.is_indexed || outer == Bounds::kNone) continue;
      const bool is_member = placement.kind == Placement::kMember;
      const int64_t room = is_member ? RoomOfMember(placement, &Bounds::room) : outer - placement.offset;
      if (room >= guest.room || room < guest.declared || guest.is_exact || !graph_.nodes[placement.guest].type)
        continue;
      guest.room = room;
      changed = true;
    }
    return changed;
  }

  PassContext& context_;
  const Module& module_;
  Layout& layout_;
  const ViewGraph& graph_;
  std::vector<Bounds> bounds_;
  std::vector<uint32_t> alignments_;
};

}  // namespace

bool CoversPlainMemory(const Placement& placement, std::span<const Bounds> bounds) {
  return placement.kind == Placement::kOverlay && !bounds[placement.host].may_be_enum;
}

std::vector<Bounds> FindBounds(PassContext& context, const ViewGraph& graph) {
  return BoundsFinder(context, graph).Run();
}

}  // namespace spvlegal
