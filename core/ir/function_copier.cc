#include "core/ir/function_copier.h"

#include "core/ir/debug_info.h"

namespace spvlegal {

Function* FunctionCopier::Copy(const Function* original) {
  Function* copy = module_.NewFunction(original->type());
  copy->set_operand(0, Lit(original->literal(0)));
  copy->set_attributes(original->attributes());
  copy->set_location(original->location());
  parameters_.clear();
  for (const Inst* parameter : original->parameters()) parameters_.push_back(CopyInst(parameter));
  module_.SetParameters(copy, parameters_);
  for (const Block* block : original->blocks()) {
    Block* block_copy = module_.NewBlock();
    copies_[block] = block_copy;
    copy->Insert(block_copy);
    for (const Inst* inst : block->insts()) block_copy->Insert(CopyInst(inst));
  }
  copy->ForEachInst([&](Inst* inst) {
    for (Operand& operand : inst->operands()) {
      if (operand.is_id() && operand.id()->parent()) operand = copies_.Get(operand.id());
    }
  });
  if (HasDebugValues(module_)) {
    std::vector<Inst*> code;
    copy->ForEachInst([&](Inst* inst) { code.push_back(inst); });
    CopyDebugValues(module_, code, [&](Inst* value) { return copies_.Get(value); });
  }
  return copy;
}

Inst* FunctionCopier::CopyInst(const Inst* original) {
  Inst* copy = module_.NewInst(original->op(), original->type(), original->operands());
  copy->set_attributes(original->attributes());
  copy->set_location(original->location());
  observer_(original, copy);
  return copies_[original] = copy;
}

}  // namespace spvlegal
