#include "passes/import/operand_types.h"

#include "core/ir/builder.h"
#include "core/ir/query.h"

namespace spvlegal {

bool MendOperandTypes(PassContext& context) {
  Module& module = context.module();
  if (!module.from_kernel || !module.MentionsAny({spv::OpBitwiseAnd, spv::OpAny, spv::OpAll})) return false;
  Builder builder(module);
  bool changed = false;
  module.ForEachInst([&](Inst* inst) {
    const bool tests_lanes = inst->op() == spv::OpAny || inst->op() == spv::OpAll;
    if (!tests_lanes && inst->op() != spv::OpBitwiseAnd) return;
    Inst* value = inst->arg(0);
    if (!IsInt(ScalarOf(value->type()))) return;
    if (tests_lanes) {
      Inst* signs = builder.Before(inst).Compare(spv::OpSLessThan, value, module.Int(value->type(), 0));
      IsVector(value->type()) ? inst->set_operand(0, signs) : builder.Replace(inst, signs);
      changed = true;
    } else if (BitWidth(value->type()) != BitWidth(inst->type())) {
      inst->set_operand(0, builder.Before(inst).ResizeInt(inst->type(), value));
      changed = true;
    }
  });
  return changed;
}

}  // namespace spvlegal
