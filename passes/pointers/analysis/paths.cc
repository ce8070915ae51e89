#include "passes/pointers/analysis/paths.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/ir/query.h"

namespace spvlegal {
namespace {

bool HaveSameMatrixLayout(const Shape& a, const Shape& b) {
  return a.matrix_stride == b.matrix_stride && a.row_major == b.row_major;
}

}  // namespace

PathId Paths::Start(Inst* root_type) {
  const auto [entry, is_new] = ids_.try_emplace(root_type->index(), static_cast<PathId>(nodes_.size()));
  if (is_new) nodes_.push_back({kNoPath, kNoMember, {root_type}});
  return entry->second;
}

PathId Paths::Step(PathId from, uint32_t member) {
  if (from <= kClashingPath) return from;
  if (nodes_[from].misfits) return kLostPath;
  const Shape whole = nodes_[from].shape;
  if (!IsStruct(whole.type)) member = kNoMember;
  const auto [entry, is_new] = ids_.try_emplace((uint64_t{from} << 32) | member, static_cast<PathId>(nodes_.size()));
  if (is_new) nodes_.push_back({from, member, layout_.Normalized(Layout::Part(whole, member))});
  return entry->second;
}

PathId Paths::Floating(Shape shape) {
  shape = layout_.Normalized(shape);
  return shape == Shape{shape.type} ? kLostPath : Detached(shape);
}

PathId Paths::Detached(const Shape& shape) {
  const auto [entry, is_new] = floating_ids_.try_emplace({shape.type->index(), shape.matrix_stride, shape.row_major},
                                                         static_cast<PathId>(nodes_.size()));
  if (is_new) nodes_.push_back({kNoPath, kNoMember, shape});
  return entry->second;
}

PathId Paths::Join(PathId a, PathId b) {
  if (a == b || a == kNoPath || b == kNoPath) return std::max(a, b);
  const Shape first = nodes_[a].shape;
  const Shape second = nodes_[b].shape;
  const uint8_t differences = comparer_.Differences({first.type}, {second.type});
  if (differences == LayoutComparer::kPlaces) return kClashingPath;
  // The pointer's own type may be a variant that does not tell this layout. Always the older type, so that joins
  // settle.
  if (differences == 0 && HasOwnLayout(first.type) && HasOwnLayout(second.type) &&
      HaveSameMatrixLayout(first, second)) {
    return Detached(first.type->index() < second.type->index() ? first : second);
  }
  const auto reduced = [&](PathId path) {
    if (nodes_[path].misfits) return kLostPath;
    return path <= kClashingPath ? path : Floating(nodes_[path].shape);
  };
  const PathId common = reduced(a);
  if (common != reduced(b)) return kClashingPath;
  return common == kLostPath ? LoseBoth(a, b) : common;
}

// The variants of what the path leads to that, by their own layout, have some part elsewhere.
const Paths::TypeSet& Paths::MisfitsOf(PathId path) {
  if (nodes_[path].misfits) return *nodes_[path].misfits;
  Inst* held = nodes_[path].shape.type;
  const auto [known, is_new] = misfits_.try_emplace(held);
  if (!is_new || !HasOwnLayout(held)) return known->second;
  if (!plain_aggregates_) {
    plain_aggregates_.emplace();
    for (Inst* type : module_.interned()) {
      if (IsAggregate(type) && !HasOwnLayout(type)) plain_aggregates_->emplace(PartCount(type).value_or(0), type);
    }
  }
  for (auto [at, end] = plain_aggregates_->equal_range(PartCount(held).value_or(0)); at != end; ++at) {
    Inst* plain = at->second;
    if (IsVariantOf(held, plain) && comparer_.Differences({held}, {plain}) != 0)
      known->second.push_back(plain->index());
  }
  std::ranges::sort(known->second);
  return known->second;
}

// A lost path goes by the pointer's own type, which may yet turn out to be a variant of what `a` or `b` leads to.
PathId Paths::LoseBoth(PathId a, PathId b) {
  TypeSet misfits;
  std::ranges::set_union(MisfitsOf(a), MisfitsOf(b), std::back_inserter(misfits));
  if (misfits.empty()) return kLostPath;
  const auto [entry, is_new] = lost_ids_.try_emplace(std::move(misfits), static_cast<PathId>(nodes_.size()));
  if (is_new) nodes_.push_back({.misfits = &entry->first});
  return entry->second;
}

bool Paths::Clashes(PathId path, const Inst* pointee) const {
  const TypeSet* misfits = nodes_[path].misfits;
  return path == kClashingPath || (misfits && pointee && std::ranges::binary_search(*misfits, pointee->index()));
}

// Raw pointers may walk from one array into the members around it, and rust-gpu writes a cast to what a struct starts
// with as an access chain.
bool Paths::MayLeaveItsMember(PathId element) const {
  const Shape array = nodes_[nodes_[element].parent].shape;
  if (array != Shape{array.type}) return false;
  for (PathId path = element; nodes_[path].parent != kNoPath; path = nodes_[path].parent) {
    if (nodes_[path].member != kNoMember && nodes_[nodes_[path].parent].shape.type->size() > 1) return true;
  }
  return false;
}

PathId Paths::Move(PathId from) const {
  if (from <= kClashingPath) return from;
  return IsElement(from) && !MayLeaveItsMember(from) ? from : kLostPath;
}

// Whether the two have the same parts, and `pointee` says nothing of its own about where they are.
bool Paths::IsVariantOf(const Inst* held, const Inst* pointee) {
  if (held == pointee) return true;
  if (!IsAggregate(held) || held->op() != pointee->op() || PartCount(held) != PartCount(pointee) ||
      HasOwnLayout(pointee)) {
    return false;
  }
  const uint64_t key = PairKey(held, pointee);
  if (!variants_.contains(key)) {
    bool is_variant = true;
    for (uint32_t i = 0; i < (IsStruct(held) ? held->size() : 1); ++i)
      is_variant &= IsVariantOf(held->arg(i), pointee->arg(i));
    variants_[key] = is_variant;
  }
  return variants_[key];
}

PathId Paths::Cast(PathId from, Inst* pointee) {
  if (from <= kClashingPath) return from;
  if (Clashes(from, pointee)) return kClashingPath;
  if (nodes_[from].misfits) return IsAggregate(pointee) ? from : kLostPath;
  if (IsVariantOf(nodes_[from].shape.type, pointee)) return from;
  const auto is_slice_of = [&](PathId array) {
    const Shape shape = nodes_[array].shape;
    return IsArray(shape.type) && IsArray(pointee) && ElementType(shape.type) == ElementType(pointee) &&
           layout_.Stride(shape) == layout_.Stride({pointee}) &&
           (!PartCount(shape.type) || !MayLeaveItsMember(Step(array, 0)));
  };
  // From an element to a slice of its array, or down to what starts at the same byte.
  if (IsElement(from) && is_slice_of(nodes_[from].parent)) return nodes_[from].parent;
  for (PathId path = from;; path = Step(path, 0)) {
    const Shape shape = nodes_[path].shape;
    if (shape.type == pointee || is_slice_of(path)) return path;
    if (!IsComposite(shape.type) || PartCount(shape.type) == 0U || layout_.PartOffset(shape, 0) != 0) return kLostPath;
  }
}

Shape Paths::ShapeOf(PathId path, Inst* pointee) {
  const Shape held = nodes_[path].shape;
  return held.type && IsVariantOf(held.type, pointee) ? held : Shape{pointee, held.matrix_stride, held.row_major};
}

PathId Paths::LayoutOf(PathId path, Inst* pointee) {
  const Shape shape = ShapeOf(path, pointee);
  return shape == Shape{pointee} ? kLostPath : Detached(shape);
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
