// The checkers of what holds of memory, on the way to legal pointers.
#include <algorithm>

#include "core/analysis/type_predicate.h"
#include "core/analysis/uses.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/properties/find.h"
#include "passes/properties/properties.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal {
namespace {

bool IsAddressConstant(Operand operand) {
  return operand.is_id() && operand.id()->op() == spv::OpSpecConstantOp && IsLogicalPointer(operand.id()->type());
}

bool IsBuffer(const Inst* variable) {
  const spv::StorageClass storage = StorageOf(variable);
  return storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform ||
         storage == spv::StorageClassPushConstant;
}

}  // namespace

std::optional<Fault> CheckLoadsAndStores(PassContext& context) {
  return FindCode(context.module(), "copies memory, or takes an address from a constant", [](const Inst* inst) {
    return inst->op() == spv::OpCopyMemorySized ||
           (inst->op() == spv::OpCopyMemory && IsLogicalPointer(CopyOp(inst).target()->type())) ||
           IsCopiedByCallee(inst) || std::ranges::any_of(inst->operands(), IsAddressConstant);
  });
}

std::optional<Fault> CheckFlatReferences(PassContext& context) {
  TypeContains holds_reference(IsReference);
  return FindCode(context.module(), "is an aggregate that holds a pointer or a handle", [&](const Inst* inst) {
    const spv::Op op = inst->op();
    const bool moves = op == spv::OpLoad || op == spv::OpPhi || op == spv::OpSelect || op == spv::OpFunctionParameter;
    return moves && IsAggregate(inst->type()) && holds_reference(inst->type()) && inst->type()->zombie().empty();
  });
}

std::optional<Fault> CheckPromotedLocals(PassContext& context) {
  return FindCode(context.module(), "could be a value", [&](const Inst* inst) {
    if (inst->op() != spv::OpVariable || !IsReference(VariableOp(inst).pointee()) || !inst->zombie().empty())
      return false;
    return std::ranges::all_of(context.uses()[inst], [&](const Inst* user) {
      const bool is_access = user->op() == spv::OpLoad || (user->op() == spv::OpStore && StoreOp(user).value() != inst);
      return is_access && user->zombie().empty() && AccessedType(user) == VariableOp(inst).pointee();
    });
  });
}

std::optional<Fault> CheckNoPrintf(PassContext& context) {
  return FindCode(context.module(), "has yet to print", [](const Inst* inst) {
    if (inst->op() == kOpAbort) return inst->size() > 1;
    return inst->op() == spv::OpExtInst && ExtInstOp(inst).set_name() == "OpenCL.std" &&
           ExtInstOp(inst).number() == OpenCLLIB::Printf;
  });
}

std::optional<Fault> CheckNoZombies(PassContext& context) {
  // A mark on what handles pointers is no error.
  TypeContains holds_pointer(IsPointer);
  const auto is_zombie = [&](const Inst* inst) {
    const auto is_pointer = [&](Operand operand) { return operand.is_id() && holds_pointer(operand.id()->type()); };
    return !inst->zombie().empty() && !holds_pointer(inst->type()) &&
           std::ranges::none_of(inst->operands(), is_pointer);
  };
  return FindCode(context.module(), "is a deferred error, or uses one", [&](const Inst* inst) {
    return inst->op() == kOpDeferredError || inst->op() == kOpRefusedCall || is_zombie(inst) ||
           std::ranges::any_of(inst->operands(), [&](Operand operand) {
             return operand.is_id() && IsConstant(operand.id()) && is_zombie(operand.id());
           });
  });
}

std::optional<Fault> CheckLogicalPointers(PassContext& context) {
  return FindCode(context.module(), "is a pointer that no chain leads to", [](const Inst* inst) {
    switch (inst->op()) {
      case spv::OpBitcast:
      case spv::OpConvertUToPtr:
      case spv::OpFunction:
      case spv::OpInBoundsPtrAccessChain:
      case spv::OpLoad:
      case spv::OpPhi:
      case spv::OpPtrAccessChain:
      case spv::OpSelect: return IsLogicalPointer(inst->type());
      default: return false;
    }
  });
}

std::optional<Fault> CheckBlocks(PassContext& context) {
  const auto lacks_block = [](const Inst* variable) {
    return IsBuffer(variable) && !IsBlock(InnermostElement(VariableOp(variable).pointee()));
  };
  if (std::optional<Fault> fault = FindVariable(context.module(), "is no Block", lacks_block)) return fault;
  return FindCode(context.module(), "has another storage class than its base", [](const Inst* inst) {
    return IsAccessChain(inst->op()) && StorageOf(inst->type()) != StorageOf(ChainOp(inst).base()->type());
  });
}

}  // namespace spvlegal
