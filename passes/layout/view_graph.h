// Which types the program lays over which, and what it touches through casts. The size of a type is a fact about the
// type, so all its objects are one node.
#ifndef SPVLEGAL_PASSES_LAYOUT_VIEW_GRAPH_H_
#define SPVLEGAL_PASSES_LAYOUT_VIEW_GRAPH_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "core/analysis/layout.h"
#include "core/ir/module.h"

namespace spvlegal {

// 0 stands for memory that no struct is part of.
using NodeId = uint32_t;
// 0 is none.
using PlacementId = uint32_t;

// How surely some bytes belong to the object that they were reached from. The surest comes first.
enum class Proof : uint8_t {
  kFirm,      // They were reached from a variable of its type, or its size is known.
  kViewed,    // They were reached from a pointer to it.
  kPossible,  // They were reached from an address that may be its own.
};

inline constexpr uint8_t kReads = 1;
inline constexpr uint8_t kWrites = 2;

// An access to bytes of a node, other than to a member that it declares.
struct Touch {
  int64_t start = 0;
  int64_t size = 0;
  Inst* type = nullptr;  // Null for plain bytes.
  // Where the view that it is part of starts, and where the last step to that view set out.
  int64_t origin = 0;
  int64_t from = 0;
  Proof proof = Proof::kViewed;
  uint8_t access = kReads | kWrites;
  bool is_indexed = false;   // It repeats from `start` on, with no bound.
  bool is_in_array = false;  // An index from here has a bound.
  bool is_stored = false;    // Its pointer came out of memory, where all such pointers look the same.
  // A touch that sank into an overlay and rose again is an echo, and does not sink a second time.
  bool has_sunk = false;
  bool is_echo = false;
  uint8_t hops = 0;
  const Inst* where = nullptr;

  int64_t end() const { return start + size; }
};

// The guest starts at an offset in the host.
struct Placement {
  enum Kind : uint8_t { kMember, kElement, kOverlay };

  Kind kind = kOverlay;
  NodeId host = 0;
  NodeId guest = 0;
  int64_t offset = 0;
  // Of an overlay, as for a touch.
  int64_t from = 0;
  Proof proof = Proof::kFirm;
  uint8_t access = kReads | kWrites;
  bool is_indexed = false;
  bool stays_in_member = false;  // Its pointer is to a declared member, so an index that came by memory is not meant.
  PlacementId outer = 0;         // The overlay that the host was reached through.
  const Inst* where = nullptr;
};

// All objects of one struct or array type, or what one parameter, phi or result that points to neither may point to.
struct Node {
  Inst* type = nullptr;
  std::vector<PlacementId> hosts;
  std::vector<PlacementId> guests;
  // Members that take room, by offset: the offset and the index.
  std::vector<std::pair<int64_t, uint32_t>> members;
  // The first instruction of each kind.
  const Inst* move = nullptr;
  const Inst* store = nullptr;          // Into anything but a whole private variable.
  const Inst* unstated_step = nullptr;  // Pointer arithmetic with no stride.
  // How it is moved where the host or other types see it.
  uint8_t shared_access = 0;
  int64_t stride = 0;  // The least that a pointer type states.
  bool is_stepped = false;
  bool is_variable = false;
  uint8_t host_access = 0;  // Of a variable or a device address that the host sees.
};

struct ViewGraph {
  NodeId NewNode(Inst* type = nullptr);
  PlacementId AddPlacement(const Placement& placement);
  // The node of a parameter, a phi, a select, or a function for its result. Made on first use.
  NodeId CellOf(const Inst* value);
  // Adds `access` to an overlay, and to those that it was reached through.
  void NoteAccess(PlacementId id, uint8_t access);

  std::vector<Node> nodes = {Node()};
  std::vector<Placement> placements = {Placement()};
  std::vector<std::pair<NodeId, Touch>> touches;
  InstMap<NodeId> ids;
  // What a pointer to neither a struct nor an array points to after it was in memory or in an integer.
  NodeId stored = 0;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LAYOUT_VIEW_GRAPH_H_
