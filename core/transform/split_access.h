#ifndef SPVLEGAL_CORE_TRANSFORM_SPLIT_ACCESS_H_
#define SPVLEGAL_CORE_TRANSFORM_SPLIT_ACCESS_H_

#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/analysis/layout.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {

// Takes a load or a store apart, down to the parts that the caller can access whole. A place has a type() and can give
// the place of each Part(). A type without a fixed number of parts counts as having none.

// What is left of an alignment some bytes further on.
inline uint32_t AlignmentAt(int64_t offset, uint32_t alignment) {
  return 1U << std::countr_zero(static_cast<uint64_t>(offset) | alignment);
}

// Bytes from some start.
struct BytePlace {
  Layout* layout;
  Shape shape;
  int64_t offset = 0;

  Inst* type() const { return shape.type; }
  BytePlace Part(uint32_t index) const {
    return {layout, Layout::Part(shape, index), offset + static_cast<int64_t>(layout->PartOffset(shape, index))};
  }
};

// Behind a pointer, whose pointee has the shape of `value_type`. Each part costs an access chain.
struct PointerPlace {
  Builder* builder;
  Inst* pointer;
  Inst* value_type;

  Inst* type() const { return value_type; }
  PointerPlace Part(uint32_t index) const {
    return {builder, builder->AccessChain(pointer, {builder->module().U32(index)}), PartType(value_type, index)};
  }
};

// `load_whole(place)` gives the value there, or null to have it taken apart.
template <typename Place, typename LoadWhole>
Inst* LoadInParts(Builder& builder, const Place& place, const LoadWhole& load_whole) {
  if (Inst* whole = load_whole(place)) return whole;
  std::vector<Operand> parts;
  for (uint32_t i = 0; i < PartCount(place.type()).value_or(0); ++i) {
    parts.emplace_back(LoadInParts(builder, place.Part(i), load_whole));
  }
  return builder.Construct(place.type(), parts);
}

// `store_whole(place, value)` returns false to have the value taken apart.
template <typename Place, typename StoreWhole>
void StoreInParts(Builder& builder, const Place& place, Inst* value, const StoreWhole& store_whole) {
  if (store_whole(place, value)) return;
  for (uint32_t i = 0; i < PartCount(place.type()).value_or(0); ++i) {
    Inst* part = builder.Extract(value, i);
    StoreInParts(builder, place.Part(i), part, store_whole);
  }
}

// Replaces a load or a store by its parts.
template <typename Place, typename LoadWhole, typename StoreWhole>
void SplitAccess(Builder& builder, Inst* access, const Place& place, const LoadWhole& load_whole,
                 const StoreWhole& store_whole) {
  builder.Before(access);
  if (access->op() == spv::OpLoad) return builder.Replace(access, LoadInParts(builder, place, load_whole));
  StoreInParts(builder, place, StoreOp(access).value(), store_whole);
  access->Erase();
}

enum class Verdict : uint8_t { kWhole, kInParts, kImpossible };

// The same walk without code: whether `judge(place)` takes each part in the end.
template <typename Judge>
bool CanSplit(const BytePlace& place, const Judge& judge) {
  const Verdict verdict = judge(place);
  if (verdict != Verdict::kInParts) return verdict == Verdict::kWhole;
  const std::optional<uint64_t> count = PartCount(place.type());
  for (uint32_t i = 0; i < count.value_or(0); ++i) {
    if (!CanSplit(place.Part(i), judge)) return false;
  }
  return count.has_value();
}

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TRANSFORM_SPLIT_ACCESS_H_
