#include "passes/interface/write_order.h"

#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {

void ForEachAfterWrite(PassContext& context, const std::function<bool(const Inst*)>& writes,
                       const std::function<void(const Inst*)>& visit) {
  InstMap<bool> has_write;
  std::vector<const Inst*> starts;
  for (const Function* function : context.call_graph().callees_first()) {
    function->ForEachInst([&](const Inst* inst) {
      if (inst->op() == spv::OpFunctionCall ? !has_write.Get(Callee(inst)) : !writes(inst)) return;
      has_write[function] = true;
      starts.push_back(inst->next());
    });
  }
  InstMap<bool> seen;
  while (!starts.empty()) {
    const Inst* inst = starts.back();
    starts.pop_back();
    for (; inst && !std::exchange(seen[inst], true); inst = inst->next()) {
      visit(inst);
      if (inst->op() == spv::OpFunctionCall) starts.push_back(Callee(inst)->entry()->first());
      if (!inst->next()) inst->block()->ForEachSuccessor([&](const Block* next) { starts.push_back(next->first()); });
    }
  }
}

}  // namespace spvlegal
