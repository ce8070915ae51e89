#include "passes/target/buffer_block.h"

#include <vector>

#include "core/ir/builder.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/retype.h"

namespace spvlegal {
namespace {

Inst* Redecorated(Module& module, Inst* type, spv::Decoration block_kind) {
  if (IsArray(type)) {
    return WithParts(module, type, type->attributes(),
                     [&](Inst* inner) { return Redecorated(module, inner, block_kind); });
  }
  if (!IsBlock(type)) return type;
  std::vector<Decoration> decorations(type->decorations().begin(), type->decorations().end());
  for (Decoration& each : decorations) {
    if (each.kind == spv::DecorationBlock || each.kind == spv::DecorationBufferBlock) each.kind = block_kind;
  }
  return module.StructType(type->operands(), module.NewAttributes({type->name(), {}, 0, decorations}));
}

}  // namespace

void MoveStorageBuffers(Module& module, spv::StorageClass storage) {
  const spv::Decoration block_kind =
      storage == spv::StorageClassUniform ? spv::DecorationBufferBlock : spv::DecorationBlock;
  InstMap<bool> moved;
  bool any_moved = false;
  for (Inst* variable : module.variables) {
    if (StorageOf(variable) == storage || DescriptorKindOf(variable) != DescriptorKind::kStorageBuffer) continue;
    variable->set_operand(VariableOp::kStorage, Lit(storage));
    variable->set_type(module.PointerType(storage, Redecorated(module, VariableOp(variable).pointee(), block_kind)));
    any_moved = moved[variable] = true;
  }
  if (any_moved) RetypeAccesses(module, moved);
}

}  // namespace spvlegal
