#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_SSA_REPAIR_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_SSA_REPAIR_H_

#include "core/ir/builder.h"

namespace spvlegal {

// Values that new control flow separates from their uses travel in Function variables. Drivers promote those, and
// unlike phis they cannot make the output quadratic.

// A variable that can hold `value`, in the function of the builder's cursor.
Inst* VariableFor(Builder& builder, const Inst* value);

// Turns the phis of `block` into stores in its predecessors and loads.
void DemotePhis(Module& module, const Block* block);

class DominanceRepair {
 public:
  explicit DominanceRepair(Module& module) : module_(module), builder_(module) {}

  // Makes each definition dominate its uses. Pointers and handles are computed again where they are used, and so is
  // an OpSampledImage that is used in another block.
  void Run(const Function& function);

 private:
  Inst* Recompute(const Inst* value, Inst* position);
  Inst* Reload(Inst* value, Inst* position);

  Module& module_;
  Builder builder_;
  InstMap<Inst*> variables_;
  InstMap<Inst*> latest_copies_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_SSA_REPAIR_H_
