#include "passes/target/buffer_block.h"

#include <vector>

#include "core/ir/builder.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

Inst* Redecorated(Module& module, Inst* type, spv::Decoration block_kind) {
  if (IsArray(type)) {
    std::vector<Operand> operands(type->operands().begin(), type->operands().end());
    operands[0] = Redecorated(module, type->arg(0), block_kind);
    return module.Intern(type->op(), nullptr, operands, type->attributes());
  }
  if (!IsBlock(type)) return type;
  std::vector<Decoration> decorations(type->decorations().begin(), type->decorations().end());
  for (Decoration& each : decorations) {
    if (each.kind == spv::DecorationBlock || each.kind == spv::DecorationBufferBlock) each.kind = block_kind;
  }
  return module.StructType(type->operands(), module.NewAttributes({type->name(), {}, 0, decorations}));
}

// An access to a whole block sees its new type.
void FitAccess(Builder& b, Inst* inst) {
  Inst* pointee = Pointee(inst->arg(0)->type());
  if (inst->op() == spv::OpStore) {
    inst->set_operand(1, b.Before(inst).Reshape(pointee, inst->arg(1)));
  } else if (inst->op() == spv::OpLoad && inst->type() != pointee) {
    b.Replace(inst, b.Reshape(inst->type(), b.Before(inst).Emit(spv::OpLoad, pointee, inst->operands())));
  } else if (inst->op() == spv::OpCopyMemory && Pointee(inst->arg(1)->type()) != pointee) {
    b.Before(inst).Store(inst->arg(0), b.Reshape(pointee, b.Before(inst).Load(inst->arg(1))));
    inst->Erase();
  }
}

}  // namespace

void MoveStorageBuffers(Module& module, spv::StorageClass storage) {
  const spv::Decoration block_kind =
      storage == spv::StorageClassUniform ? spv::DecorationBufferBlock : spv::DecorationBlock;
  InstMap<bool> moved;
  bool any_moved = false;
  const auto move = [&](Inst* pointer) {
    pointer->set_type(module.PointerType(storage, Redecorated(module, Pointee(pointer->type()), block_kind)));
    any_moved = moved[pointer] = true;
  };
  for (Inst* variable : module.variables) {
    if (StorageOf(variable) == storage || DescriptorKindOf(variable) != DescriptorKind::kStorageBuffer) continue;
    variable->set_operand(0, Lit(storage));
    move(variable);
  }
  if (!any_moved) return;
  Builder b(module);
  module.ForEachInst([&](Inst* inst) {
    const spv::Op op = inst->op();
    if ((IsAccessChain(op) || op == spv::OpCopyObject) && moved.Get(inst->arg(0))) move(inst);
    if (op == spv::OpLoad || op == spv::OpStore || op == spv::OpCopyMemory) FitAccess(b, inst);
  });
}

}  // namespace spvlegal
