#include "passes/simplify/flow/inline_calls.h"

#include <algorithm>
#include <ranges>

#include "core/analysis/call_graph.h"
#include "core/analysis/constructs.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/constant_folder.h"
#include "core/transform/inliner.h"
#include "core/transform/signature.h"

namespace spvlegal {
namespace {

// For speed, a function of up to this cost is inlined at every call.
constexpr uint64_t kSmallCost = 200;
// Copies may add this much, and half the module's cost.
constexpr uint64_t kBaseGrowth = 2000;
// What costs nothing has to be copied all the same.
constexpr uint64_t kMostSizePerCost = 16;
// Drivers and spirv-val are slow on deep nesting.
constexpr uint32_t kDeepestNesting = 32;

// About what is left of an instruction once locals are values.
uint64_t CostOf(const Inst* inst) {
  const spv::Op op = inst->op();
  if (op == spv::OpVariable || op == spv::OpReturn || op == spv::OpReturnValue) return 0;
  if (op != spv::OpLoad && op != spv::OpStore && !IsAccessChain(op)) return 1 + inst->size() / 8;
  const Inst* type = AccessedPointer(inst)->type();
  return IsPointer(type) && StorageOf(type) == spv::StorageClassFunction ? 0 : 1;
}

class Chooser {
 public:
  Chooser(PassContext& context, Goal goal) : calls_(context.call_graph()), goal_(goal) {
    uint64_t total = 0;
    context.module().ForEachInst([&](const Inst* inst) { total += CostOf(inst); });
    growth_ = kBaseGrowth + total / 2;
    for (const Function* function : calls_.callees_first()) Decide(function);
  }

  bool Wants(const Function* function) const { return summaries_.Get(function).is_inlined; }

 private:
  // With all that is inlined into it.
  struct Summary {
    uint64_t cost = 0;
    uint64_t size = 0;
    uint32_t depth = 0;
    bool is_inlined = false;
  };

  void Decide(const Function* function) {
    const uint64_t count = calls_.CallsTo(function).size();
    if (count == 0 || !function->entry()) return;
    constructs_.Add(*function);
    Summary summary;
    uint32_t returns = 0;
    bool can_inline = true;
    for (const Block* block : function->blocks()) {
      const Constructs::Place place = constructs_[block];
      summary.depth = std::max(summary.depth, place.depth);
      for (const Inst* inst : block->insts()) {
        const Summary callee = inst->op() == spv::OpFunctionCall ? summaries_.Get(Callee(inst)) : Summary();
        summary.size += 1 + (callee.is_inlined ? callee.size : 0);
        summary.cost += callee.is_inlined ? callee.cost : CostOf(inst);
        if (callee.is_inlined) summary.depth = std::max(summary.depth, place.depth + callee.depth);
      }
      if (block->terminator()->op() != spv::OpReturn && block->terminator()->op() != spv::OpReturnValue) continue;
      ++returns;
      // A return becomes a break, which can leave only one loop or switch.
      can_inline &= !place.breakable && (place.depth == 0 || block != function->last_block() || returns > 1);
    }
    summary.cost = std::max(summary.cost, summary.size / kMostSizePerCost);
    summary.depth += returns > 1 ? 1 : 0;
    can_inline &= summary.depth <= kDeepestNesting && (returns == 1 || !is_reference_(function->type()));
    summary.is_inlined = can_inline && IsWorthIt(function, summary.cost, count);
    summaries_[function] = summary;
  }

  bool IsWorthIt(const Function* function, uint64_t cost, uint64_t count) {
    const uint32_t control = function->literal(0);
    if ((control & spv::FunctionControlDontInlineMask) != 0) return false;
    // Each argument is stored before the call, and loaded after it.
    const uint64_t call_cost = 1 + function->parameters().size();
    if (count * cost <= cost + (count + 2) * call_cost) return true;
    const bool is_small = cost <= kSmallCost || (control & spv::FunctionControlInlineMask) != 0;
    if (goal_ != Goal::kSpeed || !is_small || (count - 1) * cost > growth_) return false;
    growth_ -= (count - 1) * cost;
    return true;
  }

  const CallGraph& calls_;
  Goal goal_;
  uint64_t growth_ = 0;
  Constructs constructs_;
  TypeContains is_reference_{IsReference};
  InstMap<Summary> summaries_;
};

}  // namespace

std::vector<Function*> InlineFromTheTop(PassContext& context, uint64_t budget,
                                        const std::function<bool(const Inst* call)>& choose) {
  const CallGraph& calls = context.call_graph();
  Inliner inliner(context.module(), budget);
  InstMap<bool> is_called;
  for (const EntryPoint& entry : context.module().entry_points) is_called[entry.function] = true;
  std::vector<Function*> grown;
  for (Function* function : std::views::reverse(calls.callees_first())) {
    if (!is_called.Get(function)) continue;
    const uint64_t copied = inliner.copied();
    for (const Inst* call : inliner.InlineAmong(calls.CallsIn(function), choose)) is_called[Callee(call)] = true;
    if (inliner.copied() != copied) grown.push_back(function);
  }
  context.InvalidateAnalyses();
  return grown;
}

void InlineByCost(PassContext& context, Goal goal) {
  if (!context.module().Mentions(spv::OpFunctionCall)) return;
  const Chooser chooser(context, goal);
  InlineFromTheTop(context, UINT64_MAX, [&](const Inst* call) { return chooser.Wants(Callee(call)); });
}

bool PassConstants(PassContext& context) {
  bool changed = false;
  for (Function* function : context.call_graph().callees_first()) {
    const std::span<Inst* const> calls = context.call_graph().CallsTo(function);
    if (calls.empty() || !function->entry()) continue;
    const auto is_constant = [&](const Inst* parameter) {
      const uint32_t index = ParameterIndex(parameter);
      const Inst* first = CallOp(calls[0]).argument(index);
      return IsKnownConstant(first) &&
             std::ranges::all_of(calls, [&](const Inst* call) { return CallOp(call).argument(index) == first; });
    };
    // The calls still pass it, to a parameter that nothing uses.
    changed |=
        ReplaceParameters(context.module(), function, is_constant, [&](Inst* old, uint32_t index, NewParameters& all) {
          all.Add(old->type());
          old->ReplaceWith(CallOp(calls[0]).argument(index));
        });
  }
  return changed;
}

}  // namespace spvlegal
