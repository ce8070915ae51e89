#include "passes/simplify/values/sampled_images.h"

#include "core/ir/builder.h"

namespace spvlegal {

void KeepSampledImagesInTheirBlocks(Module& module) {
  if (!module.Mentions(spv::OpSampledImage)) return;
  Builder b(module);
  InstMap<Inst*> latest_copies;
  module.ForEachInst([&](Inst* user) {
    for (Operand& operand : user->operands()) {
      const Inst* original = operand.is_id() ? operand.id() : nullptr;
      if (!original || original->op() != spv::OpSampledImage || original->block() == user->block()) continue;
      if (user->op() == spv::OpPhi) continue;
      Inst*& copy = latest_copies[original];
      if (!copy || copy->block() != user->block()) {
        copy = b.Before(user).Emit(spv::OpSampledImage, original->type(), original->operands());
        copy->set_attributes(original->attributes());
      }
      operand = copy;
    }
  });
}

}  // namespace spvlegal
