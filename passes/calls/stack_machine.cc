// A state is the start of a member, or the place after a call to one. The loop runs one state at a time:
//
//   head:    find the frame at `depth`; switch (state)
//   call:    arguments = ...; returns[depth] = the state after it; state = callee; if (++depth == N) abort; goto head
//   return:  result = ...; if (depth == 0) leave; state = returns[--depth]; goto head
//
// Arguments and results are read as soon as they arrive, so they need no frames.
#include "passes/calls/stack_machine.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/analysis/call_graph.h"
#include "core/analysis/uses.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/initializers.h"
#include "core/transform/signature.h"
#include "passes/calls/frames.h"

namespace spvlegal {
namespace {

// The parameter that is all that a local ever holds, or null.
Inst* SpilledParameter(const Inst* local, std::span<Inst* const> users) {
  Inst* parameter = nullptr;
  for (const Inst* user : users) {
    const bool is_store = user->op() == spv::OpStore && !parameter && StoreOp(user).value() != local;
    if (!is_store && user->op() != spv::OpLoad) return nullptr;
    if (AccessedType(user) != Pointee(local->type()) || !user->zombie().empty()) return nullptr;
    if (is_store) parameter = StoreOp(user).value();
  }
  const bool is_plain = !VariableOp(local).initializer() && local->zombie().empty();
  return is_plain && Is(parameter, spv::OpFunctionParameter) ? parameter : nullptr;
}

// Unoptimized code keeps each parameter in a local, which hides that it is passed on unchanged.
void ForwardParameters(const Function* function, const Uses& uses) {
  for (Inst* local : function->entry()->insts()) {
    if (local->op() != spv::OpVariable) break;
    Inst* parameter = SpilledParameter(local, uses[local]);
    if (!parameter) continue;
    for (Inst* user : uses[local]) {
      if (user->op() == spv::OpLoad) user->ReplaceWith(parameter);
      user->Erase();
    }
    local->Erase();
  }
}

class Machine {
 public:
  Machine(PassContext& context, std::span<Function* const> members, const InstMap<bool>& is_entry_point)
      : context_(context), module_(context.module()), b_(module_), members_(members) {
    for (const Function* member : members_) numbers_.emplace(member, static_cast<uint32_t>(numbers_.size()));
    for (Function* member : members_) {
      bool is_entered = is_entry_point.Get(member);
      for (const Inst* call : context.call_graph().CallsTo(member)) is_entered |= !numbers_.contains(call->function());
      if (is_entered) entered_.push_back(member);
      for (Inst* call : context.call_graph().CallsIn(member)) {
        if (numbers_.contains(Callee(call))) calls_.push_back(call);
      }
    }
  }

  void Build() {
    for (const Function* member : members_) ForwardParameters(member, context_.uses());
    Declare();
    FindSources();
    EmitStart();
    EmitLoop();
    Frames frames(context_, depth_);
    for (Function* member : members_) TakeCode(member, frames);
    // Last first, so that no instruction is moved twice.
    for (Inst* call : std::views::reverse(calls_)) LowerCall(call);
    EmitDispatch();
    frames.KeepLiveValues();
    for (Function* member : entered_) EmitWrapper(member);
  }

 private:
  // It takes the first state, and the arguments of each member that is called from outside.
  void Declare() {
    function_ = module_.NewFunction(entered_.front()->type(), {}, DisplayName(entered_.front()));
    function_->set_location(entered_.front()->location());
    NewParameters parameters(module_, function_);
    parameters.Add(module_.U32Type());
    for (const Function* member : entered_) {
      for (const Inst* parameter : member->parameters()) inputs_[parameter] = parameters.Add(parameter->type());
    }
    parameters.Apply();
  }

  // Finds the parameters that hold one of the inputs in every activation.
  void FindSources() {
    std::unordered_map<const Inst*, std::vector<const Inst*>> passed_to;
    std::vector<const Inst*> work;
    const auto meet = [&](const Inst* parameter, Inst* source) {
      if (IsCopiedByCallee(parameter) || !parameter->zombie().empty()) source = nullptr;
      const auto [known, is_new] = sources_.emplace(parameter, source);
      if (is_new || (known->second != source && std::exchange(known->second, nullptr))) work.push_back(parameter);
    };
    for (const auto& [parameter, input] : inputs_) meet(parameter, input);
    for (const Inst* call : calls_) {
      size_t index = 0;
      for (const Inst* parameter : Callee(call)->parameters()) {
        const Inst* argument = CallOp(call).argument(index++);
        if (argument->op() == spv::OpFunctionParameter && argument->type() == parameter->type()) {
          passed_to[argument].push_back(parameter);
        } else {
          meet(parameter, nullptr);
        }
      }
    }
    while (!work.empty()) {
      const Inst* from = work.back();
      work.pop_back();
      for (const Inst* parameter : passed_to[from]) meet(parameter, sources_.at(from));
    }
  }

  void EmitStart() {
    b_.StartFunction(function_);
    state_ = b_.Local(module_.U32Type());
    next_depth_ = b_.Local(module_.U32Type());
    returns_ = b_.Local(module_.ArrayType(module_.U32Type(), module_.U32(context_.options().max_recursion)));
    b_.Store(state_, function_->parameters().front());
    b_.Store(next_depth_, module_.U32(0));
    // The function can return the result of only one member.
    const std::unordered_set<const Function*> is_read_outside(entered_.begin() + 1, entered_.end());
    for (const Function* member : members_) {
      const auto storage = is_read_outside.contains(member) ? spv::StorageClassPrivate : spv::StorageClassFunction;
      results_.push_back(IsVoid(member->type()) ? nullptr : NewHolder(b_, member->type(), storage));
      std::vector<Inst*>& holders = arguments_.emplace_back();
      for (const Inst* parameter : member->parameters()) {
        holders.push_back(sources_[parameter] ? nullptr : NewHolder(b_, parameter->type()));
        if (holders.back() && inputs_.contains(parameter)) b_.Store(holders.back(), inputs_.at(parameter));
      }
    }
  }

  void EmitLoop() {
    for (Block** block : {&head_, &dispatch_, &push_, &pop_}) function_->Insert(*block = module_.NewBlock());
    b_.Emit(spv::OpBranch, nullptr, {head_});
    depth_ = b_.AtEnd(head_).Load(next_depth_);
    b_.Emit(spv::OpBranch, nullptr, {dispatch_});

    const uint32_t limit = context_.options().max_recursion;
    Inst* deeper = b_.AtEnd(push_).Binary(spv::OpIAdd, depth_, 1);
    b_.If(b_.Compare(spv::OpUGreaterThanEqual, deeper, module_.U32(limit)), [&] {
      b_.Emit(kOpAbort, nullptr, {module_.String("recursion is deeper than --max-recursion " + std::to_string(limit))});
      b_.Emit(spv::OpUnreachable, nullptr);
    });
    GoToDepth(deeper);

    b_.AtEnd(pop_);
    b_.If(b_.Compare(spv::OpIEqual, depth_, module_.U32(0)), [&] { EmitReturn(LoadResult(entered_.front())); });
    Inst* outer = b_.Binary(spv::OpISub, depth_, 1);
    b_.Store(state_, b_.Load(b_.AccessChain(returns_, {outer})));
    GoToDepth(outer);
  }

  void GoToDepth(Inst* depth) {
    b_.Store(next_depth_, depth);
    b_.Emit(spv::OpBranch, nullptr, {head_});
  }

  // Null if there is none.
  Inst* LoadResult(const Function* member) {
    Inst* holder = results_[numbers_.at(member)];
    return holder ? b_.Load(holder) : nullptr;
  }

  void EmitReturn(Inst* result) {
    if (result) {
      b_.Emit(spv::OpReturnValue, nullptr, {result});
    } else {
      b_.Emit(spv::OpReturn, nullptr);
    }
  }

  void KeepMark(const Inst* from, Inst* to) {
    if (!from->zombie().empty()) module_.SetZombie(to, from->zombie(), from->attributes()->zombie_location);
  }

  void TakeCode(Function* member, Frames& frames) {
    KeepMark(member, function_);
    InitializeLocalsByStores(module_, *member, [](const Inst*) { return true; });
    BindParameters(member);
    Block* start = states_.emplace_back(member->entry());
    for (Block* block : member->blocks()) {
      function_->Insert(block);
      if (block->merge()) block->merge()->Erase();
      LowerReturn(member, block->terminator());
    }
    while (Is(start->first(), spv::OpVariable)) frames.MoveLocal(start->first());
  }

  void BindParameters(const Function* member) {
    b_.AtStart(member->entry());
    size_t index = 0;
    for (Inst* parameter : member->parameters()) {
      Inst* holder = arguments_[numbers_.at(member)][index++];
      Inst* value = holder ? b_.Load(holder) : sources_.at(parameter);
      KeepMark(parameter, value);
      if (parameter->Has(spv::DecorationNonUniform)) module_.Decorate(value, spv::DecorationNonUniform);
      parameter->ReplaceWith(IsCopiedByCallee(parameter) ? CopyPointee(parameter, value) : value);
    }
  }

  Inst* CopyPointee(const Inst* parameter, Inst* pointer) {
    Inst* copy = b_.Local(Pointee(parameter->type()));
    if (const std::optional<uint32_t> alignment = parameter->DecorationValue(spv::DecorationAlignment)) {
      module_.Decorate(copy, spv::DecorationAlignment, {Lit(*alignment)});
    }
    b_.Emit(spv::OpCopyMemory, nullptr, {copy, pointer});
    return b_.Bitcast(parameter->type(), copy);
  }

  void LowerReturn(const Function* member, Inst* exit) {
    if (exit->op() != spv::OpReturn && exit->op() != spv::OpReturnValue) return;
    Inst* holder = results_[numbers_.at(member)];
    b_.Before(exit);
    if (holder && exit->op() == spv::OpReturnValue) b_.Store(holder, b_.Reshape(member->type(), SourceOf(exit)));
    module_.Rewrite(exit, spv::OpBranch, {pop_});
  }

  void LowerCall(Inst* call) {
    const Function* callee = Callee(call);
    Block* rest = b_.Before(call).Split();
    size_t index = 0;
    for (Inst* holder : arguments_[numbers_.at(callee)]) {
      Inst* argument = CallOp(call).argument(index++);
      if (holder) b_.Store(holder, b_.Reshape(Pointee(holder->type()), argument));
    }
    b_.Store(b_.AccessChain(returns_, {depth_}), module_.U32(static_cast<uint32_t>(states_.size())));
    states_.push_back(rest);
    b_.Store(state_, module_.U32(numbers_.at(callee)));
    KeepMark(call, b_.Emit(spv::OpBranch, nullptr, {push_}));
    b_.Before(call);
    Inst* result = LoadResult(callee);
    b_.Replace(call, result ? b_.Reshape(call->type(), result) : module_.Undef(call->type()));
  }

  void EmitDispatch() {
    b_.AtEnd(dispatch_).set_location(0);
    std::vector<Operand> operands = {b_.Load(state_), states_.front()};
    for (size_t i = 1; i < states_.size(); ++i) operands.insert(operands.end(), {Lit(i), states_[i]});
    b_.Emit(spv::OpSwitch, nullptr, operands);
  }

  void EmitWrapper(Function* member) {
    std::vector<Operand> arguments = {module_.U32(numbers_.at(member))};
    NewParameters parameters(module_, member);
    for (const Function* each : entered_) {
      for (const Inst* old : each->parameters()) {
        arguments.emplace_back(each == member ? parameters.Add(old->type()) : module_.Undef(old->type()));
      }
    }
    parameters.Apply();
    b_.StartFunction(member).set_location(member->location());
    Inst* result = b_.Call(function_, arguments);
    EmitReturn(member == entered_.front() && !IsVoid(member->type()) ? result : LoadResult(member));
  }

  PassContext& context_;
  Module& module_;
  Builder b_;
  std::span<Function* const> members_;
  // A member's place in `members_`, which is also the state that starts it.
  std::unordered_map<const Function*, uint32_t> numbers_;
  std::vector<Function*> entered_;
  std::vector<Inst*> calls_;
  // By parameter of a member: what a call from outside gives it, and the input that it always is, or null.
  std::unordered_map<const Inst*, Inst*> inputs_;
  std::unordered_map<const Inst*, Inst*> sources_;

  Function* function_ = nullptr;
  Block* head_ = nullptr;
  Block* dispatch_ = nullptr;
  Block* push_ = nullptr;
  Block* pop_ = nullptr;
  std::vector<Block*> states_;
  Inst* depth_ = nullptr;
  // Variables. Those of members are null where nothing is passed.
  Inst* state_ = nullptr;
  Inst* next_depth_ = nullptr;
  Inst* returns_ = nullptr;
  std::vector<std::vector<Inst*>> arguments_;
  std::vector<Inst*> results_;
};

}  // namespace

void RunOnStacks(PassContext& context, std::span<const std::vector<Function*>> cycles) {
  InstMap<bool> is_entry_point;
  for (const EntryPoint& entry : context.module().entry_points) is_entry_point[entry.function] = true;
  for (const std::vector<Function*>& cycle : cycles) Machine(context, cycle, is_entry_point).Build();
}

}  // namespace spvlegal
