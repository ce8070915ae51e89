#include "passes/calls/recursion.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "passes/calls/stack_machine.h"

namespace spvlegal {
namespace {

using Cycle = std::vector<Function*>;

// The largest sets of functions that all reach each other, by Kosaraju's algorithm.
std::vector<Cycle> FindCycles(const CallGraph& calls) {
  InstMap<bool> is_free;
  for (const Function* function : calls.callees_first()) is_free[function] = true;
  std::vector<Cycle> cycles;
  for (Function* first : std::views::reverse(calls.callees_first())) {
    if (!std::exchange(is_free[first], false)) continue;
    Cycle cycle = {first};
    bool calls_itself = false;
    for (size_t done = 0; done < cycle.size();) {
      for (const Inst* call : calls.CallsTo(cycle[done++])) {
        calls_itself |= call->function() == first;
        if (std::exchange(is_free[call->function()], false)) cycle.push_back(call->function());
      }
    }
    if (calls_itself) cycles.push_back(std::move(cycle));
  }
  return cycles;
}

// By function: an instruction that it leads to, and that invocations have to run together.
InstMap<const Inst*> FindConvergentCode(const Module& module, const CallGraph& calls) {
  InstMap<const Inst*> found;
  std::vector<const Function*> functions;
  const auto note = [&](const Function* function, const Inst* inst) {
    if (found.Get(function)) return;
    found[function] = inst;
    functions.push_back(function);
  };
  module.ForEachInst([&](const Inst* inst) {
    if (EffectsOf(inst).is_convergent) note(inst->function(), inst);
  });
  for (size_t done = 0; done < functions.size(); ++done) {
    for (const Inst* call : calls.CallsTo(functions[done])) note(call->function(), found.Get(functions[done]));
  }
  return found;
}

}  // namespace

bool LowerRecursion(PassContext& context) {
  if (context.options().max_recursion == 0 || context.call_graph().recursive_calls().empty()) return false;
  const std::vector<Cycle> cycles = FindCycles(context.call_graph());
  const InstMap<const Inst*> convergent = FindConvergentCode(context.module(), context.call_graph());
  // Invocations that made different calls before it would come to it in different rounds of the loop.
  for (const Cycle& cycle : cycles) {
    const Inst* inst = convergent.Get(cycle.front());
    if (!inst) continue;
    context.Error(Code::kUnsupported, inst,
                  "a barrier, a derivative or a subgroup operation cannot run inside the recursion of `" +
                      DisplayName(cycle.front()) + "`");
  }
  if (context.failed()) return false;
  RunOnStacks(context, cycles);
  return true;
}

}  // namespace spvlegal
