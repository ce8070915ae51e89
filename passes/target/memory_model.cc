#include "passes/target/memory_model.h"

#include <cstdint>
#include <utility>

#include "core/analysis/call_graph.h"
#include "core/ir/builder.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

bool IsInWorkgroup(const Inst* pointer) {
  return IsPointer(pointer->type()) && StorageOf(pointer->type()) == spv::StorageClassWorkgroup;
}

void Mark(Module& module, Inst* access) {
  if (!IsInWorkgroup(AccessedPointer(access))) return;
  MemoryOperands operands = MemoryOperandsOf(access);
  Inst*& scope = access->op() == spv::OpLoad ? operands.visible_scope : operands.available_scope;
  if (!scope) scope = module.U32(spv::ScopeWorkgroup);
  SetMemoryOperands(module, access, operands);
}

void OrderOutputs(Module& module, Inst* barrier) {
  constexpr uint32_t kOtherOrders = uint32_t{spv::MemorySemanticsAcquireMask} | spv::MemorySemanticsReleaseMask;
  constexpr uint32_t kOutputs = uint32_t{spv::MemorySemanticsAcquireReleaseMask} | spv::MemorySemanticsOutputMemoryMask;
  if (ConstantBits(ControlBarrierOp(barrier).execution_scope()) != uint64_t{spv::ScopeWorkgroup}) return;
  const uint64_t scope = ConstantBits(ControlBarrierOp(barrier).memory_scope()).value_or(spv::ScopeInvocation);
  if (scope == spv::ScopeInvocation || scope == spv::ScopeSubgroup) {
    barrier->set_operand(ControlBarrierOp::kMemoryScope, module.U32(spv::ScopeWorkgroup));
  }
  const auto semantics = static_cast<uint32_t>(ConstantBits(ControlBarrierOp(barrier).semantics()).value_or(0));
  barrier->set_operand(ControlBarrierOp::kSemantics, module.U32((semantics & ~kOtherOrders) | kOutputs));
}

}  // namespace

void MakeWorkgroupMemoryCoherent(Module& module) {
  Builder b(module);
  module.ForEachInst([&](Inst* inst) {
    // A copy with operands says what it needs itself.
    if (inst->op() == spv::OpCopyMemory && inst->size() == 2 &&
        (IsInWorkgroup(CopyOp(inst).target()) || IsInWorkgroup(CopyOp(inst).source()))) {
      Inst* load = b.Before(inst).Load(CopyOp(inst).source());
      SplitCopy(module, inst, load, load);
      Mark(module, load);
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
