#include "passes/pointers/forms/device_form.h"

#include <algorithm>
#include <bit>

#include "core/analysis/layout.h"
#include "core/ir/builder.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/split_access.h"
#include "passes/pointers/forms/expand_atomics.h"

namespace spvlegal {
namespace {

class DeviceForm {
 public:
  DeviceForm(PassContext& context, const Access& access)
      : module_(context.module()), layout_(context.layout()), b_(module_), access_(access) {}

  void Emit() {
    Inst* inst = access_.inst;
    address_ = b_.Before(inst).Bitcast(module_.IntType(64), access_.address->Current());
    if (access_.kind == AccessKind::kAtomic && layout_.Size(access_.shape) < 4) return EmitAtomicInWord();
    if (access_.kind != AccessKind::kLoad && access_.kind != AccessKind::kStore) {
      return inst->set_operand(access_.operand, PointerTo(access_.shape.type, 0));
    }
    operands_ = MemoryOperandsOf(inst);
    if (operands_.alignment == 0) operands_.alignment = layout_.Alignment(access_.shape);
    SplitAccess(
        b_, inst, BytePlace{&layout_, access_.shape}, [this](const BytePlace& part) { return LoadPart(part); },
        [this](const BytePlace& part, Inst* value) { return StorePart(part, value); });
  }

 private:
  void EmitAtomicInWord() {
    Inst* byte = b_.Binary(spv::OpBitwiseAnd, b_.ResizeInt(module_.U32Type(), address_), 3);
    address_ = b_.Binary(spv::OpBitwiseAnd, address_, ~uint64_t{3});
    Inst* word = PointerTo(module_.U32Type(), 0);
    ExpandAtomicOnPart(b_, access_.inst, access_.shape.type, word, b_.Binary(spv::OpShiftLeftLogical, byte, 3));
  }

  uint32_t AlignmentOf(int64_t offset) const { return AlignmentAt(offset, operands_.alignment); }

  Inst* PointerTo(Inst* type, int64_t offset) {
    Inst* address = b_.Binary(spv::OpIAdd, address_, static_cast<uint64_t>(offset));
    return b_.Emit(spv::OpConvertUToPtr, module_.PointerType(spv::StorageClassPhysicalStorageBuffer, type), {address});
  }

  Inst* WithOperands(Inst* access, int64_t offset) {
    MemoryOperands operands = operands_;
    operands.alignment = AlignmentOf(offset);
    return SetMemoryOperands(module_, access, operands);
  }

  Inst* Load(Inst* type, int64_t offset) { return WithOperands(b_.Load(PointerTo(type, offset)), offset); }
  void Store(Inst* value, int64_t offset) { WithOperands(b_.Store(PointerTo(value->type(), offset), value), offset); }

  // What one access can move the part as: itself, or words. Null if it takes several.
  Inst* HeldType(const BytePlace& part) {
    Inst* type = part.type();
    if (!IsNumeric(type) || Lanes(type) > 4) return nullptr;
    const uint32_t width = BitWidth(type);
    if (!std::has_single_bit(width) || width < 8) return nullptr;
    const uint32_t alignment = AlignmentOf(part.offset);
    const uint32_t bits = width * Lanes(type);
    const bool fits_words = alignment >= 4 && bits % 32 == 0 && bits <= 128;
    if (width <= 64 && alignment >= width / 8 && (width >= 32 || !IsVector(type))) return type;
    return fits_words ? module_.VectorType(module_.U32Type(), bits / 32) : nullptr;
  }

  // The most bytes that can be moved at once from `offset` on.
  uint32_t PieceAt(int64_t offset, uint64_t left) const {
    return std::min({AlignmentOf(offset), 4U, static_cast<uint32_t>(std::bit_floor(left))});
  }

  Inst* LoadPart(const BytePlace& part) {
    Inst* type = part.type();
    if (Inst* held = HeldType(part)) return b_.Bitcast(type, Load(held, part.offset));
    if (!IsScalar(type)) return PartsToCopy(type) == 0 ? module_.Undef(type) : nullptr;
    const uint64_t size = layout_.Size(type);
    Inst* whole = module_.IntType(static_cast<uint32_t>(size * 8));
    Inst* bits = module_.Null(whole);
    for (uint64_t done = 0; done < size;) {
      const int64_t offset = part.offset + static_cast<int64_t>(done);
      const uint32_t bytes = PieceAt(offset, size - done);
      Inst* piece = b_.ResizeInt(whole, Load(module_.IntType(bytes * 8), offset));
      bits = b_.Binary(spv::OpBitwiseOr, bits, b_.Binary(spv::OpShiftLeftLogical, piece, done * 8));
      done += bytes;
    }
    return b_.Reshape(type, bits);
  }

  bool StorePart(const BytePlace& part, Inst* value) {
    Inst* type = part.type();
    if (value->op() == spv::OpUndef) return true;
    if (Inst* held = HeldType(part)) {
      Store(b_.Bitcast(held, value), part.offset);
      return true;
    }
    if (!IsScalar(type)) return PartsToCopy(type) == 0;
    const uint64_t size = layout_.Size(type);
    Inst* bits = b_.Reshape(module_.IntType(static_cast<uint32_t>(size * 8)), value);
    for (uint64_t done = 0; done < size;) {
      const int64_t offset = part.offset + static_cast<int64_t>(done);
      const uint32_t bytes = PieceAt(offset, size - done);
      Store(b_.ResizeInt(module_.IntType(bytes * 8), b_.Binary(spv::OpShiftRightLogical, bits, done * 8)), offset);
      done += bytes;
    }
    return true;
  }

  Module& module_;
  Layout& layout_;
  Builder b_;
  const Access& access_;
  Inst* address_ = nullptr;
  MemoryOperands operands_;
};

}  // namespace

void EmitDeviceAccesses(PassContext& context, std::span<const Access> accesses) {
  for (const Access& access : accesses) DeviceForm(context, access).Emit();
}

}  // namespace spvlegal
