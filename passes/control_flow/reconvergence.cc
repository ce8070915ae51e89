#include "passes/control_flow/reconvergence.h"

#include "core/analysis/uniformity.h"
#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

bool IsSubgroupOperation(const Inst* inst) {
  if (inst->op() == spv::OpControlBarrier)
    return ConstantBits(ControlBarrierOp(inst).execution_scope()) == spv::ScopeSubgroup;
  return grammar::ClassOf(inst->op()) == grammar::OpClass::kGroup;
}

class Reliance {
 public:
  explicit Reliance(PassContext& context)
      : flows_(context.flows()), uniformity_(context.module(), context.call_graph(), context.uses(), flows_) {
    for (const Function* function : context.call_graph().callees_first()) Summarize(function);
  }

  bool Relies(const Function* function) const { return summaries_.Get(function).relies; }

 private:
  struct Summary {
    bool has_operation = false;
    bool has_join = false;
    bool relies = false;
  };

  // In reverse post-order, a block follows a join if a divergent way leads there from one.
  void Summarize(const Function* function) {
    const Cfg& cfg = flows_.Of(*function).cfg();
    Summary summary;
    std::vector<bool> ends_after_join(cfg.blocks.size());
    for (uint32_t node = 0; node < cfg.blocks.size(); ++node) {
      const bool is_divergent = uniformity_.IsDivergent(cfg.blocks[node]);
      const std::span<const uint32_t> sources = cfg.predecessors[node];
      bool follows_join = is_divergent && (sources.size() > 1 || (sources.size() == 1 && ends_after_join[sources[0]]));
      for (const Inst* inst : cfg.blocks[node]->insts()) {
        const Summary step =
            inst->op() == spv::OpFunctionCall ? summaries_.Get(Callee(inst)) : Summary{IsSubgroupOperation(inst)};
        summary.has_operation |= step.has_operation;
        summary.relies |= step.relies || (step.has_operation && follows_join);
        follows_join |= is_divergent && step.has_join;
      }
      summary.has_join |= follows_join || cfg.successors[node].size() > 1;
      ends_after_join[node] = follows_join;
    }
    summaries_[function] = summary;
  }

  ControlFlowCache& flows_;
  Uniformity uniformity_;
  InstMap<Summary> summaries_;
};

}  // namespace

bool RequestReconvergence(PassContext& context) {
  Module& module = context.module();
  if (module.semantics.merges_reconverge) return false;
  bool has_operations = false;
  module.ForEachInst([&](const Inst* inst) { has_operations |= IsSubgroupOperation(inst); });
  if (!has_operations) return false;
  const Reliance reliance(context);
  bool changed = false;
  for (EntryPoint& entry : module.entry_points) {
    if (!reliance.Relies(entry.function) || entry.FindMode(spv::ExecutionModeMaximallyReconvergesKHR)) continue;
    entry.modes.push_back({spv::ExecutionModeMaximallyReconvergesKHR, {}});
    changed = true;
  }
  return changed;
}

}  // namespace spvlegal
