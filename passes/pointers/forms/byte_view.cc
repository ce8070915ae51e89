#include "passes/pointers/forms/byte_view.h"

#include "core/ir/clspv_host.h"
#include "core/ir/query.h"
#include "passes/pointers/resources.h"

namespace spvlegal {
namespace {

uint32_t WidthOf(const Inst* scalar_type) { return IsBool(scalar_type) ? 8 : BitWidth(scalar_type); }

Inst* BytePointer(Builder& builder, Storage& storage, const Access& access, Inst* first, uint32_t position) {
  return storage.ViewElement(access, builder.module().IntType(8), builder.Binary(spv::OpIAdd, first, position));
}

}  // namespace

bool NeedsByteView(PassContext& context, const Root& root, Inst* scalar_type, const Offset& offset) {
  return IsForClvk(context.module(), context.options()) && context.options().BindsExactSizes(8) &&
         IsStorageBuffer(root.variable) && IsScalar(scalar_type) &&
         (WidthOf(scalar_type) % 32 != 0 || !offset.congruence().IsMultipleOf(4));
}

Inst* LoadByBytes(Builder& builder, Storage& storage, const Access& access, const Offset& offset, Inst* scalar_type) {
  const uint32_t width = WidthOf(scalar_type);
  Inst* integer = builder.module().IntType(width);
  Inst* first = offset.InBytes(builder);
  Inst* value = nullptr;
  for (uint32_t shift = 0; shift < width; shift += 8) {
    Inst* byte = storage.Load(access, BytePointer(builder, storage, access, first, shift / 8));
    Inst* placed = builder.Binary(spv::OpShiftLeftLogical, builder.ResizeInt(integer, byte), shift);
    value = value ? builder.Binary(spv::OpBitwiseOr, value, placed) : placed;
  }
  if (IsBool(scalar_type)) return builder.Compare(spv::OpINotEqual, value, builder.module().Null(integer));
  return builder.Bitcast(scalar_type, value);
}

void StoreByBytes(Builder& builder, Storage& storage, const Access& access, const Offset& offset, Inst* scalar) {
  Module& module = builder.module();
  const uint32_t width = WidthOf(scalar->type());
  Inst* integer = module.IntType(width);
  Inst* bits = IsBool(scalar->type()) ? builder.Select(scalar, module.Int(integer, 1), module.Null(integer))
                                      : builder.Bitcast(integer, scalar);
  Inst* first = offset.InBytes(builder);
  for (uint32_t shift = 0; shift < width; shift += 8) {
    Inst* byte = builder.ResizeInt(module.IntType(8), builder.Binary(spv::OpShiftRightLogical, bits, shift));
    storage.Store(access, BytePointer(builder, storage, access, first, shift / 8), byte);
  }
}

}  // namespace spvlegal
