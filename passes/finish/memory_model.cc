#include "passes/finish/memory_model.h"

#include <cstdint>
#include <utility>

#include "core/analysis/call_graph.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

bool IsInWorkgroup(const Inst* pointer) {
  return IsPointer(pointer->type()) && StorageOf(pointer->type()) == spv::StorageClassWorkgroup;
}

// A logical pointer has lost its Aligned by now, so the scope is the mask's only operand.
void Mark(Module& module, Inst* access) {
  const bool is_load = access->op() == spv::OpLoad;
  const uint32_t position = is_load ? 1 : 2;
  const uint32_t flag = is_load ? spv::MemoryAccessMakePointerVisibleMask : spv::MemoryAccessMakePointerAvailableMask;
  const uint32_t mask = position < access->size() ? access->literal(position) : 0;
  if (!IsInWorkgroup(access->arg(0)) || (mask & flag) != 0) return;
  access->Truncate(position);
  module.AppendOperands(access,
                        {Lit(mask | flag | spv::MemoryAccessNonPrivatePointerMask), module.U32(spv::ScopeWorkgroup)});
}

void OrderOutputs(Module& module, Inst* barrier) {
  constexpr uint32_t kOtherOrders = uint32_t{spv::MemorySemanticsAcquireMask} | spv::MemorySemanticsReleaseMask;
  constexpr uint32_t kOutputs = uint32_t{spv::MemorySemanticsAcquireReleaseMask} | spv::MemorySemanticsOutputMemoryMask;
  if (ConstantBits(barrier->arg(0)) != uint64_t{spv::ScopeWorkgroup}) return;
  const uint64_t scope = ConstantBits(barrier->arg(1)).value_or(spv::ScopeInvocation);
  if (scope == spv::ScopeInvocation || scope == spv::ScopeSubgroup) {
    barrier->set_operand(1, module.U32(spv::ScopeWorkgroup));
  }
  const auto semantics = static_cast<uint32_t>(ConstantBits(barrier->arg(2)).value_or(0));
  barrier->set_operand(2, module.U32((semantics & ~kOtherOrders) | kOutputs));
}

}  // namespace

void MakeWorkgroupMemoryCoherent(Module& module) {
  Builder b(module);
  module.ForEachInst([&](Inst* inst) {
    // A copy with operands says what it needs itself.
    if (inst->op() == spv::OpCopyMemory && inst->size() == 2 &&
        (IsInWorkgroup(inst->arg(0)) || IsInWorkgroup(inst->arg(1)))) {
      Inst* load = b.Before(inst).Load(inst->arg(1));
      Mark(module, load);
      module.Rewrite(inst, spv::OpStore, {inst->arg(0), load});
    }
    if (inst->op() == spv::OpLoad || inst->op() == spv::OpStore) Mark(module, inst);
  });
}

void OrderTessellationOutputs(PassContext& context) {
  InstMap<bool> is_done;
  for (const EntryPoint& entry : context.module().entry_points) {
    if (entry.model != spv::ExecutionModelTessellationControl) continue;
    for (const Function* function : context.call_graph().CallTree(entry.function)) {
      if (std::exchange(is_done[function], true)) continue;
      function->ForEachInst([&](Inst* inst) {
        if (inst->op() == spv::OpControlBarrier) OrderOutputs(context.module(), inst);
      });
    }
  }
}

}  // namespace spvlegal
