#include "passes/pointers/specialize.h"

#include <utility>

namespace spvlegal {
namespace {

class Copier {
 public:
  Copier(Module& module, InstMap<uint32_t>& numbers) : module_(module), numbers_(numbers) {}

  Function* Copy(const Function* original) {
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
    return copy;
  }

 private:
  Inst* CopyInst(const Inst* original) {
    Inst* copy = module_.NewInst(original->op(), original->type(), original->operands());
    copy->set_attributes(original->attributes());
    copy->set_location(original->location());
    if (const uint32_t number = numbers_.Get(original)) numbers_[copy] = number;
    return copies_[original] = copy;
  }

  Module& module_;
  InstMap<uint32_t>& numbers_;
  InstMap<Inst*> copies_;
  std::vector<Inst*> parameters_;
};

}  // namespace

std::vector<Instance*> Specialize(Module& module, PointsTo& points_to) {
  Copier copier(module, points_to.numbers);
  InstMap<bool> is_taken;
  std::vector<Instance*> reached;
  const auto reach = [&](Instance* instance) {
    if (!instance || instance->copy) return;
    Function* original = instance->function;
    instance->copy = std::exchange(is_taken[original], true) ? copier.Copy(original) : original;
    reached.push_back(instance);
  };
  for (Instance* entry : points_to.entry_instances) reach(entry);
  for (size_t done = 0; done < reached.size();) {
    for (Instance* callee : reached[done++]->callees) reach(callee);
  }
  return reached;
}

}  // namespace spvlegal
