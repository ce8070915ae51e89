#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_SPECIALIZED_LAYOUT_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_SPECIALIZED_LAYOUT_H_

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"

namespace spvlegal {

// Sizes and offsets in types that hold an array whose length the host sets. They are 32-bit specialization constants,
// and count in units of the alignment of the type that they measure or lead to.
class SpecializedLayout {
 public:
  SpecializedLayout(Module& module, Layout& layout) : module_(module), layout_(layout) {}

  // Whether the size of the type is specializable.
  bool IsOpen(const Inst* type) { return is_open_(type); }
  // Whether the place of some part is.
  bool HasOpenOffsets(const Inst* type);
  // With the padding, of a type that is open.
  Inst* Size(Inst* type);
  // Null for a member that follows nothing open.
  Inst* MemberOffset(Inst* struct_type, uint32_t member);

  // (value + unit - 1) / unit and value * factor, for constants.
  Inst* DivideUp(Inst* value, uint64_t unit);
  Inst* Times(Inst* value, uint64_t factor);

 private:
  Inst* Apply(spv::Op op, Inst* a, Inst* b);
  Inst* Bytes(const Shape& shape);
  // The offset of each member, and then the size.
  const std::vector<Inst*>& Places(Inst* struct_type);

  Module& module_;
  Layout& layout_;
  TypeContains is_open_{
      [](const Inst* type) { return Is(type, spv::OpTypeArray) && IsSpecConstant(ArrayLength(type)); }};
  std::unordered_map<const Inst*, std::vector<Inst*>> places_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_SPECIALIZED_LAYOUT_H_
