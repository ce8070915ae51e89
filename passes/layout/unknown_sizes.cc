#include "passes/layout/unknown_sizes.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "core/ir/query.h"

namespace spvlegal {
namespace {

class Judge {
 public:
  Judge(PassContext& context, const ViewGraph& graph, std::span<const Bounds> bounds, std::span<const HiddenData> data)
      : context_(context), graph_(graph), bounds_(bounds), data_(data), uses_(bounds.size()) {}

  void Run() {
    // Holders come after their parts.
    for (auto id = static_cast<NodeId>(bounds_.size()); id-- > 1;) {
      const Node& node = graph_.nodes[id];
      if (!node.type) continue;
      if (node.move) uses_[id].move = node.move;
      uses_[id].shared_access |= node.shared_access;
      for (const PlacementId each : node.guests) {
        const Placement& part = graph_.placements[each];
        if (part.kind == Placement::kOverlay) continue;
        if (uses_[id].move) uses_[part.guest].move = uses_[id].move;
        uses_[part.guest].shared_access |= uses_[id].shared_access;
      }
    }
    // The innermost type is the one to name.
    for (NodeId id = 1; id < bounds_.size() && !context_.failed(); ++id) {
      if (IsStruct(graph_.nodes[id].type) && !bounds_[id].is_exact) Check(id);
    }
  }

 private:
  struct Use {
    const Inst* move = nullptr;
    uint8_t shared_access = 0;
  };

  void Refuse(NodeId id, const Inst* where, const char* why) {
    const Inst* type = graph_.nodes[id].type;
    const std::string name = type->name().empty() ? "a struct" : "`" + std::string(type->name()) + "`";
    context_.Error(Code::kUnknownSize, where, "the module does not say how large " + name + " is, and " + why);
  }

  void Check(NodeId id) {
    const Node& node = graph_.nodes[id];
    const Bounds& bounds = bounds_[id];
    const HiddenData& data = data_[id];
    if (!uses_[id].move && !node.is_variable && !bounds.may_be_enum) return;
    if (data.circle && data.end > bounds.padded) return Refuse(id, data.circle, "its casts go round in a circle");
    const int64_t grown = node.is_variable ? data.end : bounds.is_on_plain_memory ? 0 : data.sure_end;
    if (node.unstated_step && bounds.limit == Bounds::kNone && grown > bounds.padded) {
      return Refuse(id, node.unstated_step, "a pointer steps over it");
    }
    if (!bounds.may_be_enum && data.end <= bounds.aligned) return;
    if (bounds.limit == Bounds::kNone && (uses_[id].move || (node.is_variable && node.host_access == 0))) {
      if (const Touch* index = FindEndlessIndex(id)) return Refuse(id, index->where, "an index into it has no bound");
      const bool passes = uses_[id].shared_access == (kReads | kWrites) && (bounds.host_access & kWrites) != 0;
      if (passes && bounds.may_be_enum && (context_.module().from_rust_gpu || data.end > bounds.declared)) {
        return Refuse(id, uses_[id].move, "it is copied from one buffer to another");
      }
    }
    if (!node.store || data.moved_end <= data.firm_end) return;
    seen_.clear();
    if (const char* why = FindVictim(id, data.firm_end, data.sure_end, data.moved_end)) Refuse(id, node.store, why);
  }

  // One that starts in a payload where the module shows no array, or in a discriminant of which it shows nothing more.
  const Touch* FindEndlessIndex(NodeId id) const {
    const Bounds& bounds = bounds_[id];
    const HiddenData& data = data_[id];
    for (const Touch& index : data.touches) {
      if (!index.is_indexed || index.is_echo) continue;
      if (index.start < bounds.declared) {
        const bool is_in_discriminant = bounds.may_be_enum && index.start >= graph_.nodes[id].members.back().first;
        const bool is_unseen = data.end == bounds.declared || bounds.host_access != 0;
        if (is_in_discriminant && is_unseen && !index.is_stored && !bounds.is_on_plain_memory) return &index;
      } else if (std::ranges::none_of(data.touches, [&](const Touch& each) {
                   return !each.is_indexed && (each.is_in_array || index.is_stored) && each.start <= index.start &&
                          index.start <= each.end();
                 })) {
        return &index;
      }
    }
    return nullptr;
  }

  // What a store may overwrite if the bytes from `firm` or from `sure` up to `end` are not its own. Null if nothing.
  const char* FindVictim(NodeId id, int64_t firm, int64_t sure, int64_t end) {
    if (end <= std::max(firm, data_[id].firm_end) || !seen_.emplace(id, end).second ||
        seen_.size() > bounds_.size() * 4) {
      return nullptr;
    }
    firm = std::max(firm, data_[id].firm_end);
    sure = std::max(sure, data_[id].sure_end);
    if (graph_.nodes[id].host_access == (kReads | kWrites) && end > sure)
      return "a store of it may pass the end of a buffer";
    for (const PlacementId each : graph_.nodes[id].hosts) {
      const Placement& placement = graph_.placements[each];
      const int64_t offset = placement.offset;
      if (placement.kind == Placement::kElement || (placement.access & kWrites) == 0) continue;
      if (placement.kind == Placement::kMember && graph_.nodes[placement.host].members.back().first != offset) continue;
      if (CoversPlainMemory(placement, bounds_) && placement.host != 0)
        return "a store of it may overwrite what follows it";
      const auto is_neighbour = [&](const Touch& touch) {
        return (touch.access & kWrites) != 0 && !touch.is_echo && touch.origin > offset && touch.start < offset + end &&
               touch.end() > offset + sure;
      };
      if (placement.kind == Placement::kOverlay && sure < end &&
          std::ranges::any_of(data_[placement.host].touches, is_neighbour)) {
        return "a store of it may overwrite the field after it";
      }
      if (const char* why = FindVictim(placement.host, offset + firm, offset + sure, offset + end)) return why;
    }
    return nullptr;
  }

  PassContext& context_;
  const ViewGraph& graph_;
  std::span<const Bounds> bounds_;
  std::span<const HiddenData> data_;
  std::vector<Use> uses_;
  std::set<std::pair<NodeId, int64_t>> seen_;
};

}  // namespace

void ReportUnknownSizes(PassContext& context, const ViewGraph& graph, std::span<const Bounds> bounds,
                        std::span<const HiddenData> data) {
  Judge(context, graph, bounds, data).Run();
}

}  // namespace spvlegal
