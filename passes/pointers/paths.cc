#include "passes/pointers/paths.h"

#include <algorithm>

#include "core/ir/query.h"

namespace spvlegal {

PathId Paths::Start(Inst* root_type) {
  const auto [entry, is_new] = ids_.try_emplace(root_type->index(), static_cast<PathId>(nodes_.size()));
  if (is_new) nodes_.push_back({kNoPath, kNoMember, {root_type}});
  return entry->second;
}

PathId Paths::Step(PathId from, uint32_t member) {
  if (from <= kLostPath) return from;
  const Shape whole = nodes_[from].shape;
  if (!IsComposite(whole.type) || (IsStruct(whole.type) && member >= whole.type->size())) return kLostPath;
  if (!IsStruct(whole.type)) member = kNoMember;
  const auto [entry, is_new] = ids_.try_emplace((uint64_t{from} << 32) | member, static_cast<PathId>(nodes_.size()));
  if (is_new) {
    Shape part = Layout::Part(whole, member);
    if (!part.row_major && part.matrix_stride == layout_.Alignment(part.type)) part.matrix_stride = 0;
    nodes_.push_back({from, member, part});
  }
  return entry->second;
}

PathId Paths::Move(PathId from) const { return from == kNoPath || IsElement(from) ? from : kLostPath; }

PathId Paths::Cast(PathId from, Inst* pointee) {
  if (from <= kLostPath) return from;
  const auto is_like = [&](const Shape& shape) {
    if (shape.type == pointee || !IsArray(shape.type) || !IsArray(pointee)) return shape.type == pointee;
    return shape.type->arg(0) == pointee->arg(0) && layout_.Stride(shape) == layout_.Stride({pointee});
  };
  // From an element to a slice of its array, or down to what starts at the same byte.
  if (IsElement(from) && is_like(nodes_[nodes_[from].parent].shape)) return nodes_[from].parent;
  for (PathId path = from;; path = Step(path, 0)) {
    const Shape shape = nodes_[path].shape;
    if (is_like(shape)) return path;
    if (!IsComposite(shape.type) || PartCount(shape.type) == 0U || layout_.PartOffset(shape, 0) != 0) return kLostPath;
    // Walking a struct as if it were its first member's array leaves that array.
    if (IsStruct(shape.type) && shape.type->size() > 1 && shape.type->arg(0) != pointee) return kLostPath;
  }
}

Shape Paths::ShapeOf(PathId path, Inst* pointee) const {
  return {pointee, nodes_[path].shape.matrix_stride, nodes_[path].shape.row_major};
}

void Paths::Members(PathId path, const Inst* root_type, std::vector<uint32_t>& members) const {
  members.clear();
  for (; nodes_[path].parent != kNoPath; path = nodes_[path].parent) {
    if (nodes_[path].member != kNoMember) members.push_back(nodes_[path].member);
  }
  if (nodes_[path].shape.type != root_type) members.clear();
  std::ranges::reverse(members);
}

}  // namespace spvlegal
