#include "passes/integers/device_memory.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/limits.h"
#include "passes/integers/limbs.h"
#include "passes/integers/retyper.h"

namespace spvlegal {
namespace {

class DeviceMemory {
 public:
  DeviceMemory(Module& module, const NativeWidths& native) : module_(module), native_(native), builder_(module) {}

  bool Run() {
    Values pointers;
    std::ranges::copy_if(module_.interned(), std::back_inserter(pointers), IsDeviceAddress);
    std::erase_if(pointers, [this](const Inst* pointer) { return Held(Pointee(pointer)) == Pointee(pointer); });
    if (pointers.empty()) return false;
    // Changed in place, since a pointer type may be part of any other type, and of its own pointee.
    for (Inst* pointer : pointers) pointer->set_operand(1, Held(Pointee(pointer)));
    module_.ForEachInst([this](Inst* inst) { Visit(inst); });
    return true;
  }

 private:
  bool IsEmulated(const Inst* type) const { return IsInt(type) && !native_.Has(BitWidth(type)); }

  // The type as memory holds it. It needs no more alignment than the original.
  Inst* Held(Inst* type) {
    if (Inst* known = held_.Get(type)) return known;
    Inst* held = IsAggregate(type) ? HeldAggregate(type) : HeldLeaf(type);
    held_[type] = held;
    return held;
  }

  Inst* HeldLeaf(Inst* type) {
    if (!IsEmulated(ScalarOf(type)) || (BitWidth(type) != 64 && BitWidth(type) != 128)) return type;
    Inst* words = PackedType(module_, BitWidth(type));
    return IsVector(type) ? module_.ArrayType(words, module_.U32(Lanes(type)), BitWidth(type) / 8) : words;
  }

  Inst* HeldAggregate(Inst* type) {
    std::vector<Operand> parts(type->operands().begin(), type->operands().end());
    for (Operand& part : parts) {
      if (IsType(part.id())) {
        part = Held(part.id());
      } else if (const std::optional<uint64_t> length = ConstantBits(part.id());
                 length && *length <= UINT32_MAX && IsEmulated(part.id()->type())) {
        part = module_.U32(static_cast<uint32_t>(*length));
      }
    }
    if (std::ranges::equal(parts, type->operands(), {}, &Operand::key, &Operand::key)) return type;
    return module_.Intern(type->op(), nullptr, parts, type->attributes());
  }

  void Visit(Inst* inst) {
    if ((inst->op() != spv::OpLoad && inst->op() != spv::OpStore) || !IsDeviceAddress(inst->arg(0)->type())) return;
    Inst* held = Pointee(inst->arg(0)->type());
    builder_.Before(inst);
    if (inst->op() == spv::OpStore) {
      inst->set_operand(1, Cast(held, inst->arg(1)));
    } else if (inst->type() != held) {
      builder_.Replace(inst, Cast(inst->type(), builder_.Emit(spv::OpLoad, held, inst->operands())));
    }
  }

  // Builder::Reshape, but it also makes a vector from an array.
  Inst* Cast(Inst* type, Inst* value) {
    if (value->type() == type) return value;
    const uint64_t count = PartCount(type).value_or(UINT64_MAX);
    // Reshape reports an array that is too long.
    if (!IsAggregate(value->type()) || count > limits::kValueParts) return builder_.Reshape(type, value);
    std::vector<Operand> parts;
    parts.reserve(count);
    for (uint32_t i = 0; i < count; ++i) parts.emplace_back(Cast(PartType(type, i), builder_.Extract(value, i)));
    return builder_.Construct(type, parts);
  }

  Module& module_;
  const NativeWidths& native_;
  Builder builder_;
  InstMap<Inst*> held_;
};

}  // namespace

bool HoldDeviceIntegersInWords(Module& module, const NativeWidths& native) {
  return DeviceMemory(module, native).Run();
}

}  // namespace spvlegal
