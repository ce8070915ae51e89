#include "core/transform/branches.h"

#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {

Block* TakenTarget(const Inst* branch, uint64_t selector) {
  if (branch->op() == spv::OpBranchConditional) {
    return selector != 0 ? ConditionalOp(branch).if_true() : ConditionalOp(branch).if_false();
  }
  const SwitchOp choice(branch);
  const uint64_t mask = LowBits(BitWidth(choice.selector()->type()));
  for (const SwitchOp::Case each : choice.cases()) {
    if ((each.value & mask) == selector) return each.target;
  }
  return choice.default_target();
}

Inst* IncomingFrom(const Inst* phi, const Block* predecessor) {
  for (const PhiOp::Incoming from : PhiOp(phi).incoming()) {
    if (from.block == predecessor) return from.value;
  }
  InternalError("a phi lacks a predecessor");
}

void ForgetPredecessor(const Block* block, const Block* predecessor) {
  for (Inst* phi = block->first(); phi->op() == spv::OpPhi; phi = phi->next()) {
    uint32_t size = 0;
    for (const PhiOp::Incoming from : PhiOp(phi).incoming()) {
      if (from.block == predecessor) continue;
      phi->set_operand(size++, from.value);
      phi->set_operand(size++, from.block);
    }
    phi->Truncate(size);
  }
}

void FoldBranch(Module& module, Inst* branch, uint64_t selector) {
  const Block* block = branch->block();
  const Block* taken = TakenTarget(branch, selector);
  block->ForEachSuccessor([&](const Block* successor) {
    if (successor != taken) ForgetPredecessor(successor, block);
  });
  if (Is(block->merge(), spv::OpSelectionMerge)) block->merge()->Erase();
  module.Rewrite(branch, spv::OpBranch, {taken});
}

}  // namespace spvlegal
