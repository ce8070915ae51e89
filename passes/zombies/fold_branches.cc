#include "passes/zombies/fold_branches.h"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/uses.h"
#include "core/ir/builder.h"
#include "core/ir/effects.h"
#include "core/ir/fold.h"
#include "core/ir/function_copier.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/ir/widths.h"
#include "core/transform/branches.h"

namespace spvlegal {
namespace {

// Instructions in all the copies that CallSeparator makes.
constexpr size_t kCopyBudget = size_t{1} << 18;

// What is known of a value. It starts as kNotSeen, and a second, different fact makes it kVaries.
struct Fact {
  enum Kind : uint8_t { kNotSeen, kConstant, kAggregate, kPointer, kVaries };
  Kind kind = kNotSeen;
  uint64_t bits = 0;             // Of a kConstant.
  const Inst* object = nullptr;  // The constant that a kAggregate is, or that a kPointer points to.

  bool operator==(const Fact&) const = default;
};

constexpr Fact kVaries = {Fact::kVaries};

bool IsTracked(const Inst* type) { return IsBool(type) || (IsInt(type) && BitWidth(type) <= 64); }

// Of a select, a conditional branch or a switch.
Inst* SelectorOf(const Inst* inst) { return inst->arg(SwitchOp::kSelector); }

class Propagation {
 public:
  Propagation(const Module& module, const Uses& uses) : uses_(uses) {
    for (const EntryPoint& entry : module.entry_points) {
      for (const Inst* parameter : entry.function->parameters()) Learn(parameter, kVaries);
      Enter(entry.function->entry());
    }
    while (!blocks_.empty() || !changed_.empty()) {
      // Blocks first, so that a wide phi waits for all the edges that open at once.
      const bool is_block = !blocks_.empty();
      std::vector<const Inst*>& list = is_block ? blocks_ : changed_;
      const Inst* next = list.back();
      list.pop_back();
      if (is_block) {
        for (const Inst* inst : static_cast<const Block*>(next)->insts()) Visit(inst);
      } else {
        is_queued_[next] = false;
        Visit(next);
      }
    }
  }

  // A function's fact is that of its result.
  Fact FactOf(const Inst* value) const {
    if (value->parent() || value->op() == spv::OpFunction) return facts_.Get(value);
    if (!value->zombie().empty()) return kVaries;
    if (value->op() == spv::OpConstantComposite && IsAggregate(value->type())) return {Fact::kAggregate, 0, value};
    if (value->op() == spv::OpVariable && StorageOf(value) == spv::StorageClassUniformConstant &&
        VariableOp(value).initializer()) {
      return {Fact::kPointer, 0, VariableOp(value).initializer()};
    }
    const std::optional<uint64_t> bits = ConstantBits(value);
    return bits && IsTracked(value->type()) ? Fact{Fact::kConstant, *bits} : kVaries;
  }

  bool Reaches(const Block* block) const { return is_reached_.Get(block); }

 private:
  void Enter(const Block* block) {
    if (block && !std::exchange(is_reached_[block], true)) blocks_.push_back(block);
  }

  void Queue(const Inst* inst) {
    if (is_reached_.Get(inst->block()) && !std::exchange(is_queued_[inst], true)) changed_.push_back(inst);
  }

  void Take(const Block* from, const Block* to) {
    if (Is(to->first(), spv::OpPhi) && edges_.insert(PairKey(from, to)).second) {
      for (const Inst* phi = to->first(); phi->op() == spv::OpPhi; phi = phi->next()) Queue(phi);
    }
    Enter(to);
  }

  void Learn(const Inst* value, Fact fact) {
    const Fact old = facts_.Get(value);
    if (fact.kind == Fact::kNotSeen || old == fact || old == kVaries) return;
    facts_[value] = old.kind == Fact::kNotSeen && value->zombie().empty() ? fact : kVaries;
    for (const Inst* user : uses_[value]) Queue(user);
  }

  void Visit(const Inst* inst) {
    switch (inst->op()) {
      case spv::OpBranch: return Take(inst->block(), BranchOp(inst).target());
      case spv::OpBranchConditional:
      case spv::OpSwitch: return VisitBranch(inst);
      case spv::OpReturnValue: return Learn(inst->function(), FactOf(SourceOf(inst)));
      case spv::OpFunctionCall:
        for (uint32_t i = 0; i < CallOp(inst).arguments().size(); ++i) {
          Learn(Callee(inst)->parameters()[i], FactOf(CallOp(inst).argument(i)));
        }
        Enter(Callee(inst)->entry());
        return Learn(inst, Callee(inst)->entry() ? FactOf(Callee(inst)) : kVaries);
      case spv::OpPhi:
        for (const PhiOp::Incoming from : PhiOp(inst).incoming()) {
          if (facts_.Get(inst) == kVaries) break;
          if (edges_.contains(PairKey(from.block, inst->block()))) Learn(inst, FactOf(from.value));
        }
        return;
      case spv::OpSelect: {
        const Fact condition = FactOf(SelectOp(inst).condition());
        if (condition == kVaries || condition.bits != 0) Learn(inst, FactOf(SelectOp(inst).if_true()));
        if (condition.kind != Fact::kNotSeen && condition.bits == 0) Learn(inst, FactOf(SelectOp(inst).if_false()));
        return;
      }
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpInBoundsPtrAccessChain:
      case spv::OpPtrAccessChain:
      case spv::OpCompositeExtract:
      case spv::OpLoad: return Learn(inst, Access(inst));
      default:
        if (inst->type()) Learn(inst, Compute(inst));
    }
  }

  void VisitBranch(const Inst* branch) {
    const Fact selector = FactOf(SelectorOf(branch));
    const Block* block = branch->block();
    if (selector.kind == Fact::kConstant) Take(block, TakenTarget(branch, selector.bits));
    if (selector == kVaries) block->ForEachSuccessor([&](const Block* successor) { Take(block, successor); });
  }

  // A load or a chain in constant memory, or a part of a constant. Only at the type that the constant has.
  Fact Access(const Inst* inst) const {
    const Fact base = FactOf(SourceOf(inst));
    if (!base.object) return base.kind == Fact::kNotSeen ? base : kVaries;
    const Inst* object = base.object;
    // A cast may have led to the first part.
    while (base.kind == Fact::kPointer && Pointee(SourceOf(inst)->type()) != object->type()) {
      const bool starts_late = object->type()->DecorationValue(spv::DecorationOffset, 0).value_or(0) != 0;
      if (FactOf(object).kind != Fact::kAggregate || object->size() == 0 || starts_late) return kVaries;
      object = ListedPart(object, 0);
    }
    for (uint32_t i = 1; inst->op() != spv::OpLoad && i < inst->size(); ++i) {
      const Fact index = inst->operands()[i].is_id() ? FactOf(inst->arg(i)) : Fact{Fact::kConstant, inst->literal(i)};
      if (index.kind != Fact::kConstant) return index.kind == Fact::kNotSeen ? index : kVaries;
      if (i == 1 && IsPtrAccessChain(inst->op())) {
        if (index.bits != 0) return kVaries;
        continue;
      }
      const auto position = static_cast<uint64_t>(
          inst->operands()[i].is_id() ? SignExtend(index.bits, WidthOf(inst->arg(i)->type())) : inst->literal(i));
      if (FactOf(object).kind != Fact::kAggregate || position >= object->size()) return kVaries;
      object = object->arg(static_cast<uint32_t>(position));
    }
    if (IsAccessChain(inst->op()) || IsPtrAccessChain(inst->op())) return {Fact::kPointer, 0, object};
    return inst->type() == object->type() && !HasEffects(inst) ? FactOf(object) : kVaries;
  }

  Fact Compute(const Inst* inst) const {
    if (inst->op() == spv::OpBitcast && IsPointer(inst->type()) && IsPointer(SourceOf(inst)->type())) {
      return FactOf(SourceOf(inst));
    }
    if (!IsTracked(inst->type()) || !CanEvaluate(inst->op())) return kVaries;
    const Inst* first = inst->arg(0);  // Also the last, if the operation is unary.
    const Fact a = FactOf(first);
    const Fact b = FactOf(inst->arg(inst->size() - 1));
    if (a.kind == Fact::kNotSeen || b.kind == Fact::kNotSeen) return {};
    const Fact decisive = {Fact::kConstant, inst->op() == spv::OpLogicalOr ? 1U : 0U};
    const bool short_circuits =
        inst->op() == spv::OpLogicalOr || inst->op() == spv::OpLogicalAnd || inst->op() == spv::OpBitwiseAnd;
    if (short_circuits && (a == decisive || b == decisive)) return decisive;
    if (a.kind != Fact::kConstant || b.kind != Fact::kConstant) return kVaries;
    const std::optional<uint64_t> bits = Evaluate(inst->op(), a.bits, b.bits, WidthOf(first->type()));
    return bits ? Fact{Fact::kConstant, *bits & LowBits(WidthOf(inst->type()))} : kVaries;
  }

  const Uses& uses_;
  InstMap<Fact> facts_;
  InstMap<bool> is_reached_;
  InstMap<bool> is_queued_;
  std::unordered_set<uint64_t> edges_;  // Those taken into blocks with phis.
  std::vector<const Inst*> blocks_;
  std::vector<const Inst*> changed_;
};

// `check(3); check(4);` may both be harmless, though the callers do not agree. So each call that leads to a certain
// error gets a copy of its callee. A module without such an error stays as it is.
class CallSeparator {
 public:
  CallSeparator(PassContext& context, const Propagation& propagation) : module_(context.module()) {
    const auto fails = [&](const Inst* inst) {
      if (inst->op() == spv::OpFunctionCall && fails_.Get(Callee(inst))) return true;
      if (inst->op() == kOpDeferredError) return true;
      return !inst->zombie().empty() && HasEffects(inst);
    };
    for (const Function* function : context.call_graph().callees_first()) {
      function->ForEachInst([&](const Inst* inst) {
        if (fails(inst) && propagation.Reaches(inst->block())) fails_[function] = true;
      });
    }
  }

  bool Run() {
    for (const EntryPoint& entry : module_.entry_points) Claim(entry.function);
    for (size_t done = 0; done < claimed_.size(); ++done) {
      claimed_[done]->ForEachInst([&](Inst* call) {
        if (call->op() != spv::OpFunctionCall || !fails_.Get(Callee(call)) || Claim(Callee(call))) return;
        if (Callee(call)->parameters().empty() || copied_ >= kCopyBudget) return;
        call->set_operand(CallOp::kCallee, copier_.Copy(Callee(call)));
        fails_[Callee(call)] = true;
        Claim(Callee(call));
      });
    }
    return copied_ != 0;
  }

 private:
  // False if another call has it, or it cannot fail.
  bool Claim(const Function* function) {
    if (!fails_.Get(function) || std::exchange(is_claimed_[function], true)) return false;
    claimed_.push_back(function);
    return true;
  }

  Module& module_;
  InstMap<bool> fails_;
  InstMap<bool> is_claimed_;
  std::vector<const Function*> claimed_;
  size_t copied_ = 0;
  FunctionCopier copier_ = {module_, [this](const Inst*, const Inst*) { ++copied_; }};
};

}  // namespace

bool FoldBranches(PassContext& context) {
  Module& module = context.module();
  if (!module.MentionsZombies() && !module.MentionsAny({kOpDeferredError, kOpRefusedCall})) return false;
  std::optional<Propagation> propagation(std::in_place, module, context.uses());
  bool changed = CallSeparator(context, *propagation).Run();
  if (changed) {
    context.InvalidateAnalyses();
    propagation.emplace(module, context.uses());
  }
  module.ForEachInst([&](Inst* inst) {
    const bool is_select = inst->op() == spv::OpSelect && inst->zombie().empty();
    if (!is_select && inst->op() != spv::OpBranchConditional && inst->op() != spv::OpSwitch) return;
    const Fact selector = propagation->FactOf(SelectorOf(inst));
    if (selector.kind != Fact::kConstant) return;
    changed = true;
    if (!is_select) return FoldBranch(module, inst, selector.bits);
    inst->ReplaceWith(Builder(module).Before(inst).Reshape(inst->type(), inst->arg(selector.bits != 0 ? 1 : 2)));
  });
  return changed;
}

}  // namespace spvlegal
