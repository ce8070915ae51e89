#include "passes/references/statics.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/analysis/uses.h"
#include "core/ir/builder.h"
#include "core/ir/views.h"
#include "core/transform/signature.h"

namespace spvlegal {
namespace {

// Each word may become several parameters, and a function can have only 255.
constexpr uint64_t kMaxWordsPerFunction = 60;

struct Static {
  Inst* variable;
  std::vector<Inst*> accesses;
  uint64_t store_count = 0;  // A store counts twice if it is reached through several calls.
};

// A function's own copy of a variable.
struct Copy {
  Inst* variable;
  Inst* local;
  bool is_returned;
};

struct Frame {
  std::vector<Copy> copies;
  uint64_t words = 0;
};

class Localizer {
 public:
  explicit Localizer(PassContext& context)
      : module_(context.module()),
        layout_(context.layout()),
        calls_(context.call_graph()),
        uses_(context.uses()),
        b_(module_) {}

  bool Run(const std::vector<Inst*>& variables) {
    for (const Function* function : calls_.callees_first() | std::views::reverse) {
      const std::span<Inst* const> callers = calls_.CallsTo(function);
      is_repeated_[function] = callers.size() > 1 || (callers.size() == 1 && is_repeated_.Get(callers[0]->function()));
    }
    for (const EntryPoint& entry : module_.entry_points) {
      if (!calls_.CallsTo(entry.function).empty()) return false;
    }
    std::vector<Static> statics;
    for (Inst* variable : variables) {
      if (Static found = {variable}; FindAccesses(found) && found.store_count > 1) statics.push_back(std::move(found));
    }
    std::ranges::stable_sort(statics, std::ranges::greater(), &Static::store_count);
    bool changed = false;
    for (const Static& each : statics) changed |= Localize(each);
    for (Function* function : module_.functions) {
      if (!frames_[function].copies.empty()) Connect(function);
    }
    return changed;
  }

 private:
  Inst* LocalFor(const Inst* user, const Inst* variable) const {
    return locals_.at(PairKey(user->function(), variable));
  }

  // False if the variable's address goes anywhere else, or could not become values.
  bool FindAccesses(Static& found) {
    const auto is_constant = [](Operand index) { return ConstantBits(index.id()).has_value(); };
    for (std::vector<const Inst*> pointers = {found.variable}; !pointers.empty();) {
      const Inst* pointer = pointers.back();
      pointers.pop_back();
      // Its function would get no copy to point into.
      if (uses_[pointer].empty()) return false;
      for (Inst* user : uses_[pointer]) {
        if (IsAccessChain(user->op()) && std::ranges::all_of(ChainOp(user).indices(), is_constant)) {
          pointers.push_back(user);
        } else if (user->op() == spv::OpLoad || (user->op() == spv::OpStore && StoreOp(user).value() != pointer)) {
          found.accesses.push_back(user);
          if (user->op() == spv::OpStore) found.store_count += is_repeated_.Get(user->function()) ? 2 : 1;
        } else {
          return false;
        }
      }
    }
    return true;
  }

  // The functions that have an access, or a store, and all that call them. `marks` notes the variable for each.
  std::vector<Function*> Reaching(const Static& each, bool only_stores, InstMap<const Inst*>& marks) {
    std::vector<Function*> functions;
    const auto reach = [&](const Inst* inst) {
      if (std::exchange(marks[inst->function()], each.variable) != each.variable) functions.push_back(inst->function());
    };
    for (const Inst* access : each.accesses) {
      if (!only_stores || access->op() == spv::OpStore) reach(access);
    }
    for (size_t done = 0; done < functions.size();) std::ranges::for_each(calls_.CallsTo(functions[done++]), reach);
    return functions;
  }

  bool Localize(const Static& each) {
    Inst* type = Pointee(each.variable->type());
    const uint64_t words = (layout_.Size(type) + 3) / 4;
    const std::vector<Function*> users = Reaching(each, false, last_used_);
    const auto is_full = [&](const Function* function) {
      const uint64_t taken =
          calls_.CallsTo(function).empty() ? 0 : function->parameters().size() + frames_[function].words;
      return taken + words > kMaxWordsPerFunction;
    };
    if (std::ranges::any_of(users, is_full)) return false;
    Reaching(each, true, last_written_);
    for (const Function* function : users) {
      Inst* local = locals_[PairKey(function, each.variable)] = b_.AtStart(function->entry()).Local(type);
      module_.SetName(local, each.variable->name());
      frames_[function].copies.push_back({each.variable, local, last_written_.Get(function) == each.variable});
      frames_[function].words += words;
    }
    for (Inst* user : uses_[each.variable]) user->set_operand(kPointerOperand, LocalFor(user, each.variable));
    return true;
  }

  void Connect(Function* function) {
    const std::vector<Copy> copies = frames_[function].copies;
    const bool is_entry = calls_.CallsTo(function).empty();
    std::vector<Operand> results;
    if (!IsVoid(function->type())) results.emplace_back(function->type());
    const size_t own_results = results.size();
    for (const Copy& copy : copies) {
      Inst* type = Pointee(copy.local->type());
      if (is_entry) {
        if (VariableOp(copy.variable).initializer())
          b_.AtStart(function->entry()).Store(copy.local, VariableOp(copy.variable).initializer());
        continue;
      }
      b_.AtStart(function->entry()).Store(copy.local, AppendParameter(module_, function, type));
      if (copy.is_returned) results.emplace_back(type);
    }
    if (results.size() > own_results) ReturnCopies(function, module_.StructType(results), copies);
    for (Inst* call : calls_.CallsTo(function)) ConnectCall(call, copies);
  }

  void ReturnCopies(Function* function, Inst* type, const std::vector<Copy>& copies) {
    function->set_type(type);
    for (const Block* block : function->blocks()) {
      Inst* exit = block->terminator();
      if (exit->op() != spv::OpReturn && exit->op() != spv::OpReturnValue) continue;
      std::vector<Operand> parts(exit->operands().begin(), exit->operands().end());
      for (const Copy& copy : copies) {
        if (copy.is_returned) parts.emplace_back(b_.Before(exit).Load(copy.local));
      }
      module_.Rewrite(exit, spv::OpReturnValue, {b_.Emit(spv::OpCompositeConstruct, type, parts)});
    }
  }

  void ConnectCall(Inst* call, const std::vector<Copy>& copies) {
    b_.Before(call);
    for (const Copy& copy : copies) module_.AppendOperands(call, {b_.Load(LocalFor(call, copy.variable))});
    if (call->type() == Callee(call)->type()) return;
    Inst* results = RepeatCall(b_, call);
    uint32_t member = IsVoid(call->type()) ? 0 : 1;
    for (const Copy& copy : copies) {
      if (copy.is_returned) b_.Store(LocalFor(call, copy.variable), b_.Extract(results, member++));
    }
    if (IsVoid(call->type())) return call->Erase();
    b_.Replace(call, b_.Extract(results, 0));
  }

  Module& module_;
  Layout& layout_;
  const CallGraph& calls_;
  const Uses& uses_;
  Builder b_;
  InstMap<bool> is_repeated_;
  InstMap<const Inst*> last_used_;
  InstMap<const Inst*> last_written_;
  std::unordered_map<uint64_t, Inst*> locals_;  // By function and variable.
  InstMap<Frame> frames_;
};

}  // namespace

bool LocalizeStatics(PassContext& context) {
  const Module& module = context.module();
  // In C even a plain access chain may leave its array.
  if (module.semantics.has_c_memory || context.failed()) return false;
  TypeContains holds_reference(IsReference);
  TypeContains has_open_length(IsOpenArray);
  std::vector<Inst*> variables;
  for (Inst* variable : module.variables) {
    if (StorageOf(variable) != spv::StorageClassPrivate || !variable->zombie().empty()) continue;
    const Inst* type = Pointee(variable->type());
    if (holds_reference(type) && !has_open_length(type)) variables.push_back(variable);
  }
  return !variables.empty() && Localizer(context).Run(variables);
}

}  // namespace spvlegal
