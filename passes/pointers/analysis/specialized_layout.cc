#include "passes/pointers/analysis/specialized_layout.h"

#include <algorithm>
#include <utility>

namespace spvlegal {

bool SpecializedLayout::HasOpenOffsets(const Inst* type) {
  if (!IsOpen(type)) return false;
  if (IsArray(type)) return IsOpen(ElementType(type));
  return std::ranges::any_of(type->operands().first(type->size() - 1),
                             [&](Operand member) { return IsOpen(member.id()); }) ||
         HasOpenOffsets(type->arg(type->size() - 1));
}

Inst* SpecializedLayout::Apply(spv::Op op, Inst* a, Inst* b) {
  if (ConstantBits(b) == (op == spv::OpIAdd ? 0U : 1U)) return a;
  return module_.Intern(spv::OpSpecConstantOp, module_.U32Type(), {Lit(op), a, b});
}

Inst* SpecializedLayout::Times(Inst* value, uint64_t factor) {
  return Apply(spv::OpIMul, value, module_.Int(module_.U32Type(), factor));
}

Inst* SpecializedLayout::DivideUp(Inst* value, uint64_t unit) {
  Inst* sum = Apply(spv::OpIAdd, value, module_.Int(module_.U32Type(), unit - 1));
  return Apply(spv::OpUDiv, sum, module_.Int(module_.U32Type(), unit));
}

Inst* SpecializedLayout::Bytes(const Shape& shape) {
  Inst* type = shape.type;
  if (!IsOpen(type)) return module_.Int(module_.U32Type(), layout_.PaddedSize(shape));
  if (IsStruct(type)) return Times(Places(type).back(), layout_.Alignment(type));
  Inst* length = IsRuntimeArray(type) ? module_.U32(0) : ArrayLength(type);
  if (BitWidth(length->type()) != 32) {
    length = module_.Intern(spv::OpSpecConstantOp, module_.U32Type(), {Lit(spv::OpUConvert), length});
  }
  Inst* stride =
      IsOpen(ElementType(type)) ? Bytes(Layout::Part(shape, 0)) : module_.Int(module_.U32Type(), layout_.Stride(shape));
  return Apply(spv::OpIMul, length, stride);
}

Inst* SpecializedLayout::Size(Inst* type) { return DivideUp(Bytes({type}), layout_.Alignment(type)); }

Inst* SpecializedLayout::MemberOffset(Inst* struct_type, uint32_t member) {
  return IsOpen(struct_type) ? Places(struct_type)[member] : nullptr;
}

const std::vector<Inst*>& SpecializedLayout::Places(Inst* struct_type) {
  if (const auto found = places_.find(struct_type); found != places_.end()) return found->second;
  std::vector<Inst*> places;
  Inst* end = nullptr;  // From the first open member on.
  for (uint32_t i = 0; i < struct_type->size(); ++i) {
    const Shape member = Layout::Part({struct_type}, i);
    const uint32_t alignment = layout_.Alignment(member);
    places.push_back(end ? DivideUp(end, alignment) : nullptr);
    if (!end && !IsOpen(member.type)) continue;
    Inst* start =
        end ? Times(places.back(), alignment) : module_.Int(module_.U32Type(), layout_.PartOffset({struct_type}, i));
    end = Apply(spv::OpIAdd, Bytes(member), start);
  }
  places.push_back(DivideUp(end, layout_.Alignment(struct_type)));
  return places_.emplace(struct_type, std::move(places)).first->second;
}

}  // namespace spvlegal
