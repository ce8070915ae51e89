#include "core/analysis/layout.h"

#include <algorithm>
#include <bit>

#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

uint32_t Columns(const Inst* matrix_type) { return matrix_type->literal(1); }

uint64_t Times(uint64_t count, uint64_t size) {
  return size != 0 && count > Layout::kHuge / size ? Layout::kHuge : count * size;
}

uint64_t DefaultLength(const Inst* array_type) {
  if (IsRuntimeArray(array_type)) return 0;
  const Inst* length = ArrayLength(array_type);
  return length->op() == spv::OpSpecConstant ? length->literal(0) : ConstantBits(length).value_or(1);
}

}  // namespace

uint64_t Layout::Size(const Shape& shape) {
  Inst* type = shape.type;
  switch (type->op()) {
    case spv::OpTypeVoid: return 0;
    case spv::OpTypeBool: return 1;
    case spv::OpTypeInt:
    case spv::OpTypeFloat: return (BitWidth(type) + 7) / 8;
    case spv::OpTypeVector: return Times(Lanes(type) - 1, Stride(shape)) + Size(ElementType(type));
    case spv::OpTypeMatrix:
      return Times(shape.row_major ? Lanes(ElementType(type)) : Columns(type), MatrixStride(shape));
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray: return Times(DefaultLength(type), Stride(shape));
    case spv::OpTypeStruct: return Of(type).size;
    case spv::OpTypeSampledImage: return uint64_t{2} * module_.pointer_bytes;
    default: return IsDeviceAddress(type) ? 8 : module_.pointer_bytes;
  }
}

uint32_t Layout::Alignment(const Shape& shape) {
  Inst* type = shape.type;
  switch (type->op()) {
    case spv::OpTypeVoid: return 1;
    case spv::OpTypeBool:
    case spv::OpTypeInt:
    case spv::OpTypeFloat: return std::bit_ceil(static_cast<uint32_t>(Size(type)));
    case spv::OpTypeVector: return Alignment(ElementType(type)) * std::bit_ceil(Lanes(type));
    case spv::OpTypeMatrix: {
      Inst* column = ElementType(type);
      return Alignment(ElementType(column)) * std::bit_ceil(shape.row_major ? Columns(type) : Lanes(column));
    }
    case spv::OpTypeArray:
    case spv::OpTypeRuntimeArray: return Alignment(Part(shape, 0));
    case spv::OpTypeStruct: return Of(type).alignment;
    default: return IsDeviceAddress(type) ? 8 : module_.pointer_bytes;
  }
}

uint64_t Layout::PaddedSize(const Shape& shape) {
  // Given offsets may be tighter than the default alignment, as in an array of three floats and a vec3.
  const bool is_given = IsArray(shape.type) || StatedSize(shape.type) != 0 ||
                        (IsStruct(shape.type) && shape.type->Has(spv::DecorationCPacked));
  return is_given ? Size(shape) : RoundUp(Size(shape), Alignment(shape));
}

uint32_t Layout::MatrixStride(const Shape& matrix) {
  return matrix.matrix_stride != 0 ? matrix.matrix_stride : Alignment(matrix);
}

uint64_t Layout::Stride(const Shape& composite) {
  Inst* type = composite.type;
  if (IsMatrix(type)) return composite.row_major ? Size(ElementType(ElementType(type))) : MatrixStride(composite);
  if (IsVector(type)) return composite.row_major ? composite.matrix_stride : PaddedSize({ElementType(type)});
  const std::optional<uint32_t> given = type->DecorationValue(spv::DecorationArrayStride);
  return given && !IsHandle(ElementType(type)) ? *given : PaddedSize(Part(composite, 0));
}

uint64_t Layout::PointerStride(const Inst* pointer_type) {
  Inst* pointee = Pointee(pointer_type);
  const std::optional<uint32_t> given = pointer_type->DecorationValue(spv::DecorationArrayStride);
  if (given && !IsHandle(pointee)) return *given;
  if (module_.semantics.has_c_layout || (!IsStruct(pointee) && Lanes(pointee) != 3)) return PaddedSize({pointee});
  // Languages differ in how they pad these. The producer's arrays of the type tell.
  if (!element_strides_) {
    element_strides_.emplace();
    for (const Inst* type : module_.interned()) {
      const std::optional<uint32_t> stride =
          IsArray(type) ? type->DecorationValue(spv::DecorationArrayStride) : std::nullopt;
      if (!stride) continue;
      uint32_t& least = element_strides_->try_emplace(ElementType(type), *stride).first->second;
      least = std::min(least, *stride);
    }
  }
  const auto found = element_strides_->find(pointee);
  return found != element_strides_->end() ? found->second : PaddedSize({pointee});
}

uint64_t Layout::PartOffset(const Shape& composite, uint64_t index) {
  return IsStruct(composite.type) ? Of(composite.type).offsets[index] : Times(index, Stride(composite));
}

Shape Layout::Part(const Shape& composite, uint64_t index) {
  Inst* part = PartType(composite.type, index);
  if (IsStruct(composite.type)) {
    if (!IsMatrix(InnermostElement(part))) return {part};
    const auto member = static_cast<uint32_t>(index);
    return {part, composite.type->DecorationValue(spv::DecorationMatrixStride, member).value_or(0),
            composite.type->Has(spv::DecorationRowMajor, member)};
  }
  if (IsArray(composite.type)) return {part, composite.matrix_stride, composite.row_major};
  if (!IsMatrix(composite.type) || !composite.row_major) return {part};
  const uint32_t default_stride = BitWidth(part) / 8 * std::bit_ceil(Columns(composite.type));
  return {part, composite.matrix_stride != 0 ? composite.matrix_stride : default_stride, true};
}

const Layout::StructLayout& Layout::Of(Inst* struct_type) {
  if (const auto found = structs_.find(struct_type); found != structs_.end()) return found->second;
  const bool packed = struct_type->Has(spv::DecorationCPacked);
  // A sampled image takes more room here than any producer reckons with, and has no bytes that could be observed.
  const bool trusts_offsets = std::ranges::none_of(
      struct_type->operands(), [](Operand member) { return member.id()->op() == spv::OpTypeSampledImage; });
  StructLayout layout;
  bool all_given = true;
  for (uint32_t i = 0; i < struct_type->size(); ++i) {
    const Shape member = Part({struct_type}, i);
    const uint32_t alignment = packed ? 1 : Alignment(member);
    const std::optional<uint32_t> given = struct_type->DecorationValue(spv::DecorationOffset, i);
    all_given &= given.has_value();
    const uint64_t offset = given && trusts_offsets ? *given : RoundUp(layout.size, alignment);
    // In OpenCL C a three-lane vector is as large as a four-lane one. Nothing starts in a struct's tail.
    const bool is_padded = module_.semantics.has_c_layout || (!given && IsStruct(member.type));
    uint64_t size = is_padded ? PaddedSize(member) : Size(member);
    if (const auto reserved = reserved_.find({struct_type, i}); reserved != reserved_.end()) {
      size = std::max(size, reserved->second);
    }
    layout.offsets.push_back(offset);
    layout.size = std::min(kHuge, std::max(layout.size, offset + size));
    layout.alignment = std::max(layout.alignment, alignment);
  }
  if (!all_given) layout.size = RoundUp(layout.size, layout.alignment);
  layout.size = std::max<uint64_t>(layout.size, StatedSize(struct_type));
  return structs_.emplace(struct_type, std::move(layout)).first->second;
}

void Layout::Reserve(const Inst* struct_type, uint32_t member, uint64_t bytes) {
  reserved_[{struct_type, member}] = std::min(bytes, kHuge);
  Forget();
}

void Layout::Inherit(const Inst* from, const Inst* to) {
  if (const uint64_t extent = extents_.Get(from)) extents_[to] = extent;
  for (auto each = reserved_.lower_bound({from, 0}); each != reserved_.end() && each->first.first == from; ++each) {
    reserved_[{to, each->first.second}] = each->second;
  }
}

bool MayEndInDiscriminant(const Module& module, Layout& layout, Inst* type) {
  if (module.semantics.has_c_layout || module.from_zig) return false;
  while (IsStruct(type) && type->size() != 0 && HasOwnLayout(type) && StatedSize(type) == 0) {
    uint32_t last = 0;
    for (uint32_t i = 1; i < type->size(); ++i) {
      if (layout.PartOffset({type}, i) > layout.PartOffset({type}, last) || layout.Size(type->arg(last)) == 0) last = i;
    }
    if (!IsComposite(type->arg(last))) return type->size() == 1 && !IsBlock(type);
    type = type->arg(last);
  }
  return false;
}

}  // namespace spvlegal
