#include "passes/simplify/values/operand_rules.h"

#include <algorithm>

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"

namespace spvlegal {
namespace {

// The same bits without a sign are as far out of bounds, which a robust buffer may count on.
void UnsignIndices(Module& module, const Inst* chain) {
  const spv::Op op = chain->op();
  const bool is_untyped = op == spv::OpUntypedAccessChainKHR || op == spv::OpUntypedInBoundsAccessChainKHR;
  if (!IsAccessChain(op) && !IsPtrAccessChain(op) && !is_untyped) return;
  if (!IsAnyPointer(chain->type()) || StorageOf(chain->type()) == spv::StorageClassPhysicalStorageBuffer) return;
  for (Operand& index : chain->operands().subspan(IsAccessChain(op) ? 1 : 2)) {
    const int64_t value = IsSigned(index.id()->type()) ? SignedConstant(index.id()).value_or(0) : 0;
    if (value < 0) index = module.Int(module.IntType(BitWidth(index.id()->type())), static_cast<uint64_t>(value));
  }
}

// A copy has the same value, but is no constant.
void CopyMeshCounts(Builder& b, const Module& module, Inst* set_outputs) {
  for (const uint32_t position : {0u, 1u}) {
    const auto is_past = [&](const EntryPoint& entry) { return IsPastMeshLimit(entry, set_outputs, position); };
    if (std::ranges::none_of(module.entry_points, is_past)) continue;
    Operand& count = set_outputs->operands()[position];
    count = b.Before(set_outputs).Unary(spv::OpCopyObject, count.id());
  }
}

void CopySampledImages(Builder& b, Inst* user, InstMap<Inst*>& latest_copies) {
  for (Operand& operand : user->operands()) {
    const Inst* original = operand.is_id() ? operand.id() : nullptr;
    if (!Is(original, spv::OpSampledImage) || original->block() == user->block()) continue;
    Inst*& copy = latest_copies[original];
    if (!copy || copy->block() != user->block()) {
      copy = b.Before(user).Emit(spv::OpSampledImage, original->type(), original->operands());
      copy->set_attributes(original->attributes());
    }
    operand = copy;
  }
}

}  // namespace

void RestoreOperandRules(Module& module) {
  const bool has_sampled_images = module.Mentions(spv::OpSampledImage);
  Builder b(module);
  InstMap<Inst*> latest_copies;
  module.ForEachInst([&](Inst* inst) {
    UnsignIndices(module, inst);
    if (inst->op() == spv::OpSetMeshOutputsEXT) CopyMeshCounts(b, module, inst);
    if (has_sampled_images && inst->op() != spv::OpPhi) CopySampledImages(b, inst, latest_copies);
  });
}

}  // namespace spvlegal
