#ifndef SPVLEGAL_PASSES_POINTERS_PATHS_H_
#define SPVLEGAL_PASSES_POINTERS_PATHS_H_

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/analysis/layout.h"

namespace spvlegal {

using PathId = uint32_t;
// Nothing points there: the path of null.
inline constexpr PathId kNoPath = 0;
// A cast or a merge made the path unknown.
inline constexpr PathId kLostPath = 1;

// Which part of its root's type a pointer is in, leaving array indices open. An offset that is only known at run
// time cannot tell that, nor how a matrix is laid out. Logical addressing promises that a pointer stays in its array;
// C does not, so in a kernel all paths are lost.
class Paths {
 public:
  explicit Paths(Layout& layout) : layout_(layout) {}

  PathId Start(Inst* root_type);
  // `member` counts only in a struct.
  PathId Step(PathId from, uint32_t member);
  // After pointer arithmetic.
  PathId Move(PathId from) const;
  PathId Cast(PathId from, Inst* pointee);
  static PathId Join(PathId a, PathId b) { return a == b || b == kNoPath ? a : (a == kNoPath ? b : kLostPath); }

  // `pointee` with the matrix layout that holds there.
  Shape ShapeOf(PathId path, Inst* pointee) const;
  // Whether the bytes there cannot be found from the pointer's type alone.
  bool IsIrregular(PathId path) const { return nodes_[path].shape != Shape{nodes_[path].shape.type}; }
  // The struct members on the way, outermost first. Empty unless the path starts at `root_type`.
  void Members(PathId path, const Inst* root_type, std::vector<uint32_t>& members) const;

 private:
  struct Node {
    PathId parent = kNoPath;
    uint32_t member = kNoMember;
    Shape shape;
  };

  bool IsElement(PathId path) const { return nodes_[path].parent != kNoPath && nodes_[path].member == kNoMember; }

  Layout& layout_;
  std::vector<Node> nodes_ = {{}, {}};
  std::unordered_map<uint64_t, PathId> ids_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_PATHS_H_
