#include "passes/integers/native_widths.h"

#include <algorithm>
#include <bit>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/integers/operations.h"
#include "passes/integers/printf_arguments.h"
#include "passes/integers/retyper.h"

namespace spvlegal {
namespace {

// Finds the widths that a program cannot do well without. All sets of widths are sums.
class Needs {
 public:
  explicit Needs(const Module& module) : module_(module), contents_(module.inst_count()) {
    for (const Inst* global : module.interned()) {
      if (IsInt(global) && CapabilityForWidth(BitWidth(global))) contents_[global] = BitWidth(global);
      if (!IsType(global) || IsPointer(global)) continue;
      for (const Operand& part : global->operands()) {
        if (part.is_id()) contents_[global] |= contents_.Get(part.id());
      }
    }
  }

  uint32_t Find() const {
    uint32_t widths = 0;
    for (const Inst* global : module_.interned()) {
      // The host gives exactly as many bytes as the type has.
      if (Is(global, spv::OpSpecConstant)) widths |= In(global->type());
      if (Is(global, spv::OpSpecConstantOp) && IsDivision(ConstantOp(global).op())) {
        widths |= In(global->type()) & 64;
      }
    }
    for (const Inst* variable : module_.variables) {
      if (KeepsTypes(module_, StorageOf(variable))) widths |= In(Pointee(variable->type())) & 64;
      if (KeepsTypes(module_, StorageOf(variable)) && VariableOp(variable).initializer())
        widths |= In(Pointee(variable->type()));
    }
    module_.ForEachInst([&](const Inst* inst) { widths |= Of(inst); });
    return widths;
  }

 private:
  uint32_t In(const Inst* type) const { return type ? contents_.Get(type) : 0; }

  static bool IsDivision(spv::Op op) { return op >= spv::OpUDiv && op <= spv::OpSMod && op != spv::OpFDiv; }

  static bool IsExtendedWord(const Inst* value) {
    if (const std::optional<int64_t> constant = SignedConstant(value)) {
      return *constant >= INT32_MIN && *constant <= UINT32_MAX;
    }
    if (Is(value, spv::OpBitcast) && IsInt(SourceOf(value)->type())) value = SourceOf(value);
    return (Is(value, spv::OpUConvert) || Is(value, spv::OpSConvert)) && BitWidth(SourceOf(value)->type()) <= 32;
  }

  static bool IsPowerOfTwo(const Inst* value) { return std::has_single_bit(ConstantBits(value).value_or(0)); }

  // Whether a 64-bit operation is more than what computing sizes and indices leaves behind.
  static bool IsHeavy(const Inst* inst) {
    if (inst->op() == spv::OpIMul) {
      return std::ranges::none_of(inst->operands(), [](Operand factor) {
        return IsExtendedWord(factor.id()) || (ConstantBits(factor.id()).value_or(1) & UINT32_MAX) == 0;
      });
    }
    if (IsDivision(inst->op())) {
      const bool is_digit = ConstantBits(BinaryOp(inst).right()).value_or(UINT64_MAX) <= UINT16_MAX;
      return !is_digit && !IsPowerOfTwo(BinaryOp(inst).right()) && !IsExtendedWord(BinaryOp(inst).left());
    }
    if (inst->op() >= spv::OpGroupNonUniformIAdd && inst->op() <= spv::OpGroupNonUniformFMax) return true;
    return (inst->op() >= spv::OpConvertFToU && inst->op() <= spv::OpConvertUToF) ||
           inst->op() == spv::OpUMulExtended || inst->op() == spv::OpSMulExtended;
  }

  static bool OnlyMovesValues(spv::Op op) {
    if (op >= spv::OpVectorExtractDynamic && op <= spv::OpCopyObject) return true;
    return IsAccessChain(op) || IsPtrAccessChain(op) || op == spv::OpCopyLogical || op == spv::OpPhi ||
           op == spv::OpUndef || op == spv::OpVariable || op == spv::OpFunctionCall || op == spv::OpReturnValue ||
           op == spv::OpSwitch || op == spv::OpBitcast || op == spv::OpConvertPtrToU || op == spv::OpConvertUToPtr ||
           op == spv::OpExpectKHR || op == spv::OpCompositeConstructReplicateEXT;
  }

  uint32_t Of(const Inst* inst) const {
    uint32_t widths = In(inst->type());
    for (const Operand& operand : inst->operands()) {
      if (operand.is_id()) widths |= In(operand.id()->type());
    }
    if ((IsAccessChain(inst->op()) || IsPtrAccessChain(inst->op())) && !IsLogicalPointer(inst->type()))
      return widths & 64;
    if (widths == 0 || OnlyMovesValues(inst->op()) || IsImageQuery(inst)) return 0;
    if (inst->op() == spv::OpLoad || inst->op() == spv::OpStore) {
      return KeepsTypes(module_, StorageOf(AccessedPointer(inst)->type())) ? widths & 64 : 0;
    }
    if (IsDebugPrintf(inst)) return widths & 64;
    if (!IsLimbOperation(inst)) return widths;
    return IsHeavy(inst) ? widths & 64 : 0;
  }

  const Module& module_;
  InstMap<uint32_t> contents_;
};

}  // namespace

std::optional<spv::Capability> CapabilityForWidth(uint32_t width) {
  switch (width) {
    case 8: return spv::CapabilityInt8;
    case 16: return spv::CapabilityInt16;
    case 64: return spv::CapabilityInt64;
    default: return std::nullopt;
  }
}

NativeWidths::NativeWidths(const PassContext& context) {
  const Module& module = context.module();
  uint32_t undecided = 0;
  for (const Inst* global : module.interned()) {
    const std::optional<spv::Capability> capability =
        IsInt(global) ? CapabilityForWidth(BitWidth(global)) : std::nullopt;
    if (!capability || context.options().Forbids(*capability)) continue;
    const bool is_for_addresses =
        context.options().physical_addressing && module.semantics.has_c_memory && BitWidth(global) == 64;
    const bool is_given = is_for_addresses || context.options().Allows(*capability) || module.AsksFor(*capability);
    (is_given ? widths_ : undecided) |= BitWidth(global);
  }
  if (undecided != 0) widths_ |= undecided & Needs(module).Find();
}

}  // namespace spvlegal
