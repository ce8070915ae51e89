#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_PATHS_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_PATHS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "core/analysis/layout.h"
#include "core/analysis/layout_comparer.h"
#include "core/ir/module.h"

namespace spvlegal {

using PathId = uint32_t;
// Nothing points there: the path of null.
inline constexpr PathId kNoPath = 0;
// A cast or a merge made the path unknown.
inline constexpr PathId kLostPath = 1;
// Paths were merged that disagree on where the bytes of what they lead to are.
inline constexpr PathId kClashingPath = 2;

// Which part of its root's type a pointer is in, leaving array indices open. An offset that is only known at run
// time cannot tell that, nor how a matrix is laid out. Logical addressing promises that an index stays in its array;
// C does not, so in a kernel all paths are lost.
class Paths {
 public:
  Paths(const Module& module, Layout& layout) : module_(module), layout_(layout), comparer_(layout) {}

  PathId Start(Inst* root_type);
  // `member` counts only in a struct.
  PathId Step(PathId from, uint32_t member);
  // A path that knows only the layout of what it leads to; kLostPath if the type alone tells that.
  PathId Floating(Shape shape);
  // After pointer arithmetic.
  PathId Move(PathId from) const;
  PathId Cast(PathId from, Inst* pointee);
  PathId Join(PathId a, PathId b);
  // Whether a pointer to `pointee` with this path may lead to data of two layouts.
  bool Clashes(PathId path, const Inst* pointee) const;

  // What the memory holds where a pointer to `pointee` has this path: that type with the matrix layout that holds
  // there, or a variant of it with offsets of its own, as when DXC passes part of a buffer to a function.
  Shape ShapeOf(PathId path, Inst* pointee);
  // A path that knows only that shape; kLostPath if `pointee` alone tells it.
  PathId LayoutOf(PathId path, Inst* pointee);
  // The struct members on the way, outermost first. Empty unless the path starts at `root_type`.
  void Members(PathId path, const Inst* root_type, std::vector<uint32_t>& members) const;

 private:
  using TypeSet = std::vector<uint32_t>;  // Sorted indices.

  struct Node {
    PathId parent = kNoPath;
    uint32_t member = kNoMember;
    Shape shape;
    // In place of a shape: the path is lost, and a pointer to these types would misread one that was merged into it.
    const TypeSet* misfits = nullptr;
  };

  bool IsElement(PathId path) const { return nodes_[path].parent != kNoPath && nodes_[path].member == kNoMember; }
  bool MayLeaveItsMember(PathId element) const;
  bool IsVariantOf(const Inst* held, const Inst* pointee);
  PathId Detached(const Shape& shape);
  const TypeSet& MisfitsOf(PathId path);
  PathId LoseBoth(PathId a, PathId b);

  const Module& module_;
  Layout& layout_;
  LayoutComparer comparer_;
  std::vector<Node> nodes_ = {{}, {}, {}};
  std::unordered_map<uint64_t, PathId> ids_;
  std::map<std::tuple<uint32_t, uint32_t, bool>, PathId> floating_ids_;
  std::map<TypeSet, PathId> lost_ids_;
  std::unordered_map<const Inst*, TypeSet> misfits_;
  std::optional<std::unordered_multimap<uint64_t, Inst*>> plain_aggregates_;  // By their number of parts.
  std::unordered_map<uint64_t, bool> variants_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_PATHS_H_
