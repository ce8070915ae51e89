#include "passes/simplify/dead_code.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/signature.h"
#include "passes/simplify/unreachable_blocks.h"

namespace spvlegal {
namespace {

bool IsOfThePipeline(const Inst* variable) {
  switch (StorageOf(variable)) {
    case spv::StorageClassPrivate:
    case spv::StorageClassWorkgroup:
    case spv::StorageClassCrossWorkgroup:
    case spv::StorageClassUniform:
    case spv::StorageClassUniformConstant:
    case spv::StorageClassStorageBuffer:
    case spv::StorageClassPushConstant: return false;
    default: return true;
  }
}

// Marks from the entry points outward. Some code is needed only if something else is: a store once its private
// variable is read, an argument once its parameter is used. It waits on that value until then.
//
// Each function is swept backwards, so that most code is reached after its uses and is read only that once.
class Liveness {
 public:
  explicit Liveness(Module& module) : module_(module), states_(module.inst_count()), is_entered_(module.inst_count()) {}

  void KeepResources() {
    for (Inst* variable : module_.variables) {
      if (variable->Has(spv::DecorationBinding) || StorageOf(variable) == spv::StorageClassPushConstant) Mark(variable);
    }
  }

  void Compute() {
    for (const EntryPoint& entry : module_.entry_points) {
      Mark(entry.function);
      for (Inst* parameter : entry.function->parameters()) Mark(parameter);
      for (Inst* variable : entry.interface) {
        if (IsOfThePipeline(variable->Current()) && module_.semantics.host_binds_variables) Mark(variable->Current());
      }
    }
    while (!work_.empty()) {
      Inst* inst = work_.back();
      work_.pop_back();
      Visit(inst);
    }
  }

  bool IsLive(const Inst* inst) const { return states_.Get(inst) == kLive; }
  // All dead code of live functions is among these.
  std::span<Inst* const> passed_over() const { return passed_over_; }
  std::span<Inst* const> calls() const { return calls_; }
  bool changed_blocks() const { return changed_blocks_; }

 private:
  // Any other state is the position of the last waiter, and whether the sweep has passed the instruction.
  static constexpr uint32_t kLive = 0xFFFFFFFF;
  static constexpr uint32_t kPassedOver = 0x80000000;
  struct Waiter {
    Inst* inst;
    uint32_t previous;
  };

  void Mark(Inst* inst) {
    const uint32_t state = std::exchange(states_[inst], kLive);
    if (state == kLive) return;
    const bool is_ahead = (state & kPassedOver) == 0 && inst->parent() && inst->op() != spv::OpFunctionParameter;
    if (!is_ahead) work_.push_back(inst);
    if ((state & ~kPassedOver) != 0) woken_.push_back(state & ~kPassedOver);
  }

  void MarkOnceLive(Inst* condition, Inst* inst) {
    uint32_t& state = states_[condition];
    if (state == kLive) return Mark(inst);
    waiters_.push_back({inst, state & ~kPassedOver});
    state = static_cast<uint32_t>(waiters_.size() - 1) | (state & kPassedOver);
  }

  void Visit(Inst* inst) {
    if (inst->op() == spv::OpFunction) {
      VisitFunction(AsFunction(inst));
    } else if (inst->op() == spv::OpFunctionCall && Callee(inst)->entry()) {
      calls_.push_back(inst);
      Mark(Callee(inst));
      const std::span<Inst* const> parameters = Callee(inst)->parameters();
      for (uint32_t i = 0; i < parameters.size(); ++i) MarkOnceLive(parameters[i], CallOp(inst).argument(i));
    } else {
      MarkAll(inst->operands());
    }
    // Calls through a pointer are not known yet, and pass every argument.
    if (inst->op() == spv::OpConstantFunctionPointerINTEL) {
      for (Inst* parameter : AsFunction(SourceOf(inst))->parameters()) Mark(parameter);
    }
    for (const Decoration& decoration : inst->decorations()) MarkAll(decoration.operands);
    while (!woken_.empty()) {
      uint32_t waiter = woken_.back();
      woken_.pop_back();
      for (; waiter != 0; waiter = waiters_[waiter].previous) Mark(waiters_[waiter].inst);
    }
  }

  void MarkAll(std::span<const Operand> operands) {
    for (const Operand& operand : operands) {
      if (operand.is_id()) Mark(operand.id());
    }
  }

  void VisitFunction(Function* function) {
    changed_blocks_ |= RemoveUnreachableBlocks(module_, function, is_entered_);
    // It holds nothing, and Mesa refuses a function that takes one.
    for (Inst* parameter : function->parameters()) {
      if (IsStruct(parameter->type()) && parameter->type()->size() == 0 && !IsLive(parameter) &&
          parameter->zombie().empty())
        parameter->ReplaceWith(module_.Undef(parameter->type()));
    }
    for (const Block* block = function->last_block(); block; block = static_cast<Block*>(block->previous())) {
      for (Inst* inst = block->terminator(); inst; inst = inst->previous()) Sweep(inst);
    }
  }

  void Sweep(Inst* inst) {
    // The next function may lie on either side.
    PrefetchNear(inst, -kPrefetchDistance);
    PrefetchNear(inst, kPrefetchDistance);
    if (inst->op() == spv::OpStore && IsPrivateVariable(AccessedPointer(inst))) {
      MarkOnceLive(AccessedPointer(inst), inst);
    } else if (!IsLive(inst) && HasEffects(inst)) {
      Mark(inst);
    }
    if (IsLive(inst)) return Visit(inst);
    states_[inst] |= kPassedOver;
    passed_over_.push_back(inst);
  }

  static bool IsPrivateVariable(const Inst* pointer) {
    // A store to a stand-in for a static is no dead store.
    return pointer->op() == spv::OpVariable && pointer->zombie().empty() &&
           (StorageOf(pointer) == spv::StorageClassFunction || StorageOf(pointer) == spv::StorageClassPrivate);
  }

  Module& module_;
  InstMap<uint32_t> states_;
  std::vector<Waiter> waiters_ = {{}};
  std::vector<uint32_t> woken_;
  std::vector<Inst*> work_;
  std::vector<Inst*> passed_over_;
  std::vector<Inst*> calls_;
  InstMap<bool> is_entered_;
  bool changed_blocks_ = false;
};

void RemoveDeadArguments(Module& module, Inst* call, const Liveness& liveness) {
  const std::span<Inst* const> parameters = Callee(call)->parameters();
  if (std::ranges::all_of(parameters, [&](const Inst* parameter) { return liveness.IsLive(parameter); })) return;
  ReplaceArguments(module, call, [&](Inst* argument, uint32_t index, std::vector<Operand>& operands) {
    if (liveness.IsLive(parameters[index])) operands.emplace_back(argument);
  });
}

// A note about something that is gone goes with it.
bool RemoveDeadNotes(Module& module, const Liveness& liveness) {
  InstMap<bool> is_gone;
  return 0 != std::erase_if(module.pinned, [&](const Inst* note) {
           return is_gone[note] =
                      note->op() == spv::OpExtInst && std::ranges::any_of(note->operands(), [&](Operand operand) {
                        if (!operand.is_id()) return false;
                        const Inst* subject = operand.id();
                        const bool can_die = subject->op() == spv::OpFunction || subject->op() == spv::OpVariable;
                        return can_die ? !liveness.IsLive(subject) : is_gone.Get(subject);
                      });
         });
}

bool RemoveDead(Module& module, bool keeps_resources) {
  Liveness liveness(module);
  if (keeps_resources) liveness.KeepResources();
  liveness.Compute();
  const auto is_dead = [&](Inst* inst) { return !liveness.IsLive(inst); };

  bool changed = liveness.changed_blocks();
  changed |= std::erase_if(module.functions, is_dead) != 0;
  changed |= std::erase_if(module.variables, is_dead) != 0;
  for (EntryPoint& entry : module.entry_points) {
    for (Inst*& variable : entry.interface) variable = variable->Current();
    changed |= std::erase_if(entry.interface, is_dead) != 0;
  }
  changed |= RemoveDeadNotes(module, liveness);
  for (Inst* inst : liveness.passed_over()) {
    if (!is_dead(inst)) continue;
    inst->Erase();
    changed = true;
  }
  for (Inst* call : liveness.calls()) RemoveDeadArguments(module, call, liveness);
  for (Function* function : module.functions)
    changed |= function->entry() && RemoveParameters(module, function, is_dead);
  return changed;
}

}  // namespace

bool RemoveDeadCode(PassContext& context) { return RemoveDead(context.module(), /*keeps_resources=*/false); }

bool RemoveDeadCodeButNoResource(PassContext& context) {
  return RemoveDead(context.module(), /*keeps_resources=*/true);
}

}  // namespace spvlegal
