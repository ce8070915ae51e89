#include "passes/simplify/memory/three_lanes.h"

#include <vector>

#include "core/ir/builder.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {

bool LoadFourthLanes(PassContext& context) {
  Module& module = context.module();
  if (context.failed() || !module.semantics.has_c_layout || context.options().optimize != Goal::kSpeed) return false;
  std::vector<Inst*> loads;
  bool stores = false;
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() != spv::OpLoad && inst->op() != spv::OpStore) return;
    Inst* type = AccessedType(inst);
    if (Lanes(type) != 3 || !(IsInt(ScalarOf(type)) || IsFloat(ScalarOf(type))) || BitWidth(type) != 32) return;
    const spv::StorageClass storage = StorageOf(AccessedPointer(inst)->type());
    const MemoryOperands operands = MemoryOperandsOf(inst);
    if (inst->op() == spv::OpStore) {
      stores |= storage == spv::StorageClassCrossWorkgroup || storage == spv::StorageClassGeneric;
    } else if (storage == spv::StorageClassCrossWorkgroup && operands.alignment >= 16 && operands.flags == 0) {
      loads.push_back(inst);
    }
  });
  if (stores) return false;
  Builder b(module);
  for (Inst* load : loads) {
    Inst* pointer = b.Before(load).CastPointer(AccessedPointer(load), module.VectorType(ScalarOf(load->type()), 4));
    Inst* four = SetMemoryOperands(module, b.Load(pointer), MemoryOperandsOf(load));
    b.Replace(load, b.Emit(spv::OpVectorShuffle, load->type(), {four, four, Lit(0), Lit(1), Lit(2)}));
  }
  return !loads.empty();
}

}  // namespace spvlegal
