#include "passes/simplify/optimize.h"

#include <algorithm>
#include <vector>

#include "core/ir/query.h"
#include "passes/simplify/dead_code.h"
#include "passes/simplify/flow/blocks.h"
#include "passes/simplify/flow/counters.h"
#include "passes/simplify/flow/inline_calls.h"
#include "passes/simplify/flow/strided_loops.h"
#include "passes/simplify/flow/unroll.h"
#include "passes/simplify/memory/local_copies.h"
#include "passes/simplify/memory/locals.h"
#include "passes/simplify/memory/unread.h"
#include "passes/simplify/promote_locals.h"
#include "passes/simplify/values/operand_rules.h"
#include "passes/simplify/values/simplifier.h"

namespace spvlegal {
namespace {

// Each level of unrolled loops takes one. Most code is done after two.
constexpr int kMostRounds = 8;

class Optimizer {
 public:
  explicit Optimizer(PassContext& context) : context_(context), module_(context.module()) {}

  void Run(Goal goal) {
    RemoveDeadCode();
    InlineByCost(context_, goal);
    RemoveDeadCode();
    std::vector<Function*> pending = module_.functions;
    for (int round = 0; round < kMostRounds && !pending.empty(); ++round) {
      // The second round sees the first one's constants, which may be indices, arguments or the values of statics.
      if (round < 2 && ShareFacts()) pending = module_.functions;
      pending = RunRound(pending);
    }
    bool leaves_dead_code = RemoveUnreadStores(module_);
    for (const Function* function : module_.functions) leaves_dead_code |= ScaleCounters(module_, *function);
    for (Function* function : module_.functions) {
      if (goal != Goal::kSpeed || !BatchStridedLoops(module_, *function)) continue;
      simplifier_.Run(*function);
      leaves_dead_code = true;
    }
    if (leaves_dead_code) RemoveDeadCode();
    RestoreOperandRules(module_);
  }

 private:
  void RemoveDeadCode() {
    RemoveDeadCodeButNoResource(context_);
    context_.InvalidateAnalyses();
  }

  bool ShareFacts() {
    const auto is_private = [](const Inst* variable) { return StorageOf(variable) == spv::StorageClassPrivate; };
    const bool has_privates = std::ranges::any_of(module_.variables, is_private);
    if (has_privates) simplifier_.Learn(LocalWrites(module_));
    LocalizePrivates(module_);
    return (module_.functions.size() > 1 && PassConstants(context_)) || has_privates;
  }

  // Returns the functions that want another.
  std::vector<Function*> RunRound(std::vector<Function*>& functions) {
    InstMap<bool> wants_more;
    std::erase_if(functions, [](const Function* function) { return !function->entry(); });
    for (const Function* function : functions) {
      if (Is(function->entry()->first(), spv::OpVariable)) AccessLocalsWhole(module_, *function);
    }
    PromoteLocalsOf(context_, functions, [&](const Inst* type) { return folder_.IsPlain(type); });
    for (Function* function : functions) {
      bool may_find_more = simplifier_.Run(*function);
      may_find_more |= forwarder_.Run(*function);
      wants_more[function] = unroller_.Run(*function) || may_find_more;
    }
    RemoveDeadCode();
    InstMap<bool> was_run;
    for (const Function* function : functions) was_run[function] = true;
    std::vector<Function*> pending;
    for (Function* function : module_.functions) {
      if (was_run.Get(function) && (merger_.Run(*function) || wants_more.Get(function))) pending.push_back(function);
    }
    return pending;
  }

  PassContext& context_;
  Module& module_;
  ConstantFolder folder_{module_};
  Simplifier simplifier_{module_, folder_, /*is_legal=*/true};
  CopyForwarder forwarder_{module_};
  Unroller unroller_{module_, folder_};
  BlockMerger merger_{module_, folder_};
};

}  // namespace

bool Optimize(PassContext& context) {
  Optimizer(context).Run(context.options().optimize.value());
  return true;
}

}  // namespace spvlegal
