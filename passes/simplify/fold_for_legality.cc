#include "passes/simplify/fold_for_legality.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <ranges>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/simplify/dead_code.h"
#include "passes/simplify/flow/determined.h"
#include "passes/simplify/flow/inline_calls.h"
#include "passes/simplify/flow/unroll.h"
#include "passes/simplify/inlining.h"
#include "passes/simplify/memory/locals.h"
#include "passes/simplify/memory/unread.h"
#include "passes/simplify/promote_locals.h"
#include "passes/simplify/values/operand_rules.h"
#include "passes/simplify/values/simplifier.h"

namespace spvlegal {
namespace {

constexpr int kMostRounds = 8;

bool MayFold(const PassContext& context) {
  const Module& module = context.module();
  return !context.failed() && module.semantics.host_binds_variables && !module.MentionsZombies();
}

bool IsOnlyForFragments(spv::Op op) {
  return op == spv::OpKill || op == spv::OpTerminateInvocation || op == spv::OpDemoteToHelperInvocation ||
         EffectsOf(op).takes_derivatives;
}

bool HasQuads(const EntryPoint& entry) {
  return entry.model == spv::ExecutionModelFragment || entry.FindMode(spv::ExecutionModeDerivativeGroupQuadsKHR) ||
         entry.FindMode(spv::ExecutionModeDerivativeGroupLinearKHR);
}

// Where folding is wanted.
class Survey {
 public:
  explicit Survey(PassContext& context) : context_(context), module_(context.module()) {
    for (const Function* function : context.call_graph().callees_first()) Visit(function);
    for (const Inst* call : calls_) {
      if (!IsInVain(call)) continue;
      Need(call->function());
      facts_[Callee(call)].is_inlined_whole = true;
    }
    for (const Function* function : std::views::reverse(context.call_graph().callees_first())) {
      if (!facts_.Get(function).is_inlined_whole) continue;
      for (const Inst* call : context.call_graph().CallsIn(function)) facts_[Callee(call)].is_inlined_whole = true;
    }
  }

  bool has_needs() const { return has_needs_; }
  bool has_open_operands() const {
    return AnyEntry([&](const EntryPoint&, const Facts& facts) { return facts.has_open_operand; });
  }
  bool has_foreign_code() const {
    return AnyEntry(
        [&](const EntryPoint& entry, const Facts& facts) { return facts.is_for_fragments && !HasQuads(entry); });
  }
  bool Needs(const Function* function) const { return facts_.Get(function).is_needy; }
  bool WantsInlined(const Function* function) const {
    const Facts facts = facts_.Get(function);
    return facts.is_consulted || facts.has_open_operand || facts.is_inlined_whole;
  }

 private:
  struct Facts {
    // Of it and all that it calls.
    bool uses_resource = false;
    bool is_for_fragments = false;
    bool has_open_operand = false;

    bool is_needy = false;
    bool is_consulted = false;
    bool is_inlined_whole = false;
  };

  template <typename Test>
  bool AnyEntry(const Test& test) const {
    return std::ranges::any_of(module_.entry_points,
                               [&](const EntryPoint& entry) { return test(entry, facts_.Get(entry.function)); });
  }

  void Need(const Function* function) { has_needs_ = facts_[function].is_needy = true; }

  void Visit(const Function* function) {
    Facts own = facts_.Get(function);
    tests_.clear();
    function->ForEachInst([&](const Inst* inst) {
      const spv::Op op = inst->op();
      NoteOperands(inst, own);
      if (op == spv::OpLoad || op == spv::OpStore || IsAccessChain(op)) return;
      own.is_for_fragments |= IsOnlyForFragments(op);
      if (HasOpenOperand(inst)) own.has_open_operand = own.is_needy = has_needs_ = true;
      if (op == spv::OpBranchConditional || op == spv::OpSelect || (op == spv::OpSwitch && SwitchOp(inst).count() != 0))
        tests_.push_back(inst);
      if (op != spv::OpFunctionCall) return;
      const Facts callee = facts_.Get(Callee(inst));
      own.uses_resource |= callee.uses_resource;
      own.is_for_fragments |= callee.is_for_fragments;
      own.has_open_operand |= callee.has_open_operand;
      if (callee.uses_resource && !module_.values_are_bytes) calls_.push_back(inst);
    });
    facts_[function] = own;
    if (!own.uses_resource || module_.values_are_bytes) return;
    for (const Inst* test : tests_) VisitTest(test);
  }

  void NoteOperands(const Inst* inst, Facts& own) {
    for (uint32_t i = 0; i < inst->size(); ++i) {
      if (!inst->operands()[i].is_id()) continue;
      const Inst* value = inst->arg(i);
      const bool is_variable = value->op() == spv::OpVariable;
      if (is_variable && !value->parent()) {
        own.uses_resource |= StorageOf(value) != spv::StorageClassPrivate;
      } else if (value->op() == spv::OpFunctionParameter) {
        own.uses_resource |=
            IsReference(value->type()) && (IsHandle(value->type()) || is_reference_(Pointee(value->type())));
      } else if (value->op() == spv::OpFunctionCall || is_variable) {
        // A local counts twice if it is stored to, since it then is no `out` argument.
        reads_[value] += inst->op() == spv::OpFunctionCall && is_variable ? 1 : 2;
      }
    }
  }

  void VisitTest(const Inst* branch) {
    const Inst* selector = branch->arg(SwitchOp::kSelector);
    // `while (true)` and `do {} while (false)`.
    if (!selector->parent() && branch->op() != spv::OpSelect && !Is(branch->block()->merge(), spv::OpSelectionMerge))
      return;
    if (!determination_) determination_.emplace(context_);
    if (!determination_->IsDetermined(selector)) return;
    Need(branch->function());
    for (const Function* function : determination_->consulted()) facts_[function].is_consulted = true;
  }

  // Whether its result, or something that it writes for the caller, is unused.
  bool IsInVain(const Inst* call) const {
    if (!IsVoid(call->type()) && reads_.Get(call) == 0) return true;
    return std::ranges::any_of(CallOp(call).arguments(), [&](Operand argument) {
      return argument.id()->op() == spv::OpVariable && reads_.Get(argument.id()) == 1;
    });
  }

  PassContext& context_;
  Module& module_;
  std::optional<Determination> determination_;
  TypeContains is_reference_{IsReference};
  InstMap<Facts> facts_;
  InstMap<uint32_t> reads_;  // Of calls and locals.
  std::vector<const Inst*> tests_;
  std::vector<const Inst*> calls_;
  bool has_needs_ = false;
};

void Fold(PassContext& context, bool unrolls, const std::function<bool(const Function*)>& is_wanted) {
  Module& module = context.module();
  std::vector<Function*> functions;
  for (Function* function : context.call_graph().callees_first()) {
    if (function->entry() && is_wanted(function)) functions.push_back(function);
  }
  ConstantFolder folder(module);
  Simplifier simplifier(module, folder, /*is_legal=*/false);
  Unroller unroller(module, folder);
  for (int round = 0; round < kMostRounds && !functions.empty(); ++round) {
    if (round < 2) simplifier.Learn(LocalWrites(module));
    for (const Function* function : functions) AccessLocalsWhole(module, *function);
    PromoteLocalsOf(context, functions, [&](const Inst* type) { return folder.IsPlain(type); });
    std::erase_if(functions, [&](Function* function) {
      const bool may_find_more = simplifier.Run(*function);
      return !(unrolls && unroller.Run(*function)) && !may_find_more;
    });
    context.InvalidateAnalyses();
  }
  RestoreOperandRules(module);
  RemoveDeadCode(context);
  context.InvalidateAnalyses();
}

// Without a survey, everywhere.
void InlineAndFold(PassContext& context, const Survey* survey) {
  const auto is_wanted = [&](const Inst* call) { return !survey || survey->WantsInlined(Callee(call)); };
  InstMap<bool> has_grown;
  for (const Function* function : InlineFromTheTop(context, InliningBudget(context.module()), is_wanted))
    has_grown[function] = true;
  RemoveDeadCode(context);
  context.InvalidateAnalyses();
  Fold(context, !survey || survey->has_open_operands(),
       [&](const Function* function) { return !survey || survey->Needs(function) || has_grown.Get(function); });
}

}  // namespace

bool DropUnreadStores(PassContext& context) {
  return MayFold(context) && !context.module().values_are_bytes && RemoveUnreadStores(context.module());
}

bool FoldForLegality(PassContext& context) {
  if (!MayFold(context)) return false;
  std::optional<Survey> survey(std::in_place, context);
  const bool has_needs = survey->has_needs();
  // A loop with a return in it can only be unrolled before it is inlined.
  if (survey->has_open_operands()) {
    Fold(context, /*unrolls=*/true, [&](const Function* function) { return survey->Needs(function); });
    survey.emplace(context);
  }
  if (survey->has_needs()) {
    InlineAndFold(context, &*survey);
    survey.emplace(context);
  }
  // A front end copies every input into the parameters of the real entry point.
  const bool judges_inputs = context.options().drop_unused_inputs;
  if (!survey->has_open_operands() && !survey->has_foreign_code() && !judges_inputs) return has_needs;
  InlineAndFold(context, nullptr);
  return true;
}

}  // namespace spvlegal
