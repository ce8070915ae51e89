#include "passes/references/texel_pointers.h"

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {

bool LoadTexelImages(PassContext& context) {
  Module& module = context.module();
  if (!module.Mentions(spv::OpImageTexelPointer)) return false;
  Builder builder(module);
  bool changed = false;
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() != spv::OpImageTexelPointer || !IsPointer(ImageOp(inst).image()->type())) return;
    const Inst* base = ImageOp(inst).image();
    while (IsAccessChain(base->op())) base = ChainOp(base).base();
    if (base->op() == spv::OpVariable && StorageOf(base) == spv::StorageClassUniformConstant) return;
    inst->set_operand(ImageOp::kImage, builder.Before(inst).Load(ImageOp(inst).image()));
    changed = true;
  });
  return changed;
}

}  // namespace spvlegal
