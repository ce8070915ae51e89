#ifndef SPVLEGAL_PASSES_TARGET_VARIABLE_POINTERS_H_
#define SPVLEGAL_PASSES_TARGET_VARIABLE_POINTERS_H_

#include <optional>

#include "core/ir/module.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {

// Visits each logical pointer that the instruction makes or uses in a way that takes one of the VariablePointers
// capabilities.
template <typename Visit>
void ForEachVariablePointer(const Inst* inst, const Visit& visit) {
  switch (inst->op()) {
    case spv::OpConstantNull:
    case spv::OpFunction:
    case spv::OpLoad:
    case spv::OpPhi:
    case spv::OpPtrAccessChain:
    case spv::OpSelect:
    case spv::OpUndef:
      if (IsLogicalPointer(inst->type())) visit(inst);
      return;
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual: return visit(BinaryOp(inst).left());
    case spv::OpFunctionCall:
      for (const Operand& operand : CallOp(inst).arguments()) {
        const Inst* argument = operand.id();
        if (!IsLogicalPointer(argument->type())) continue;
        const spv::StorageClass storage = StorageOf(argument->type());
        const bool is_plain = argument->op() == spv::OpVariable || argument->op() == spv::OpFunctionParameter ||
                              storage == spv::StorageClassUniformConstant;
        if (!is_plain || storage == spv::StorageClassStorageBuffer) visit(argument);
      }
      return;
    default: return;
  }
}

// The capability of the module that allows such a pointer, if it has one.
inline std::optional<spv::Capability> DeclaredCapabilityFor(const Module& module, const Inst* pointer) {
  const spv::StorageClass storage = StorageOf(pointer->type());
  const bool in_buffer = storage == spv::StorageClassStorageBuffer;
  if ((in_buffer || storage == spv::StorageClassWorkgroup) && module.Declares(spv::CapabilityVariablePointers)) {
    return spv::CapabilityVariablePointers;
  }
  if (!in_buffer || !module.Declares(spv::CapabilityVariablePointersStorageBuffer)) return std::nullopt;
  return spv::CapabilityVariablePointersStorageBuffer;
}

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_TARGET_VARIABLE_POINTERS_H_
