#ifndef SPVLEGAL_CORE_IR_VALUE_MAPS_H_
#define SPVLEGAL_CORE_IR_VALUE_MAPS_H_

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/ir/inst.h"

namespace spvlegal {

// Immutable maps from numbers to values, which share what they have in common. Each is a binary trie without nodes of
// one child, so a change costs a logarithm, and a comparison as much for each difference.
class ValueMaps {
 public:
  using Id = uint32_t;  // 0 is the empty map.
  struct Entry {
    Inst* value;    // May be null.
    uint32_t time;  // Greater for one that was set later.
  };

  // The keys stay below 2^31.
  Id With(Id map, uint32_t key, Inst* value);
  // The entries of both, and that of `over` where both have one.
  Id Overlay(Id under, Id over);
  // The same keys with other values, except for the entries that `fixed` has too. `done` serves all calls with one
  // `translate`.
  Id Translate(Id map, Id fixed, const std::function<Inst*(Inst*)>& translate, std::unordered_map<Id, Id>& done);

  // Null if there is none. Valid until a map is made.
  const Entry* Find(Id map, uint32_t key) const;
  // Appends the keys whose entries were not set by the same call. Returns the number of nodes that it visited, and
  // stops at `most`.
  uint64_t Differences(Id a, Id b, std::vector<uint32_t>& keys, uint64_t most = UINT64_MAX) const;
  // The number of nodes that were visited to make maps.
  uint64_t steps() const { return steps_; }

 private:
  // Covers 2^level keys from `first` on. At level 0, `low` is a position in `entries_`.
  struct Node {
    uint32_t first = 0;
    uint32_t level = 0;
    Id low = 0;
    Id high = 0;
  };

  Id Add(const Node& node);
  Id AddLeaf(uint32_t key, const Entry& entry);
  uint32_t CommonLevel(Id a, Id b) const;
  std::pair<Id, Id> Halves(Id map, uint32_t level) const;

  std::vector<Node> nodes_ = {Node()};
  std::vector<Entry> entries_;
  uint64_t steps_ = 0;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_VALUE_MAPS_H_
