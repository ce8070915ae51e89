#include "passes/references/acceleration_structures.h"

#include <algorithm>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

bool IsScene(const Inst* type) { return Is(type, spv::OpTypeAccelerationStructureKHR); }

bool HandsOn(spv::Op op) {
  return op == spv::OpPhi || op == spv::OpSelect || op == spv::OpCopyObject || op == spv::OpFunctionCall ||
         op == spv::OpReturnValue || op == spv::OpCompositeConstruct || op == spv::OpStore;
}

bool IsDescriptor(const Inst* variable) {
  return variable->op() == spv::OpVariable && StorageOf(variable) == spv::StorageClassUniformConstant &&
         IsScene(InnermostElement(Pointee(variable->type())));
}

bool LoadsDescriptor(const Inst* value) {
  if (value->op() != spv::OpLoad) return false;
  const Inst* base = AccessedPointer(value);
  while (IsAccessChain(base->op())) base = ChainOp(base).base();
  return IsDescriptor(base);
}

// Whether addresses travel, and nothing else does.
bool OnlyAddressesTravel(const Module& module) {
  const bool memory_fits = module.pointer_bytes == 8 && std::ranges::none_of(module.variables, IsDescriptor);
  bool travels = false;
  bool is_mixed = false;
  module.ForEachInst([&](const Inst* inst) {
    is_mixed |= inst->op() == spv::OpLoad && IsScene(inst->type()) && !memory_fits && !LoadsDescriptor(inst);
    if (!HandsOn(inst->op())) return;
    for (const Operand& operand : inst->operands()) {
      if (!operand.is_id() || !IsScene(operand.id()->type())) continue;
      travels |= operand.id()->op() == spv::OpConvertUToAccelerationStructureKHR;
      is_mixed |= LoadsDescriptor(operand.id()) || (inst->op() == spv::OpStore && !memory_fits);
    }
  });
  return travels && !is_mixed;
}

}  // namespace

bool PassAccelerationAddresses(PassContext& context) {
  Module& module = context.module();
  if (!module.Mentions(spv::OpConvertUToAccelerationStructureKHR) || !OnlyAddressesTravel(module)) return false;
  Inst* scene = module.Intern(spv::OpTypeAccelerationStructureKHR, nullptr);
  Inst* address = module.VectorType(module.U32Type(), 2);
  Builder b(module);
  std::vector<Inst*> values;
  for (Function* function : module.functions) {
    values.push_back(function);
    values.insert(values.end(), function->parameters().begin(), function->parameters().end());
  }
  module.ForEachInst([&](Inst* inst) {
    if (!IsScene(inst->type()) || !LoadsDescriptor(inst)) values.push_back(inst);
    for (Operand& operand : inst->operands()) {
      if (!operand.is_id() || operand.id()->op() == spv::OpFunction) continue;
      if (operand.id()->type() != scene || LoadsDescriptor(operand.id())) continue;
      if (IsConstant(operand.id())) operand = module.Null(address);
      if (!HandsOn(inst->op())) {
        operand = b.Before(inst).Emit(spv::OpConvertUToAccelerationStructureKHR, scene, {operand});
      }
    }
  });
  for (Inst* value : values) {
    if (value->type() == scene) value->set_type(address);
    if (value->op() == spv::OpConvertUToAccelerationStructureKHR) {
      b.Replace(value, b.Before(value).Bitcast(address, SourceOf(value)));
    } else if (IsStruct(value->type())) {
      std::vector<Operand> members(value->type()->operands().begin(), value->type()->operands().end());
      const auto is_scene = [](Operand member) { return IsScene(member.id()); };
      if (std::ranges::none_of(members, is_scene)) continue;
      std::ranges::replace_if(members, is_scene, Operand(address));
      value->set_type(module.StructType(members));
    }
  }
  return true;
}

}  // namespace spvlegal
