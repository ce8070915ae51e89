#include "core/ir/value_maps.h"

#include <algorithm>
#include <bit>

namespace spvlegal {

ValueMaps::Id ValueMaps::Add(const Node& node) {
  nodes_.push_back(node);
  return static_cast<Id>(nodes_.size() - 1);
}

ValueMaps::Id ValueMaps::AddLeaf(uint32_t key, const Entry& entry) {
  entries_.push_back(entry);
  return Add({key, 0, static_cast<uint32_t>(entries_.size() - 1), 0});
}

uint32_t ValueMaps::CommonLevel(Id a, Id b) const {
  if (a == 0 || b == 0) return nodes_[a + b].level;
  const auto apart = static_cast<uint32_t>(std::bit_width(nodes_[a].first ^ nodes_[b].first));
  return std::max({nodes_[a].level, nodes_[b].level, apart});
}

std::pair<ValueMaps::Id, ValueMaps::Id> ValueMaps::Halves(Id map, uint32_t level) const {
  const Node& node = nodes_[map];
  if (node.level == level) return {node.low, node.high};
  if (((node.first >> (level - 1)) & 1) == 0) return {map, 0};
  return {0, map};
}

ValueMaps::Id ValueMaps::With(Id map, uint32_t key, Inst* value) {
  return Overlay(map, AddLeaf(key, {value, static_cast<uint32_t>(entries_.size())}));
}

ValueMaps::Id ValueMaps::Overlay(Id under, Id over) {
  if (under == 0 || under == over) return over;
  if (over == 0) return under;
  ++steps_;
  const uint32_t level = CommonLevel(under, over);
  if (level == 0) return over;
  const auto [under_low, under_high] = Halves(under, level);
  const auto [over_low, over_high] = Halves(over, level);
  const Id low = Overlay(under_low, over_low);
  const Id high = Overlay(under_high, over_high);
  if (low == over_low && high == over_high) return over;
  return Add({nodes_[over].first >> level << level, level, low, high});
}

ValueMaps::Id ValueMaps::Translate(Id map, Id fixed, const std::function<Inst*(Inst*)>& translate,
                                   std::unordered_map<Id, Id>& done) {
  // Down to the part of `fixed` that lies within `map`.
  while (map != 0 && nodes_[fixed].level > nodes_[map].level) {
    fixed = ((nodes_[map].first >> (nodes_[fixed].level - 1)) & 1) == 0 ? nodes_[fixed].low : nodes_[fixed].high;
  }
  if (map == 0 || map == fixed) return map;
  if (const auto found = done.find(map); found != done.end()) return found->second;
  ++steps_;
  const Node node = nodes_[map];
  if (node.level == 0) {
    const Entry entry = entries_[node.low];
    Inst* old = entry.value ? entry.value->Current() : nullptr;
    Inst* value = old ? translate(old) : nullptr;
    return done[map] = value == old ? map : AddLeaf(node.first, {value, entry.time});
  }
  const Id low = Translate(node.low, fixed, translate, done);
  const Id high = Translate(node.high, fixed, translate, done);
  return done[map] = low == node.low && high == node.high ? map : Add({node.first, node.level, low, high});
}

const ValueMaps::Entry* ValueMaps::Find(Id map, uint32_t key) const {
  while (nodes_[map].level != 0) map = ((key >> (nodes_[map].level - 1)) & 1) == 0 ? nodes_[map].low : nodes_[map].high;
  return map != 0 && nodes_[map].first == key ? &entries_[nodes_[map].low] : nullptr;
}

uint64_t ValueMaps::Differences(Id a, Id b, std::vector<uint32_t>& keys, uint64_t most) const {
  if (a == b || most == 0) return 0;
  const uint32_t level = CommonLevel(a, b);
  if (level == 0) {
    keys.push_back(nodes_[std::max(a, b)].first);
    return 1;
  }
  const auto [a_low, a_high] = Halves(a, level);
  const auto [b_low, b_high] = Halves(b, level);
  const uint64_t steps = 1 + Differences(a_low, b_low, keys, most - 1);
  return steps + Differences(a_high, b_high, keys, most - steps);
}

}  // namespace spvlegal
