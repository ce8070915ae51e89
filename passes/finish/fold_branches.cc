#include "passes/finish/fold_branches.h"

#include <unordered_set>
#include <utility>
#include <vector>

#include "core/analysis/uses.h"
#include "core/ir/error_marker.h"
#include "passes/finish/evaluate.h"

namespace spvlegal {
namespace {

// What is known of a value. It only ever moves down this list.
struct Fact {
  enum Kind : uint8_t { kNotSeen, kConstant, kVaries };
  Kind kind = kNotSeen;
  uint64_t bits = 0;

  bool operator==(const Fact&) const = default;
};

constexpr Fact kVaries = {Fact::kVaries};

bool IsTracked(const Inst* type) { return IsBool(type) || (IsInt(type) && BitWidth(type) <= 64); }

uint32_t WidthOf(const Inst* type) { return IsBool(type) ? 1 : BitWidth(type); }

Block* TakenTarget(const Inst* branch, uint64_t selector) {
  if (branch->op() == spv::OpBranchConditional) return AsBlock(branch->arg(selector != 0 ? 1 : 2));
  const uint32_t width = BitWidth(branch->arg(0)->type());
  const uint32_t words = width > 32 ? 2 : 1;
  for (uint32_t i = 2; i < branch->size(); i += words + 1) {
    const uint64_t high = words == 2 ? branch->literal(i + 1) : 0;
    if ((((high << 32) | branch->literal(i)) & LowBits(width)) == selector) return AsBlock(branch->arg(i + words));
  }
  return AsBlock(branch->arg(1));
}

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
    const std::optional<uint64_t> bits = ConstantBits(value);
    return bits && IsTracked(value->type()) ? Fact{Fact::kConstant, *bits} : kVaries;
  }

 private:
  static uint64_t EdgeKey(const Inst* from, const Inst* to) { return (uint64_t{from->index()} << 32) | to->index(); }

  void Enter(const Block* block) {
    if (block && !std::exchange(is_reached_[block], true)) blocks_.push_back(block);
  }

  void Queue(const Inst* inst) {
    if (is_reached_.Get(inst->block()) && !std::exchange(is_queued_[inst], true)) changed_.push_back(inst);
  }

  void Take(const Block* from, const Block* to) {
    if (Is(to->first(), spv::OpPhi) && edges_.insert(EdgeKey(from, to)).second) {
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
      case spv::OpBranch: return Take(inst->block(), AsBlock(inst->arg(0)));
      case spv::OpBranchConditional:
      case spv::OpSwitch: return VisitBranch(inst);
      case spv::OpReturnValue: return Learn(inst->function(), FactOf(inst->arg(0)));
      case spv::OpFunctionCall:
        for (uint32_t i = 1; i < inst->size(); ++i) Learn(Callee(inst)->parameters()[i - 1], FactOf(inst->arg(i)));
        Enter(Callee(inst)->entry());
        return Learn(inst, Callee(inst)->entry() ? FactOf(Callee(inst)) : kVaries);
      case spv::OpPhi:
        for (uint32_t i = 0; i < inst->size() && facts_.Get(inst) != kVaries; i += 2) {
          if (edges_.contains(EdgeKey(inst->arg(i + 1), inst->block()))) Learn(inst, FactOf(inst->arg(i)));
        }
        return;
      case spv::OpSelect: {
        const Fact condition = FactOf(inst->arg(0));
        if (condition == kVaries || condition.bits != 0) Learn(inst, FactOf(inst->arg(1)));
        if (condition.kind != Fact::kNotSeen && condition.bits == 0) Learn(inst, FactOf(inst->arg(2)));
        return;
      }
      default:
        if (inst->type()) Learn(inst, IsTracked(inst->type()) && CanEvaluate(inst->op()) ? Compute(inst) : kVaries);
    }
  }

  void VisitBranch(const Inst* branch) {
    const Fact selector = FactOf(branch->arg(0));
    const Block* block = branch->block();
    if (selector.kind == Fact::kConstant) Take(block, TakenTarget(branch, selector.bits));
    if (selector == kVaries) block->ForEachSuccessor([&](const Block* successor) { Take(block, successor); });
  }

  Fact Compute(const Inst* inst) const {
    const Fact a = FactOf(inst->arg(0));
    const Fact b = FactOf(inst->arg(inst->size() - 1));
    if (a.kind == Fact::kNotSeen || b.kind == Fact::kNotSeen) return {};
    const Fact decisive = {Fact::kConstant, inst->op() == spv::OpLogicalOr ? 1U : 0U};
    const bool short_circuits =
        inst->op() == spv::OpLogicalOr || inst->op() == spv::OpLogicalAnd || inst->op() == spv::OpBitwiseAnd;
    if (short_circuits && (a == decisive || b == decisive)) return decisive;
    if (a == kVaries || b == kVaries) return kVaries;
    const std::optional<uint64_t> bits = Evaluate(inst->op(), a.bits, b.bits, WidthOf(inst->arg(0)->type()));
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

void ForgetPredecessor(const Block* block, const Block* predecessor) {
  for (Inst* phi = block->first(); phi->op() == spv::OpPhi; phi = phi->next()) {
    uint32_t size = 0;
    for (uint32_t i = 0; i < phi->size(); i += 2) {
      if (phi->arg(i + 1) == predecessor) continue;
      phi->set_operand(size++, phi->arg(i));
      phi->set_operand(size++, phi->arg(i + 1));
    }
    phi->Truncate(size);
  }
}

void FoldBranch(Module& module, Inst* branch, uint64_t selector) {
  const Block* block = branch->block();
  const Block* taken = TakenTarget(branch, selector);
  block->ForEachSuccessor([&](const Block* successor) {
    if (successor != taken) ForgetPredecessor(successor, block);
  });
  if (Is(block->merge(), spv::OpSelectionMerge)) block->merge()->Erase();
  module.Rewrite(branch, spv::OpBranch, {taken});
}

}  // namespace

bool FoldBranches(PassContext& context) {
  Module& module = context.module();
  if (!module.MentionsZombies() && !module.FindInstructionSet(kErrorMarkerSet)) return false;
  const Propagation propagation(module, context.uses());
  bool changed = false;
  module.ForEachInst([&](Inst* inst) {
    const bool is_select = inst->op() == spv::OpSelect && inst->zombie().empty();
    if (!is_select && inst->op() != spv::OpBranchConditional && inst->op() != spv::OpSwitch) return;
    const Fact selector = propagation.FactOf(inst->arg(0));
    if (selector.kind != Fact::kConstant) return;
    changed = true;
    if (!is_select) return FoldBranch(module, inst, selector.bits);
    inst->ReplaceWith(Builder(module).Before(inst).Reshape(inst->type(), inst->arg(selector.bits != 0 ? 1 : 2)));
  });
  return changed;
}

}  // namespace spvlegal
