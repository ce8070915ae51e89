#include "passes/control_flow/convergence.h"

#include <algorithm>

#include "core/analysis/call_graph.h"
#include "core/grammar/grammar.h"
#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

Convergence::Need OwnNeed(const Inst* inst) {
  if (!EffectsOf(inst->op()).is_convergent) return Convergence::Need::kNothing;
  const bool is_for_all = inst->op() == spv::OpControlBarrier &&
                          ConstantBits(ControlBarrierOp(inst).execution_scope()) != spv::ScopeSubgroup;
  return is_for_all ? Convergence::Need::kWholeWorkgroup : Convergence::Need::kTogether;
}

}  // namespace

Convergence::Convergence(PassContext& context) {
  for (const grammar::Entry& entry : grammar::AllOps()) {
    const auto op = static_cast<spv::Op>(entry.value);
    in_module_ = in_module_ || (context.module().Mentions(op) && EffectsOf(op).is_convergent);
  }
  if (!in_module_) return;
  for (const Function* function : context.call_graph().callees_first()) {
    Need need = Need::kNothing;
    for (const Block* block : function->blocks()) need = std::max(need, NeedOf(block));
    in_function_[function] = need;
  }
}

Convergence::Need Convergence::NeedOf(const Block* block) const {
  Need need = Need::kNothing;
  for (const Inst* inst = in_module_ ? block->first() : nullptr; inst; inst = inst->next()) {
    need = std::max(need, inst->op() == spv::OpFunctionCall ? in_function_.Get(Callee(inst)) : OwnNeed(inst));
  }
  return need;
}

}  // namespace spvlegal
