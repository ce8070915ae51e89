#include "passes/integers/device_memory.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/limits.h"
#include "core/transform/retype.h"
#include "passes/integers/limbs.h"
#include "passes/integers/retyper.h"

namespace spvlegal {
namespace {

class DeviceMemory {
 public:
  DeviceMemory(PassContext& context, const NativeWidths& native)
      : context_(context), module_(context.module()), native_(native) {}

  bool Run() {
    Values pointers;
    std::ranges::copy_if(module_.interned(), std::back_inserter(pointers), IsDeviceAddress);
    std::vector<Replacement> replacements;
    for (Inst* pointer : pointers) {
      Inst* held = Held(Pointee(pointer));
      if (held != Pointee(pointer)) replacements.push_back({pointer, WithPointee(module_, pointer, held)});
    }
    if (replacements.empty()) return false;
    ReplaceGlobals(context_, replacements);
    Builder builder(module_);
    module_.ForEachInst([&](Inst* inst) {
      const bool is_access = inst->op() == spv::OpLoad || inst->op() == spv::OpStore;
      if (is_access && IsDeviceAddress(AccessedPointer(inst)->type())) FitToPointee(builder, inst);
    });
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
    return Remade(module_, type, nullptr, type->attributes(), [&](Inst* operand) {
      if (IsType(operand)) return Held(operand);
      const uint64_t length = ConstantBits(operand).value_or(UINT64_MAX);
      return length <= UINT32_MAX && IsEmulated(operand->type()) ? module_.U32(static_cast<uint32_t>(length)) : operand;
    });
  }

  PassContext& context_;
  Module& module_;
  const NativeWidths& native_;
  InstMap<Inst*> held_;
};

}  // namespace

bool HoldDeviceIntegersInWords(PassContext& context, const NativeWidths& native) {
  return DeviceMemory(context, native).Run();
}

}  // namespace spvlegal
