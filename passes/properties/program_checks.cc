// The checkers of what holds once the inputs are one program.
#include <algorithm>
#include <set>
#include <string>

#include "core/analysis/call_graph.h"
#include "core/analysis/control_flow.h"
#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/control_flow/aborts/abort.h"
#include "passes/interface/auto_bind.h"
#include "passes/interface/split_resources.h"
#include "passes/properties/find.h"
#include "passes/properties/properties.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal {
namespace {

bool IsOfKernelLibrary(const Inst* inst) {
  switch (inst->op()) {
    case spv::OpAtomicFlagClear:
    case spv::OpAtomicFlagTestAndSet:
    case spv::OpGroupAsyncCopy:
    case spv::OpGroupWaitEvents:
    case spv::OpSatConvertSToU:
    case spv::OpSatConvertUToS:
    case spv::OpSizeOf: return true;
    case spv::OpExtInst:
      return ExtInstOp(inst).set_name() == "OpenCL.std" && ExtInstOp(inst).number() != OpenCLLIB::Printf &&
             HasEffects(inst);
    default:
      return inst->Has(spv::DecorationSaturatedConversion) ||
             (inst->op() >= spv::OpGroupAll && inst->op() <= spv::OpGroupSMax);
  }
}

}  // namespace

std::optional<Fault> CheckWellTyped(PassContext& context) { return Verify(context.module(), Rules::kRewritten); }

std::optional<Fault> CheckLinked(PassContext& context) {
  const Module& module = context.module();
  if (module.entry_points.empty()) return Fault{nullptr, "there is no entry point"};
  for (const EntryPoint& entry : module.entry_points) {
    if (!entry.function->entry()) return FaultAt(entry.function, "is an entry point without a body");
  }
  std::set<std::string> defined;
  for (const Function* function : module.functions) {
    const std::optional<Linkage> linkage = LinkageOf(function);
    if (linkage && function->entry()) defined.insert(linkage->symbol);
  }
  return FindCode(module, "calls an import that the module defines", [&](const Inst* inst) {
    if (inst->op() != spv::OpFunctionCall || Callee(inst)->entry()) return false;
    const std::optional<Linkage> linkage = LinkageOf(Callee(inst));
    return linkage && defined.contains(linkage->symbol);
  });
}

std::optional<Fault> CheckNormal(PassContext& context) {
  if (std::optional<Fault> fault = Verify(context.module(), Rules::kMended)) return fault;
  return FindCode(context.module(), "calls `__spvlegal_abort`",
                  [](const Inst* inst) { return inst->op() == spv::OpFunctionCall && IsAbortFunction(Callee(inst)); });
}

std::optional<Fault> CheckBound(PassContext& context) {
  const Inst* variable = FindUnassignedResource(context.module(), context.options());
  return variable ? std::optional(FaultAt(variable, "lacks a set or a binding")) : std::nullopt;
}

std::optional<Fault> CheckReachable(PassContext& context) {
  for (const Function* function : context.module().functions) {
    if (!function->entry()) continue;
    const ControlFlow flow(*function);
    std::vector<bool> is_passed(flow.cfg().blocks.size());
    for (const Block* block : function->blocks()) {
      if (block->number() == kNoNode) {
        if (block->first_code() != block->terminator()) return FaultAt(block, "is unreachable, and holds code");
        continue;
      }
      const uint32_t dominator = flow.dominators().parent(block->number());
      if (dominator != kNoNode && !is_passed[dominator]) return FaultAt(block, "precedes its dominator");
      is_passed[block->number()] = true;
    }
  }
  return std::nullopt;
}

std::optional<Fault> CheckNoDeadCode(PassContext& context) {
  const Module& module = context.module();
  InstMap<bool> is_used;
  const auto use_operands = [&](const Inst* user) {
    for (const Operand& operand : user->operands()) {
      if (operand.is_id()) is_used[operand.id()] = true;
    }
  };
  module.ForEachInst(use_operands);
  std::ranges::for_each(module.variables, use_operands);
  std::ranges::for_each(module.interned(), use_operands);
  for (const EntryPoint& entry : module.entry_points) is_used[entry.function] = true;
  return FindCode(module, "is unused", [&](const Inst* inst) {
    return !is_used.Get(inst) && (inst->op() == spv::OpFunction || (inst->block() && !HasEffects(inst)));
  });
}

std::optional<Fault> CheckSplitResources(PassContext& context) {
  const std::vector<Inst*> groups = FindStructsOfResources(context.module());
  return groups.empty() ? std::nullopt : std::optional(FaultAt(groups.front(), "is a struct of resources"));
}

std::optional<Fault> CheckNoFunctionAddresses(PassContext& context) {
  const Module& module = context.module();
  InstMap<bool> holds_address;
  const auto uses_address = [&](const Inst* user) {
    return std::ranges::any_of(user->operands(),
                               [&](Operand operand) { return operand.is_id() && holds_address.Get(operand.id()); });
  };
  for (const Inst* global : module.interned()) {
    holds_address[global] = global->op() == spv::OpConstantFunctionPointerINTEL || uses_address(global);
  }
  constexpr std::string_view kFault = "holds the address of a function";
  const std::optional<Fault> variable = FindVariable(module, kFault, uses_address);
  return variable ? variable : FindCode(module, kFault, uses_address);
}

std::optional<Fault> CheckNoKernelLibrary(PassContext& context) {
  if (!context.module().from_kernel) return std::nullopt;
  return FindCode(context.module(), "is of OpenCL's library", IsOfKernelLibrary);
}

std::optional<Fault> CheckShaderEntries(PassContext& context) {
  for (const EntryPoint& entry : context.module().entry_points) {
    if (entry.model == spv::ExecutionModelKernel && context.module().from_kernel)
      return FaultAt(entry.function, "is a kernel");
  }
  return std::nullopt;
}

std::optional<Fault> CheckDirectCalls(PassContext& context) {
  const std::span<Inst* const> recursive = context.call_graph().recursive_calls();
  if (!recursive.empty()) return FaultAt(recursive.front(), "is recursive");
  return FindCode(context.module(), "calls no function with a body", [](const Inst* inst) {
    return inst->op() == spv::OpFunctionPointerCallINTEL ||
           (inst->op() == spv::OpFunctionCall && !Callee(inst)->entry());
  });
}

}  // namespace spvlegal
