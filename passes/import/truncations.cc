#include "passes/import/truncations.h"

#include "core/ir/builder.h"
#include "core/ir/query.h"

namespace spvlegal {

bool RestoreTruncations(PassContext& context) {
  Module& module = context.module();
  Builder builder(module);
  bool changed = false;
  const auto truncate = [&](Inst* user, uint32_t position, Inst* type) {
    Inst* value = user->arg(position);
    if (!IsInt(type) || BitWidth(value->type()) == BitWidth(type)) return;
    user->set_operand(position, builder.Before(user).ResizeInt(type, value));
    changed = true;
  };
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() == spv::OpBitwiseAnd) truncate(inst, 0, inst->type());
    if (inst->op() == spv::OpReturnValue) truncate(inst, 0, inst->function()->type());
    if (inst->op() != spv::OpFunctionCall) return;
    for (uint32_t i = 1; i < inst->size(); ++i) truncate(inst, i, Callee(inst)->parameters()[i - 1]->type());
  });
  return changed;
}

}  // namespace spvlegal
