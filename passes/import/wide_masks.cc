#include "passes/import/wide_masks.h"

#include "core/ir/builder.h"
#include "core/ir/query.h"

namespace spvlegal {

bool TruncateWideMasks(PassContext& context) {
  Module& module = context.module();
  if (!module.from_kernel || !module.Mentions(spv::OpBitwiseAnd)) return false;
  Builder builder(module);
  bool changed = false;
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() != spv::OpBitwiseAnd || BitWidth(inst->arg(0)->type()) == BitWidth(inst->type())) return;
    inst->set_operand(0, builder.Before(inst).ResizeInt(inst->type(), inst->arg(0)));
    changed = true;
  });
  return changed;
}

}  // namespace spvlegal
