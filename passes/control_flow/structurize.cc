#include "passes/control_flow/structurize.h"

#include <optional>

#include "core/analysis/cfg.h"
#include "core/ir/query.h"
#include "passes/control_flow/convergence.h"
#include "passes/control_flow/emit.h"
#include "passes/control_flow/merge_check.h"
#include "passes/control_flow/placement.h"
#include "passes/control_flow/plan.h"
#include "passes/control_flow/reducible.h"
#include "passes/control_flow/short_circuits.h"
#include "passes/control_flow/ssa_repair.h"
#include "passes/control_flow/thread_joins.h"

namespace spvlegal {
namespace {

class Structurizer {
 public:
  explicit Structurizer(PassContext& context) : module_(context.module()), convergence_(context), repair_(module_) {}

  void Run(Function& function) {
    Cfg cfg = StripToGraph(function);
    if (ThreadJoins(module_, cfg, old_merges_)) cfg = Cfg(function);
    if (MakeReducible(module_, function, cfg, convergence_, old_merges_)) cfg = Cfg(function);
    if (FuseShortCircuits(module_, cfg)) cfg = Cfg(function);
    const Placement placement(cfg, convergence_, module_.semantics.merges_reconverge ? &old_merges_ : nullptr);
    const std::vector<Inst*> variables = TakeVariables(function);
    EmitStatements(module_, function, placement, PlanStatements(placement), old_merges_, scratch_);
    Inst* top = function.entry()->first();
    for (Inst* variable : variables) function.entry()->Insert(variable, top);
    repair_.Run(function);
  }

 private:
  // The code of the first block may end up inside a construct, and variables may not go with it.
  static std::vector<Inst*> TakeVariables(const Function& function) {
    std::vector<Inst*> variables;
    while (Is(function.entry()->first(), spv::OpVariable)) variables.emplace_back(function.entry()->first())->Erase();
    return variables;
  }

  // Leaves reachable blocks without merge instructions, and an entry block that nothing branches to.
  Cfg StripToGraph(Function& function) {
    Cfg cfg(function);
    for (Block* block : function.blocks()) {
      if (block->number() == kNoNode) {
        block->Erase();
      } else if (Inst* merge = block->merge()) {
        old_merges_[block] = merge;
        merge->Erase();
      }
    }
    if (cfg.predecessors[0].empty()) return cfg;
    const std::vector<Inst*> variables = TakeVariables(function);
    Block* old_entry = function.entry();
    Block* entry = module_.NewBlock();
    function.Insert(entry, old_entry);
    for (Inst* variable : variables) entry->Insert(variable);
    entry->Insert(module_.NewInst(spv::OpBranch, nullptr, {old_entry}));
    return Cfg(function);
  }

  Module& module_;
  Convergence convergence_;
  DominanceRepair repair_;
  OldMerges old_merges_;
  InstMap<Inst*> scratch_;
};

}  // namespace

bool Structurize(PassContext& context) {
  MergeChecker checker;
  std::optional<Structurizer> structurizer;
  for (Function* function : context.module().functions) {
    if (!function->entry() || checker.IsStructured(*function)) continue;
    if (!structurizer) structurizer.emplace(context);
    structurizer->Run(*function);
  }
  return structurizer.has_value();
}

}  // namespace spvlegal
