#include "passes/references/texel_pointers.h"

#include "core/ir/builder.h"
#include "core/ir/query.h"

namespace spvlegal {

bool LoadTexelImages(PassContext& context) {
  Module& module = context.module();
  if (!module.Mentions(spv::OpImageTexelPointer)) return false;
  Builder builder(module);
  bool changed = false;
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() != spv::OpImageTexelPointer || !IsPointer(inst->arg(0)->type())) return;
    const Inst* base = inst->arg(0);
    while (IsAccessChain(base->op())) base = base->arg(0);
    if (base->op() == spv::OpVariable && StorageOf(base) == spv::StorageClassUniformConstant) return;
    inst->set_operand(0, builder.Before(inst).Load(inst->arg(0)));
    changed = true;
  });
  return changed;
}

}  // namespace spvlegal
