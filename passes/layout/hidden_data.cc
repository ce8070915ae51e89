#include "passes/layout/hidden_data.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "core/ir/query.h"
#include "passes/layout/implied_touches.h"

namespace spvlegal {
namespace {

// A node with more touches counts as all data, which only copies more.
constexpr size_t kTouchesOfNode = 1024;
constexpr uint8_t kMaxHops = 255;

Touch Shifted(Touch touch, int64_t bytes) {
  touch.start += bytes;
  touch.origin = std::max<int64_t>(0, touch.origin + bytes);
  touch.from = std::max<int64_t>(0, touch.from + bytes);
  return touch;
}

class Spreader {
 public:
  Spreader(const Module& module, Layout& layout, const ViewGraph& graph, std::span<const Bounds> bounds)
      : module_(module), layout_(layout), graph_(graph), bounds_(bounds), data_(bounds.size()), seen_(bounds.size()) {
    for (NodeId id = 0; id < data_.size(); ++id) {
      data_[id].firm_end = data_[id].sure_end = data_[id].end = bounds_[id].declared;
    }
  }

  std::vector<HiddenData> Run() {
    for (const auto& [node, touch] : graph_.touches) work_.push_back({node, touch});
    for (PlacementId id = 1; id < graph_.placements.size(); ++id) {
      if (graph_.placements[id].kind != Placement::kOverlay) continue;
      for (const Touch& touch : TouchesOfView(layout_, graph_, bounds_, graph_.placements[id])) Rise(id, touch);
    }
    if (!module_.semantics.has_c_layout) {
      for (const auto& [node, touch] : TouchesOfPassingData(graph_, bounds_)) work_.push_back({node, touch});
    }
    while (!work_.empty()) {
      const Item item = work_.front();
      work_.pop_front();
      if (item.node != 0 && IsNew(item)) Handle(item);
    }
    for (NodeId id = 1; id < data_.size(); ++id) Conclude(id);
    return std::move(data_);
  }

 private:
  struct Item {
    NodeId node;
    Touch touch;
    PlacementId arrived_by = 0;
  };
  using Key = std::tuple<int64_t, int64_t, const Inst*, int64_t, int64_t, uint32_t>;

  Inst* TypeOf(NodeId id) const { return graph_.nodes[id].type; }
  int64_t SizeOf(const Shape& shape) { return static_cast<int64_t>(layout_.Size(shape)); }

  bool IsNew(const Item& item) {
    const Touch& touch = item.touch;
    uint32_t flags = static_cast<uint32_t>(touch.proof) * 4 + touch.access;
    // One that sank into a part and lies in a gap of it is news again on its way back up.
    const bool is_from_part = graph_.placements[item.arrived_by].kind != Placement::kOverlay;
    for (const bool flag :
         {touch.is_indexed, touch.is_in_array, touch.is_stored, touch.has_sunk, touch.is_echo, is_from_part}) {
      flags = flags * 2 + (flag ? 1 : 0);
    }
    return seen_[item.node].emplace(touch.start, touch.size, touch.type, touch.origin, touch.from, flags).second;
  }

  void Handle(Item item) {
    if (++item.touch.hops == kMaxHops) {
      data_[item.node].circle = item.touch.where;
      return;
    }
    if (seen_[item.node].size() > kTouchesOfNode && Coarsen(item.node, item.touch) && !IsNew(item)) return;
    if (!TypeOf(item.node)) {
      item.touch.proof = Proof::kPossible;
      item.touch.is_stored |= item.node == graph_.stored;
      RiseToAll(item, item.touch);
    } else if (IsArray(TypeOf(item.node))) {
      HandleInArray(item);
    } else {
      HandleInStruct(item);
    }
  }

  // Only a touch that reaches further than any before is still news. Returns whether it changed the touch.
  bool Coarsen(NodeId id, Touch& touch) {
    if (touch.is_indexed || touch.start < 0) return false;
    int64_t& farthest = farthest_[{id, touch.proof}];
    farthest = std::max(farthest, touch.end());
    const bool changes = touch.type || touch.start != 0 || touch.size != farthest;
    touch = {.size = farthest,
             .proof = touch.proof,
             .is_in_array = true,
             .has_sunk = touch.has_sunk,
             .is_echo = touch.is_echo,
             .hops = touch.hops,
             .where = touch.where};
    return changes;
  }

  void HandleInArray(const Item& item) {
    const Touch& touch = item.touch;
    Inst* type = TypeOf(item.node);
    const int64_t size = bounds_[item.node].declared;
    if (!touch.is_indexed && (touch.start < 0 || touch.end() > size)) {
      Touch outside = touch;
      outside.proof = Proof::kPossible;
      RiseToAll(item, outside);
      if (touch.end() <= 0 || touch.start >= size) return;
    }
    const Shape element = Layout::Part({type}, 0);
    const NodeId inner = graph_.ids.Get(element.type);
    const auto stride = static_cast<int64_t>(layout_.Stride({type}));
    if (stride == 0) return;
    const int64_t offset = ((touch.start % stride) + stride) % stride;
    if (offset == 0 && (touch.type == element.type || touch.type == type)) return;
    const bool is_in_one = !touch.is_indexed && offset + touch.size <= stride;
    if (inner != 0 && graph_.placements[item.arrived_by].kind != Placement::kElement) {
      Touch folded = Shifted(touch, offset - touch.start);
      if (!is_in_one) folded = {.size = stride, .is_in_array = true, .hops = touch.hops, .where = touch.where};
      if (!bounds_[inner].is_exact) folded.proof = Proof::kPossible;
      work_.push_back({inner, folded});
      return;
    }
    const bool is_hidden =
        inner != 0 || IsBool(element.type) || (is_in_one ? offset + touch.size : stride) > SizeOf(element);
    if (!is_hidden || std::exchange(data_[item.node].fills_gaps, true)) return;
    const bool is_open = size == Bounds::kNone;
    RiseToAll(item, {.size = is_open ? 1 : size,
                     .proof = Proof::kFirm,
                     .is_indexed = is_open,
                     .is_in_array = true,
                     .hops = touch.hops,
                     .where = touch.where});
  }

  // Whether the bytes up to `end` can be the node's own.
  bool Owns(NodeId id, int64_t end, Proof proof) const {
    const Bounds& bounds = bounds_[id];
    if (end <= bounds.declared) return true;
    if (end > (proof == Proof::kPossible ? bounds.room : bounds.limit)) return false;
    if (bounds.is_exact || bounds.may_be_enum || end <= bounds.padded) return true;
    return !IsBlock(TypeOf(id)) && (proof == Proof::kFirm || (proof == Proof::kViewed && !bounds.is_on_plain_memory));
  }

  // The part of a touch that can be the node's own, if there is one.
  std::optional<Touch> OwnPart(NodeId id, Touch touch) const {
    const Bounds& bounds = bounds_[id];
    if (touch.start < 0 || !Owns(id, touch.end(), touch.proof)) {
      int64_t end = std::min(touch.end(), bounds.room);
      if (!Owns(id, end, Proof::kPossible)) end = std::min(bounds.padded, bounds.room);
      touch.start = std::max<int64_t>(0, touch.start);
      touch.size = end - touch.start;
      touch.type = nullptr;
      touch.proof = Proof::kPossible;
      if (touch.size <= 0) return std::nullopt;
    }
    if (bounds.is_exact || touch.end() <= bounds.declared) touch.proof = Proof::kFirm;
    if (touch.end() <= bounds.aligned && touch.proof == Proof::kViewed) touch.proof = Proof::kFirm;
    return touch;
  }

  void HandleInStruct(const Item& item) {
    const NodeId id = item.node;
    const Bounds& bounds = bounds_[id];
    if (item.touch.type == TypeOf(id) && item.touch.start == 0) return;
    if (item.touch.is_indexed) return HandleIndex(item);
    const std::optional<Touch> own = OwnPart(id, item.touch);
    if (!own || own->size != item.touch.size) {
      Touch outside = item.touch;
      outside.proof = Proof::kPossible;
      // Past a member lies more of its holder, but holders of one header must not pass touches around for ever.
      outside.has_sunk |= outside.start < 0;
      RiseToAll(item, outside);
    }
    if (!own) return;
    SinkIntoOverlays(item, *own);
    if (SinkIntoMembers(item, *own)) return;

    HiddenData& data = data_[id];
    data.touches.push_back(*own);
    data.end = std::max(data.end, own->end());
    if (own->proof != Proof::kPossible) data.sure_end = std::max(data.sure_end, own->end());
    if (own->proof == Proof::kFirm) data.firm_end = std::max(data.firm_end, own->end());
    Touch rising = *own;
    // A header is cast to many records, and its host holds only one of them.
    if (!bounds.may_be_enum && own->proof == Proof::kViewed && own->end() > bounds.padded)
      rising.proof = Proof::kPossible;
    RiseToAll(item, rising);
  }

  // An index with no bound stays in the array that it starts in. From anywhere else it reaches all that is known.
  void HandleIndex(const Item& item) {
    const Node& node = graph_.nodes[item.node];
    const Bounds& bounds = bounds_[item.node];
    const Touch& touch = item.touch;
    const auto next = std::ranges::upper_bound(node.members, std::pair(touch.start, UINT32_MAX));
    if (next != node.members.begin() && graph_.placements[item.arrived_by].kind != Placement::kMember) {
      const auto [offset, index] = *std::prev(next);
      const NodeId inner = graph_.ids.Get(node.type->arg(index));
      if (inner != 0 && (touch.start < offset + bounds_[inner].declared || bounds_[inner].may_be_enum)) {
        work_.push_back({inner, Shifted(touch, -offset)});
        if (touch.type && IsArray(TypeOf(inner)) && ElementType(TypeOf(inner)) == touch.type) return;
      }
    }
    data_[item.node].touches.push_back(touch);
    const bool has_limit = bounds.is_exact || (bounds.limit != Bounds::kNone && !touch.is_stored);
    Touch all = {.start = touch.start >= bounds.declared ? touch.start : 0,
                 .proof = Proof::kPossible,
                 .access = touch.access,
                 .hops = touch.hops,
                 .where = touch.where};
    all.size = (has_limit ? bounds.room : bounds.declared) - all.start;
    all.origin = all.from = all.start;
    if (all.size > 0 && all.size < Bounds::kNone) work_.push_back({item.node, all});
    // The holders of an array in a payload need no index of their own.
    if (touch.start < bounds.declared || !bounds.may_be_enum) RiseToAll(item, touch);
  }

  // Returns whether one member holds all of the touch.
  bool SinkIntoMembers(const Item& item, const Touch& touch) {
    const Node& node = graph_.nodes[item.node];
    const Placement& arrival = graph_.placements[item.arrived_by];
    auto member = std::ranges::upper_bound(node.members, std::pair(touch.start, UINT32_MAX));
    if (member != node.members.begin()) --member;
    int64_t covered = touch.start;
    for (; member != node.members.end() && member->first < touch.end(); ++member) {
      const auto [offset, index] = *member;
      const Shape part = Layout::Part({node.type}, index);
      const NodeId inner = graph_.ids.Get(part.type);
      if (arrival.kind == Placement::kMember && arrival.host == item.node && arrival.offset == offset) continue;
      const int64_t end = offset + (inner != 0 ? bounds_[inner].declared : SizeOf(part));
      if (offset <= covered && (!IsBool(part.type) || IsBool(touch.type))) covered = std::max(covered, end);
      if (inner == 0) continue;
      Touch sunk = Shifted(touch, -offset);
      if (touch.end() > end) sunk.proof = Proof::kPossible;
      if (IsArray(part.type) || touch.is_echo) {
        sunk.size = std::min(touch.end(), end) - std::max(touch.start, offset);
        sunk.start = std::max<int64_t>(0, sunk.start);
        if (sunk.size != touch.size) sunk.type = nullptr;
        if (sunk.size > 0) work_.push_back({inner, sunk});
      } else if (const std::optional<Touch> own = OwnPart(inner, sunk)) {
        work_.push_back({inner, *own});
      }
    }
    return covered >= touch.end();
  }

  // A payload that holds it as a niche declares it too, so it is no hidden data of any.
  bool IsOnDiscriminant(NodeId id, const Touch& touch) {
    if (!bounds_[id].may_be_enum) return false;
    const auto [offset, index] = graph_.nodes[id].members.back();
    Inst* type = PartType(TypeOf(id), index);
    return !IsAggregate(type) && touch.start == offset && touch.size == SizeOf({type});
  }

  // Casts of casts are folded, so a part of a guest may be reached from its host, but only by way of its address.
  void SinkIntoOverlays(const Item& item, const Touch& touch) {
    if (touch.is_echo) return;
    for (const PlacementId each : graph_.nodes[item.node].guests) {
      const Placement& placement = graph_.placements[each];
      if (placement.kind != Placement::kOverlay || each == item.arrived_by || placement.is_indexed ||
          !TypeOf(placement.guest) || touch.start < placement.offset ||
          (touch.from < placement.offset && touch.origin != placement.offset)) {
        continue;
      }
      if (touch.start > placement.offset && IsOnDiscriminant(item.node, touch)) continue;
      Touch sunk = Shifted(touch, -placement.offset);
      sunk.proof = Proof::kPossible;
      sunk.has_sunk = true;
      if (const std::optional<Touch> own = OwnPart(placement.guest, sunk))
        work_.push_back({placement.guest, *own, each});
    }
  }

  void RiseToAll(const Item& item, const Touch& touch) {
    for (const PlacementId each : graph_.nodes[item.node].hosts) {
      if (each != item.arrived_by) Rise(each, touch);
    }
  }

  void Rise(PlacementId id, Touch touch) {
    const Placement& placement = graph_.placements[id];
    touch.is_echo |= touch.has_sunk;
    if (placement.kind == Placement::kOverlay) {
      if (placement.host == placement.guest && TypeOf(placement.host)) return;
      if (placement.stays_in_member && touch.is_indexed && touch.is_stored) return;
      if (touch.is_echo && touch.start < 0) return;
      touch.access &= placement.access;
      if (touch.access == 0) return;
      touch.proof = std::max(touch.proof, placement.proof);
      touch.is_indexed |= placement.is_indexed;
      // All that an index says is where it starts.
      if (touch.is_indexed && (placement.is_indexed || !TypeOf(placement.guest))) touch.start = 0;
      if (touch.is_indexed && !TypeOf(placement.host)) touch.start = -placement.offset;
    }
    touch.start += placement.offset;
    touch.origin = placement.offset;
    touch.from = placement.from;
    work_.push_back({placement.host, touch, id});
  }

  void Conclude(NodeId id) {
    HiddenData& data = data_[id];
    int64_t read_end = (bounds_[id].host_access & kWrites) != 0 ? data.end : 0;
    int64_t written_end = bounds_[id].host_access != 0 ? data.end : 0;
    for (const Touch& touch : data.touches) {
      if (touch.is_indexed) {
        data.fills_gaps = true;
        continue;
      }
      if ((touch.access & kReads) != 0) read_end = std::max(read_end, touch.end());
      if ((touch.access & kWrites) != 0) written_end = std::max(written_end, touch.end());
    }
    data.moved_end = std::max(data.sure_end, std::min(read_end, written_end));
  }

  const Module& module_;
  Layout& layout_;
  const ViewGraph& graph_;
  std::span<const Bounds> bounds_;
  std::vector<HiddenData> data_;
  std::vector<std::set<Key>> seen_;
  std::map<std::pair<NodeId, Proof>, int64_t> farthest_;
  std::deque<Item> work_;
};

}  // namespace

std::vector<HiddenData> FindHiddenData(const Module& module, Layout& layout, const ViewGraph& graph,
                                       std::span<const Bounds> bounds) {
  return Spreader(module, layout, graph, bounds).Run();
}

}  // namespace spvlegal
