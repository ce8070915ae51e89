#ifndef SPVLEGAL_CORE_TRANSFORM_CHAIN_STEPS_H_
#define SPVLEGAL_CORE_TRANSFORM_CHAIN_STEPS_H_

#include <cstdint>
#include <optional>

#include "core/analysis/layout.h"
#include "core/ir/views.h"

namespace spvlegal {

// What one operand of an access chain adds to the address.
struct ChainStep {
  enum Kind : uint8_t {
    kObjects,  // The first operand of an OpPtrAccessChain: `index * bytes`.
    kElement,  // Of an array, a vector or a matrix: `index * bytes`.
    kMember,   // Of a struct: `bytes`.
  };

  Kind kind;
  Inst* index;
  uint64_t bytes;
  uint32_t member;  // 0 unless it is of a struct.
  Shape from;
  Shape to;

  // None if the index is not a constant. It wraps.
  std::optional<uint64_t> ConstantBytes() const {
    if (kind == kMember) return bytes;
    const std::optional<int64_t> count = SignedConstant(index);
    return count ? std::optional(static_cast<uint64_t>(*count) * bytes) : std::nullopt;
  }
};

// Visits the steps of a chain whose base points to `shape`, and returns what it leads to. All that turns a chain into
// bytes goes through this, so that it agrees on every stride.
template <typename Visit>
Shape ForEachStep(Layout& layout, const Inst* inst, Shape shape, Visit visit) {
  const ChainOp chain(inst);
  if (Inst* element = chain.element()) {
    visit(ChainStep{ChainStep::kObjects, element, layout.PointerStride(chain.base()->type()), 0, shape, shape});
  }
  for (const Operand& operand : chain.indices()) {
    if (!IsComposite(shape.type)) break;
    Inst* index = operand.id();
    const bool is_member = IsStruct(shape.type);
    const auto member = static_cast<uint32_t>(is_member ? ConstantBits(index).value_or(0) : 0);
    const Shape part = Layout::Part(shape, member);
    visit(is_member ? ChainStep{ChainStep::kMember, index, layout.PartOffset(shape, member), member, shape, part}
                    : ChainStep{ChainStep::kElement, index, layout.Stride(shape), 0, shape, part});
    shape = part;
  }
  return shape;
}

template <typename Visit>
Shape ForEachStep(Layout& layout, const Inst* chain, Visit visit) {
  return ForEachStep(layout, chain, {Pointee(ChainOp(chain).base()->type())}, visit);
}

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TRANSFORM_CHAIN_STEPS_H_
