#include "passes/kernel/library/async_copies.h"

#include <vector>

#include "core/analysis/layout.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/kernel/work_item.h"

namespace spvlegal {
namespace {

// The operands of OpGroupAsyncCopy, after its scope.
enum : uint8_t { kTarget = 1, kSource, kCount, kStride };

bool IsSubgroup(const Inst* inst) { return ConstantBits(GroupOp(inst).scope()) == spv::ScopeSubgroup; }

void EmitCopy(PassContext& context, Builder& builder, BuiltInLoader& built_ins, const Inst* copy) {
  Module& module = context.module();
  Inst* target = copy->arg(kTarget);
  Inst* element = Pointee(target->type());
  // The padding of three lanes is copied too.
  if (Lanes(element) == 3) element = module.VectorType(ScalarOf(element), 4);
  const auto at = [&](Inst* base, Inst* index) {
    Inst* type = module.PointerType(StorageOf(base->type()), element);
    return builder.Emit(spv::OpInBoundsPtrAccessChain, type, {builder.Bitcast(type, base), index});
  };
  const bool gathers = StorageOf(target->type()) == spv::StorageClassWorkgroup;
  Inst* count = builder.ResizeInt(module.U32Type(), copy->arg(kCount));
  Inst* stride = builder.ResizeInt(module.U32Type(), copy->arg(kStride));
  Inst* first = built_ins.Load(
      builder, IsSubgroup(copy) ? spv::BuiltInSubgroupLocalInvocationId : spv::BuiltInLocalInvocationIndex);
  Inst* step = IsSubgroup(copy) ? built_ins.Load(builder, spv::BuiltInSubgroupSize)
                                : Volume(builder, built_ins.Load(builder, spv::BuiltInWorkgroupSize));
  const Lit aligned(spv::MemoryAccessAlignedMask);
  const Lit alignment(context.layout().Alignment(element));
  builder.For(first, count, step, [&](Inst* index) {
    Inst* strided = builder.Binary(spv::OpIMul, index, stride);
    Inst* value =
        builder.Emit(spv::OpLoad, element, {at(copy->arg(kSource), gathers ? strided : index), aligned, alignment});
    builder.Emit(spv::OpStore, nullptr, {at(target, gathers ? index : strided), value, aligned, alignment});
  });
}

// What replaces each type and constant that has an event in it.
InstMap<Inst*> EventFreeForms(Module& module) {
  InstMap<Inst*> forms;
  std::vector<Operand> operands;
  for (size_t i = 0, count = module.interned().size(); i < count; ++i) {
    const Inst* old = module.interned()[i];
    if (old->op() == spv::OpTypeEvent) {
      forms[old] = module.VectorType(module.U32Type(), module.pointer_bytes / 4);
      continue;
    }
    Inst* type = old->type() ? forms.Get(old->type()) : nullptr;
    bool differs = type != nullptr;
    operands.assign(old->operands().begin(), old->operands().end());
    for (Operand& operand : operands) {
      if (Inst* form = operand.is_id() ? forms.Get(operand.id()) : nullptr) {
        operand = form;
        differs = true;
      }
    }
    if (!differs) continue;
    forms[old] = old->op() == spv::OpConstantNull
                     ? module.Null(type)
                     : module.Intern(old->op(), type ? type : old->type(), operands, old->attributes());
  }
  return forms;
}

void RetypeEvents(Module& module) {
  const InstMap<Inst*> forms = EventFreeForms(module);
  const auto retype = [&](Inst* inst) {
    if (Inst* type = inst->type() ? forms.Get(inst->type()) : nullptr) inst->set_type(type);
    for (Operand& operand : inst->operands()) {
      if (Inst* form = operand.is_id() ? forms.Get(operand.id()) : nullptr) operand = form;
    }
  };
  for (Inst* variable : module.variables) retype(variable);
  for (Function* function : module.functions) {
    retype(function);
    for (Inst* parameter : function->parameters()) retype(parameter);
    function->ForEachInst(retype);
  }
}

}  // namespace

bool LowerAsyncCopies(PassContext& context) {
  Module& module = context.module();
  if (!module.Mentions(spv::OpTypeEvent)) return false;
  Builder builder(module);
  BuiltInLoader built_ins;
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() == spv::OpGroupAsyncCopy) {
      EmitCopy(context, builder.Before(inst), built_ins, inst);
      builder.Replace(inst, module.Null(inst->type()));
    } else if (inst->op() == spv::OpGroupWaitEvents) {
      const uint32_t semantics = spv::MemorySemanticsAcquireReleaseMask | spv::MemorySemanticsWorkgroupMemoryMask |
                                 spv::MemorySemanticsCrossWorkgroupMemoryMask;
      module.Rewrite(inst, spv::OpControlBarrier,
                     {GroupOp(inst).scope(), GroupOp(inst).scope(), module.U32(semantics)});
    }
  });
  RetypeEvents(module);
  return true;
}

}  // namespace spvlegal
