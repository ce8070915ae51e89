#include "passes/pointers/resources.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "core/ir/clspv_host.h"
#include "core/ir/descriptor.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// Narrow integers in workgroup memory grow to words unless their capability is allowed. Up to this size that is
// better than atomics for each store; beyond it the memory might not fit.
constexpr uint64_t kMaxWidenedWorkgroupBytes = 1024;

bool IsOddInteger(const Inst* type) {
  return IsInt(type) && (!std::has_single_bit(BitWidth(type)) || BitWidth(type) < 8 || BitWidth(type) > 64);
}

bool EndsInRuntimeArray(const Inst* type) {
  while (IsStruct(type) && type->size() != 0) type = type->arg(type->size() - 1);
  return IsRuntimeArray(type);
}

// Its initializer outlives the pass that computes null device addresses, which have no constant.
bool IsFilledLate(const Inst* variable) {
  return Is(variable, spv::OpVariable) && StorageOf(variable) == spv::StorageClassWorkgroup &&
         VariableOp(variable).initializer();
}

spv::Capability NarrowStorage(const Inst* variable, uint32_t width) {
  if (StorageOf(variable) == spv::StorageClassPushConstant) {
    return width == 8 ? spv::CapabilityStoragePushConstant8 : spv::CapabilityStoragePushConstant16;
  }
  if (IsStorageBuffer(variable)) {
    return width == 8 ? spv::CapabilityStorageBuffer8BitAccess : spv::CapabilityStorageBuffer16BitAccess;
  }
  return width == 8 ? spv::CapabilityUniformAndStorageBuffer8BitAccess
                    : spv::CapabilityUniformAndStorageBuffer16BitAccess;
}

}  // namespace

bool IsArrayOfBlocks(const Inst* type) {
  return IsArray(type) && PartCount(type) && !type->Has(spv::DecorationArrayStride) &&
         (IsBlock(ElementType(type)) || IsArrayOfBlocks(ElementType(type)));
}

uint32_t BufferCount(const Inst* type, const Inst* buffer) {
  if (type == buffer) return 1;
  if (!buffer || !IsArray(type)) return 0;
  return static_cast<uint32_t>(PartCount(type).value_or(0)) * BufferCount(ElementType(type), buffer);
}

bool HasExplicitLayout(const Inst* variable) {
  const spv::StorageClass storage = StorageOf(variable);
  return storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform ||
         storage == spv::StorageClassPushConstant || storage == spv::StorageClassShaderRecordBufferKHR;
}

SizeRule SizeRuleFor(SizeRule::Kind kind, const Inst* buffer) {
  return {kind, buffer->DecorationValue(spv::DecorationDescriptorSet).value_or(0),
          buffer->DecorationValue(spv::DecorationBinding).value_or(0)};
}

bool IsStorageBuffer(const Inst* variable) {
  return StorageOf(variable) == spv::StorageClassStorageBuffer ||
         (StorageOf(variable) == spv::StorageClassUniform && ContentType(variable)->Has(spv::DecorationBufferBlock));
}

bool IsHandleVariable(const Inst* variable) {
  const Inst* type = InnermostElement(Pointee(variable->type()));
  return StorageOf(variable) == spv::StorageClassUniformConstant && IsHandle(type);
}

bool IsBufferArray(const Inst* variable) {
  const Inst* type = Pointee(variable->type());
  const bool is_descriptor =
      StorageOf(variable) == spv::StorageClassStorageBuffer || StorageOf(variable) == spv::StorageClassUniform;
  return is_descriptor && IsArray(type) &&
         (IsBlock(ElementType(type)) || EndsInRuntimeArray(ElementType(type)) || IsArrayOfBlocks(ElementType(type)));
}

bool HasOpenRowsOfBuffers(const Inst* variable) {
  if (StorageOf(variable) != spv::StorageClassStorageBuffer && StorageOf(variable) != spv::StorageClassUniform)
    return false;
  bool is_open = false;
  const Inst* type = Pointee(variable->type());
  if (!IsArray(type)) return false;
  for (type = ElementType(type); IsArray(type) && !type->Has(spv::DecorationArrayStride); type = ElementType(type))
    is_open |= IsOpenArray(type);
  return is_open && IsBlock(type);
}

bool IsNestedBufferArray(const Inst* variable) {
  return IsBufferArray(variable) && IsArrayOfBlocks(ElementType(Pointee(variable->type())));
}

Inst* ContentType(const Inst* variable) {
  Inst* type = Pointee(variable->type());
  if (!IsBufferArray(variable)) return type;
  return IsArrayOfBlocks(ElementType(type)) ? InnermostElement(type) : ElementType(type);
}

Inst* BufferArrayOf(Module& module, const Inst* variable, Inst* content) {
  Inst* array = Pointee(variable->type());
  if (!IsNestedBufferArray(variable)) return module.ArrayType(content, ArrayLength(array));
  const uint32_t count = BufferCount(array, InnermostElement(array));
  return module.ArrayType(content, count == 0 ? nullptr : module.U32(count));
}

TypeRules::TypeRules(PassContext& context, bool by_scalars)
    : context_(context),
      layout_(context.layout()),
      by_scalars_(by_scalars),
      scalar_layout_(by_scalars || context.options().target.scalar_block_layout),
      needs_new_type_([](const Inst* type) {
        return IsReference(type) || IsOddInteger(type) || Lanes(type) > 4 || IsVoid(type) ||
               (IsArray(type) && PartCount(type) == 0U);
      }),
      has_narrow_integers_([](const Inst* type) { return IsInt(type) && BitWidth(type) < 32; }) {}

bool TypeRules::IsAvailable(spv::Capability capability) const {
  return context_.options().Allows(capability) ||
         (context_.module().AsksFor(capability) && !context_.options().Forbids(capability));
}

bool TypeRules::CanHoldNarrow(const Inst* variable, const Inst* scalar) {
  const uint32_t width = BitWidth(scalar);
  if (IsStorageBuffer(variable) && IsForClvk(context_.module(), context_.options()) &&
      context_.options().BindsExactSizes(width)) {
    return true;
  }
  if (HasExplicitLayout(variable)) {
    const spv::Capability wider = width == 8 ? spv::CapabilityUniformAndStorageBuffer8BitAccess
                                             : spv::CapabilityUniformAndStorageBuffer16BitAccess;
    return IsAvailable(NarrowStorage(variable, width)) || (IsStorageBuffer(variable) && IsAvailable(wider));
  }
  if (StorageOf(variable) != spv::StorageClassWorkgroup || IsFloat(scalar)) return true;
  Inst* type = Pointee(variable->type());
  const bool is_small = (!IsArray(type) || PartCount(type)) && layout_.Size(type) <= kMaxWidenedWorkgroupBytes;
  return is_small || IsAvailable(width == 8 ? spv::CapabilityInt8 : spv::CapabilityInt16);
}

bool TypeRules::CanHold(const Inst* variable, const Inst* scalar) {
  if (IsOddInteger(scalar)) return false;
  if ((IsInt(scalar) || IsFloat(scalar)) && BitWidth(scalar) < 32) return CanHoldNarrow(variable, scalar);
  if (IsDeviceAddress(scalar) && IsFilledLate(variable)) return false;
  if (!HasExplicitLayout(variable)) return true;
  if (IsInt(scalar)) return BitWidth(scalar) == 32 || !context_.options().Forbids(spv::CapabilityInt64);
  return IsFloat(scalar) || IsDeviceAddress(scalar);
}

bool TypeRules::CanKeepType(const Inst* variable) {
  Inst* type = ContentType(variable);
  if (IsHandleVariable(variable)) return !IsArray(type) || !IsArray(ElementType(type));
  if (needs_new_type_(type) || (IsFilledLate(variable) && has_address_(type))) return false;
  if (!HasExplicitLayout(variable)) {
    return StorageOf(variable) != spv::StorageClassWorkgroup || IsBlock(type) || !has_narrow_integers_(type) ||
           CanHold(variable, context_.module().IntType(8));
  }
  const bool is_uniform = StorageOf(variable) == spv::StorageClassUniform && !IsStorageBuffer(variable);
  if (has_runtime_array_(type) && !IsStorageBuffer(variable)) return false;
  return IsLaidOut({type}, {variable, is_uniform && !scalar_layout_, scalar_layout_}, true);
}

bool TypeRules::NeedsScalarLayout(const Inst* variable) {
  const Shape content = {ContentType(variable)};
  return IsLaidOut(content, {variable, false, true}, true) && !IsLaidOut(content, {variable, false, false}, true);
}

bool TypeRules::CanAddress(const Inst* pointer_type) {
  Inst* type = Pointee(pointer_type);
  return !IsAggregate(type) || IsLaidOut({type}, {pointer_type, false, scalar_layout_}, true);
}

uint32_t TypeRules::RequiredAlignment(const Shape& shape, const BlockRules& rules) {
  Inst* type = shape.type;
  if (!IsComposite(type)) return IsPointer(type) ? 8 : layout_.Alignment(type);
  if (!rules.is_scalar) {
    return std::max(layout_.Alignment(shape), rules.rounds_to_16 && !IsVector(type) ? 16U : 1U);
  }
  if (!IsStruct(type)) return RequiredAlignment({ElementType(type)}, rules);
  if (!scalar_alignments_.contains(type)) {
    uint32_t alignment = 1;
    for (const Operand& member : type->operands())
      alignment = std::max(alignment, RequiredAlignment({member.id()}, rules));
    scalar_alignments_[type] = alignment;
  }
  return scalar_alignments_[type];
}

bool TypeRules::IsLaidOut(const Shape& shape, const BlockRules& rules, bool is_outermost) {
  Inst* type = shape.type;
  if (IsStruct(type)) {
    const uint64_t key = (uint64_t{type->index()} << 32) | (uint64_t{StorageOf(rules.variable)} << 3) |
                         (rules.is_scalar ? 4 : 0) | (IsStorageBuffer(rules.variable) ? 2 : 0) | (is_outermost ? 1 : 0);
    if (!laid_out_structs_.contains(key)) {
      const bool answer = AreMembersLaidOut(type, rules, is_outermost);
      laid_out_structs_[key] = answer;
    }
    return laid_out_structs_[key];
  }
  if (IsMatrix(type)) {
    const uint32_t stride = layout_.MatrixStride(shape);
    const uint32_t run =
        shape.row_major ? static_cast<uint32_t>(PartCount(type).value_or(0)) : Lanes(ElementType(type));
    return stride % RequiredAlignment(shape, rules) == 0 && stride >= run * layout_.Size(ScalarOf(ElementType(type))) &&
           CanHold(rules.variable, ScalarOf(ElementType(type)));
  }
  if (!IsArray(type)) return CanHold(rules.variable, ScalarOf(type));
  const Shape element = Layout::Part(shape, 0);
  const uint64_t stride = layout_.Stride(shape);
  return stride != 0 && stride < (uint64_t{1} << 32) && stride % RequiredAlignment(shape, rules) == 0 &&
         stride >= layout_.Size(element) && !has_runtime_array_(element.type) && IsLaidOut(element, rules, false);
}

// `knows_line`: whether the offset also tells where in a 16-byte line the member is.
bool TypeRules::IsPlaced(const Shape& member, uint64_t offset, const BlockRules& rules, bool knows_line) {
  if (offset % RequiredAlignment(member, rules) == 0) return true;
  if (!IsVector(member.type) || !knows_line || context_.options().target.vulkan_minor == 0) return false;
  const uint64_t size = layout_.Size(member);
  const bool straddles = size <= 16 ? offset / 16 != (offset + size - 1) / 16 : offset % 16 != 0;
  return offset % layout_.Size(ElementType(member.type)) == 0 && !straddles;
}

bool TypeRules::AreMembersLaidOut(Inst* struct_type, const BlockRules& rules, bool is_outermost) {
  const Shape whole = {struct_type};
  std::vector<uint32_t> order(struct_type->size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t member) { return layout_.PartOffset(whole, member); });
  const bool knows_line = is_outermost || RequiredAlignment(whole, rules) >= 16;
  uint64_t free_from = 0;
  for (const uint32_t index : order) {
    const Shape member = Layout::Part(whole, index);
    const uint64_t offset = layout_.PartOffset(whole, index);
    if (by_scalars_ && layout_.Size(member) == 0 && !has_runtime_array_(member.type)) continue;
    const bool is_tail =
        is_outermost && IsRuntimeArray(member.type) && index == order.back() && index + 1 == order.size();
    if (offset < free_from || offset >= (uint64_t{1} << 32) || !IsPlaced(member, offset, rules, knows_line) ||
        (!is_tail && (has_runtime_array_(member.type) || layout_.Size(member) == 0)) ||
        !IsLaidOut(member, rules, false)) {
      return false;
    }
    free_from = offset + layout_.Size(member);
    // Nothing may start in the padding at the end of a struct, an array or a matrix.
    if (IsComposite(member.type) && !IsVector(member.type)) {
      free_from = RoundUp(free_from, RequiredAlignment(member, rules));
    }
  }
  return true;
}

}  // namespace spvlegal
