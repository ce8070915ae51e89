#include "passes/interface/vertex_inputs.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/analysis/call_graph.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/function_copier.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

constexpr uint8_t kVertex = 1;
constexpr uint8_t kOtherStage = 2;

InstMap<bool> FindQualifiedInputs(const Module& module) {
  TypeContains is_discrete(
      [](const Inst* type) { return IsInt(type) || IsBool(type) || (IsFloat(type) && BitWidth(type) == 64); });
  InstMap<bool> is_qualified;
  for (const EntryPoint& entry : module.entry_points) {
    if (entry.model != spv::ExecutionModelFragment) continue;
    for (const Inst* variable : entry.interface) {
      if (StorageOf(variable) != spv::StorageClassInput) continue;
      is_qualified[variable] = is_discrete(Pointee(variable->type())) || variable->Has(spv::DecorationFlat) ||
                               variable->Has(spv::DecorationNoPerspective) || variable->Has(spv::DecorationCentroid) ||
                               variable->Has(spv::DecorationSample);
    }
  }
  return is_qualified;
}

// For each function, the stages that reach it.
InstMap<uint8_t> FindStages(const Module& module, const CallGraph& calls) {
  InstMap<uint8_t> stages;
  for (const EntryPoint& entry : module.entry_points) {
    stages[entry.function] |= entry.model == spv::ExecutionModelVertex ? kVertex : kOtherStage;
  }
  const std::span<Function* const> order = calls.callees_first();
  for (size_t i = order.size(); i-- > 0;) {
    const uint8_t of_caller = stages.Get(order[i]);
    for (const Inst* call : calls.CallsIn(order[i])) stages[Callee(call)] |= of_caller;
  }
  return stages;
}

// Makes the code of vertex shaders use the copies of inputs. A function that another stage calls too is copied.
void UseCopies(PassContext& context, InstMap<Inst*>& copies) {
  Module& module = context.module();
  const CallGraph& calls = context.call_graph();
  const InstMap<uint8_t> stages = FindStages(module, calls);
  const auto has_copy = [&](Operand operand) { return operand.is_id() && copies.Get(operand.id()) != nullptr; };
  FunctionCopier copier(module, [](const Inst*, const Inst*) {});
  for (Function* function : calls.callees_first()) {
    if ((stages.Get(function) & kVertex) == 0) continue;
    bool differs = false;
    function->ForEachInst([&](const Inst* inst) { differs |= std::ranges::any_of(inst->operands(), has_copy); });
    if (!differs) continue;
    Function* own = (stages.Get(function) & kOtherStage) != 0 ? copier.Copy(function) : function;
    if (own != function) copies[function] = own;
    own->ForEachInst([&](Inst* inst) {
      for (Operand& operand : inst->operands()) {
        if (has_copy(operand)) operand = copies.Get(operand.id());
      }
    });
  }
  for (EntryPoint& entry : module.entry_points) {
    Inst* copy = copies.Get(entry.function);
    if (copy && entry.model == spv::ExecutionModelVertex) entry.function = AsFunction(copy);
  }
}

}  // namespace

bool SeparateVertexInputs(PassContext& context) {
  Module& module = context.module();
  const InstMap<bool> is_qualified = FindQualifiedInputs(module);
  InstMap<Inst*> copies;
  bool changed = false;
  for (EntryPoint& entry : module.entry_points) {
    if (entry.model != spv::ExecutionModelVertex) continue;
    for (Inst*& variable : entry.interface) {
      if (!is_qualified.Get(variable)) continue;
      if (!copies.Get(variable)) {
        Inst* copy = module.NewVariable(spv::StorageClassInput, Pointee(variable->type()));
        copy->set_attributes(variable->attributes());
        copy->set_location(variable->location());
        copies[variable] = copy;
      }
      variable = copies.Get(variable);
      changed = true;
    }
  }
  if (changed) UseCopies(context, copies);
  return changed;
}

}  // namespace spvlegal
