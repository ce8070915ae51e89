#include "passes/target/descriptor_heaps.h"

#include "core/ir/query.h"

namespace spvlegal {

bool RestoreDescriptorHeaps(PassContext& context) {
  Module& module = context.module();
  if (!module.Mentions(spv::OpTypeUntypedPointerKHR)) return false;
  for (Inst* variable : module.variables) {
    Inst* type = Pointee(variable->type());
    if (!Is(type, spv::OpTypeUntypedPointerKHR) || StorageOf(variable) != spv::StorageClassUniformConstant) continue;
    variable->set_type(type);
    module.Rewrite(variable, spv::OpUntypedVariableKHR, {variable->operands()[0]});
  }
  module.ForEachInst([](Inst* inst) {
    if (inst->op() != spv::OpBufferPointerEXT || !IsPointer(inst->type())) return;
    const Inst* given = inst->arg(0)->type();
    const bool is_cast = Is(given, spv::OpTypeUntypedPointerKHR) && StorageOf(given) == StorageOf(inst->type());
    if (is_cast) inst->ReplaceWith(inst->arg(0));
  });
  // What is left is no IR that could be verified or analyzed.
  return false;
}

}  // namespace spvlegal
