#include "core/verify/verifier.h"

#include "core/ir/query.h"

namespace spvlegal {

std::optional<Fault> Verify(const Module& module) {
  std::optional<Fault> fault;
  module.ForEachInst([&](const Inst* inst) {
    if (IsTerminator(inst->op()) != (inst->next() == nullptr)) fault = {inst, "a block ends in the wrong place"};
    for (const Operand& operand : inst->operands()) {
      if (operand.is_id() && operand.id()->parent() && operand.id()->function() != inst->function()) {
        fault = {inst, "an operand belongs to another function"};
      }
    }
  });
  return fault;
}

}  // namespace spvlegal
