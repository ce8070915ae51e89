#include "passes/pointers/blocks/non_uniform.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/type_predicate.h"
#include "core/analysis/uses.h"
#include "core/grammar/grammar.h"
#include "core/ir/effects.h"
#include "core/ir/views.h"
#include "passes/pointers/resources.h"

namespace spvlegal {
namespace {

bool IsDescriptorArray(const Inst* inst) {
  return inst->op() == spv::OpVariable &&
         (IsBufferArray(inst) || (IsHandleVariable(inst) && IsArray(Pointee(inst->type()))));
}

// An aggregate would pass the mark on to members that have nothing to do with it.
bool IsIndexVariable(const Inst* pointer) {
  if (pointer->op() != spv::OpVariable && pointer->op() != spv::OpFunctionParameter) return false;
  const Inst* type = pointer->type();
  return IsPointer(type) && IsInt(ScalarOf(Pointee(type))) &&
         (StorageOf(type) == spv::StorageClassFunction || StorageOf(type) == spv::StorageClassPrivate);
}

struct Marks {
  bool are_new = false;
  bool mend_an_access = false;
};

class Spreader {
 public:
  explicit Spreader(PassContext& context)
      : module_(context.module()), uses_(context.uses()), calls_(context.call_graph()) {}

  Marks Run() {
    const auto start = [&](Inst* inst) {
      if (inst->Has(spv::DecorationNonUniform) && IsInt(ScalarOf(inst->type()))) Reach(inst);
    };
    for (const Function* function : module_.functions) std::ranges::for_each(function->parameters(), start);
    module_.ForEachInst(start);
    while (!work_.empty()) {
      Inst* value = work_.back();
      work_.pop_back();
      for (Inst* user : uses_[value]) Follow(value, user);
      if (value->op() == spv::OpFunctionParameter && IsPointer(value->type())) ReachArguments(value);
    }
    return marks_;
  }

 private:
  void Reach(Inst* value) {
    if (!std::exchange(is_reached_[value], true)) work_.push_back(value);
  }

  void Follow(const Inst* value, Inst* user) {
    const spv::Op op = user->op();
    if (op == spv::OpFunctionCall) {
      for (uint32_t i = 1; i < user->size(); ++i) {
        if (user->arg(i) == value) Reach(Callee(user)->parameters()[i - 1]);
      }
    } else if (op == spv::OpReturnValue) {
      if (std::exchange(is_reached_[user->function()], true)) return;
      for (Inst* call : calls_.CallsTo(user->function())) Reach(call);
    } else if (op == spv::OpStore) {
      if (IsIndexVariable(AccessedPointer(user))) Reach(AccessedPointer(user));
    } else if (IsAccessChain(op)) {
      if (ChainOp(user).base() == value) return Reach(user);
      if (user->arg(ChainOp::kFirstIndex) == value && IsDescriptorArray(ChainOp(user).base())) MarkResource(user);
    } else if (op == spv::OpLoad || op == spv::OpPhi || grammar::ClassOf(op) == grammar::OpClass::kComputation ||
               (op == spv::OpExtInst && !HasEffects(user))) {
      if (IsInt(ScalarOf(user->type()))) Reach(user);
    }
  }

  void ReachArguments(const Inst* parameter) {
    const uint32_t position = ParameterIndex(parameter);
    const auto may_store = [](const Inst* user) { return user->op() != spv::OpLoad && !IsAccessChain(user->op()); };
    if (std::ranges::none_of(uses_[parameter], may_store)) return;
    for (const Inst* call : calls_.CallsTo(parameter->function())) Reach(CallOp(call).argument(position));
  }

  // Vulkan wants the mark on the pointer or the handle that is finally used.
  void MarkResource(Inst* chain) {
    for (std::vector<Inst*> stack = {chain}; !stack.empty();) {
      Inst* inst = stack.back();
      stack.pop_back();
      if (std::exchange(is_marked_[inst], true)) continue;
      const bool had_mark = inst->Has(spv::DecorationNonUniform);
      if (!had_mark) module_.Decorate(inst, spv::DecorationNonUniform);
      marks_.are_new |= !had_mark;
      for (Inst* user : uses_[inst]) {
        if (IsReference(user->type())) stack.push_back(user);
        marks_.mend_an_access |= !had_mark && !IsReference(user->type()) && user->op() != spv::OpFunctionCall;
      }
    }
  }

  Module& module_;
  const Uses& uses_;
  const CallGraph& calls_;
  InstMap<bool> is_reached_;
  InstMap<bool> is_marked_;
  std::vector<Inst*> work_;
  Marks marks_;
};

Marks Spread(PassContext& context) {
  const Module& module = context.module();
  const bool applies =
      module.Declares(spv::CapabilityShaderNonUniform) && std::ranges::any_of(module.variables, IsDescriptorArray);
  return applies ? Spreader(context).Run() : Marks();
}

}  // namespace

bool SpreadNonUniform(PassContext& context) { return Spread(context).are_new; }

bool MendsNonUniform(PassContext& context) { return Spread(context).mend_an_access; }

}  // namespace spvlegal
