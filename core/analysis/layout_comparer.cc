#include "core/analysis/layout_comparer.h"

#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

bool HaveSameLength(const Inst* a, const Inst* b) {
  if (IsRuntimeArray(a) || IsRuntimeArray(b)) return a->op() == b->op();
  return ArrayLength(a) == ArrayLength(b) || (PartCount(a) && PartCount(a) == PartCount(b));
}

}  // namespace

uint8_t LayoutComparer::Differences(const Shape& a, const Shape& b) {
  if (a.type == b.type) return layout_.Normalized(a) == layout_.Normalized(b) ? 0 : kPlaces;
  if (IsPointer(a.type) && IsPointer(b.type)) return IsLogicalPointer(a.type) == IsLogicalPointer(b.type) ? 0 : kParts;
  uint8_t found = 0;
  if (IsArray(a.type) && IsArray(b.type)) {
    if (!HaveSameLength(a.type, b.type)) found |= kParts;
    if (layout_.Stride(a) != layout_.Stride(b)) found |= kPlaces;
    found |= Differences(Layout::Part(a, 0), Layout::Part(b, 0));
    return found;
  }
  if (!IsStruct(a.type) || !IsStruct(b.type) || a.type->size() != b.type->size()) return kParts;
  const uint64_t key = PairKey(a.type, b.type);
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  for (uint32_t i = 0; i < a.type->size(); ++i) {
    if (layout_.PartOffset(a, i) != layout_.PartOffset(b, i)) found |= kPlaces;
    found |= Differences(Layout::Part(a, i), Layout::Part(b, i));
  }
  return known_[key] = found;
}

}  // namespace spvlegal
