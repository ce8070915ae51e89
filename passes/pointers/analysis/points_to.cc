#include "passes/pointers/analysis/points_to.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/views.h"
#include "passes/pointers/analysis/address_flow.h"
#include "passes/pointers/analysis/contents.h"
#include "passes/pointers/analysis/entry_roots.h"
#include "passes/pointers/analysis/followed_code.h"
#include "passes/pointers/analysis/host_data.h"
#include "passes/pointers/analysis/memories.h"
#include "passes/pointers/resources.h"

namespace spvlegal {
namespace {

// Copies of functions may add this many instructions, and this multiple of the module's size.
constexpr uint64_t kBaseCopyBudget = 20000;
constexpr uint64_t kCopyBudgetFactor = 4;

class Solver {
 public:
  // `groups` may have a number for each entry point. Those that differ in it share no instance that could carry a root,
  // and have their own views of memory.
  Solver(PassContext& context, const DirectPointers& direct, PointsTo& result, std::span<const uint32_t> groups)
      : context_(context), direct_(direct), result_(result), roots_(result.roots), groups_(groups) {}

  // Whether a root of one entry point can have reached the code of another.
  bool MayMixEntries() const { return is_out_of_budget_ || code_.follows_data(); }

  void Run() {
    const Module& module = context_.module();
    result_.has_paths = !module.semantics.has_c_memory;
    for (const Inst* variable : module.variables) result_.indirect_variables[variable] = !direct_.IsDirect(variable);
    copy_budget_ = layout_budget_ = kBaseCopyBudget + kCopyBudgetFactor * code_.size();
    if (!groups_.empty()) code_.FindRootless(context_.call_graph());
    for (const EntryPoint& entry : module.entry_points) {
      entry_ = groups_.empty() ? 0 : groups_[result_.entry_instances.size()];
      const uint32_t instance = SharedInstance(entry.function);
      result_.entry_instances.push_back(&result_.instances[instance]);
    }
    Solve();
    // Only now is it known which data holds no address at all.
    if (!meets_data_) return;
    finds_foreign_ = true;
    InvalidateAll();
    Solve();
  }

 private:
  struct State {
    uint32_t entry = 0;  // Of an instance that one group of entry points has to itself.
    std::vector<uint32_t> callers;
    bool is_stale = false;
    bool is_running = false;
    bool has_run = false;
  };
  struct Frame {
    uint32_t instance;
    size_t position = 0;
  };

  // None if it would be a copy that the budget does not cover.
  std::optional<uint32_t> InstanceFor(Function* function, std::vector<uint32_t> key, uint64_t& budget) {
    Body& body = code_.BodyOf(function);
    const bool is_shared = key.empty();
    const uint32_t entry = body.is_rootless ? 0 : entry_;
    key.insert(key.end(), {function->index(), entry});
    if (const auto found = instance_ids_.find(key); found != instance_ids_.end()) return found->second;
    if (body.instance_count != 0 && !is_shared) {
      is_out_of_budget_ |= body.size > budget;
      if (body.size > budget) return std::nullopt;
      budget -= body.size;
    }
    ++body.instance_count;
    const auto id = static_cast<uint32_t>(states_.size());
    instance_ids_.emplace(std::move(key), id);
    const size_t result_count = IsStructOfReferences(function->type()) ? function->type()->size() : 1;
    result_.instances.push_back({function, std::vector<Fact>(body.number_count),
                                 std::vector<Instance*>(body.number_count), std::vector<Fact>(result_count)});
    states_.push_back({entry});
    Invalidate(id);
    return id;
  }

  uint32_t SharedInstance(Function* function) { return InstanceFor(function, {}, copy_budget_).value_or(0); }

  // Tags tell roots apart but not layouts, so calls share an instance only with those that pass the same layouts.
  uint32_t CalleeOf(const Inst* call) {
    Function* function = Callee(call);
    std::vector<uint32_t> key;
    for (uint32_t i = 0; i < function->parameters().size(); ++i) {
      if (!result_.IsIndirect(function->parameters()[i])) continue;
      const Fact argument = FactOf(CallOp(call).argument(i));
      key.insert(key.end(), {argument.roots, argument.path});
    }
    if (const std::optional<uint32_t> own = InstanceFor(function, std::move(key), copy_budget_)) return *own;
    std::vector<uint32_t> layouts;
    for (uint32_t i = 0; i < function->parameters().size(); ++i) {
      const Inst* type = function->parameters()[i]->type();
      if (!IsLogicalPointer(type)) continue;
      const PathId layout = result_.paths.LayoutOf(FactOf(CallOp(call).argument(i)).path, Pointee(type));
      // No set of roots is that large, so this is not a key of the first kind.
      if (layout != kLostPath) layouts.insert(layouts.end(), {UINT32_MAX - i, layout});
    }
    const std::optional<uint32_t> alike = InstanceFor(function, std::move(layouts), layout_budget_);
    return alike ? *alike : SharedInstance(function);
  }

  void Invalidate(uint32_t instance) {
    if (!std::exchange(states_[instance].is_stale, true)) stale_.push_back(instance);
  }

  void InvalidateAll() {
    for (uint32_t instance = 0; instance < states_.size(); ++instance) Invalidate(instance);
  }

  void Enter(uint32_t instance) {
    states_[instance].is_stale = false;
    states_[instance].is_running = true;
    stack_.push_back({instance});
  }

  // A callee is evaluated when its call is reached, so most instances need a single sweep.
  void Solve() {
    while (!stack_.empty() || !stale_.empty()) {
      if (stack_.empty()) {
        const uint32_t next = stale_.back();
        stale_.pop_back();
        if (states_[next].is_stale) Enter(next);
        continue;
      }
      const size_t depth = stack_.size() - 1;
      current_id_ = stack_[depth].instance;
      current_ = &result_.instances[current_id_];
      entry_ = states_[current_id_].entry;
      const std::vector<Inst*>& code = code_.BodyOf(current_->function).code;
      while (stack_[depth].position < code.size()) {
        Evaluate(code[stack_[depth].position]);
        if (stack_.size() != depth + 1) break;
        ++stack_[depth].position;
      }
      if (stack_.size() != depth + 1) continue;
      stack_.pop_back();
      states_[current_id_].is_running = false;
      states_[current_id_].has_run = true;
    }
  }

  Fact FactOf(Inst* value) { return result_.FactOf(*current_, value); }

  void Update(const Inst* inst, Fact fact) {
    fact.non_uniform |= inst->attributes() && inst->Has(spv::DecorationNonUniform);
    if (fact.may_be_integer) roots_.MarkEscaping(fact.roots);
    const bool changed = Join(lattice_, current_->facts[result_.numbers.Get(inst)], fact);
    if (changed && code_.BodyOf(current_->function).has_phis) Invalidate(current_id_);
  }

  void Evaluate(Inst* inst) {
    const spv::Op op = inst->op();
    if (op == spv::OpFunctionCall) return EvaluateCall(inst);
    if (op == spv::OpReturnValue) return EvaluateReturn(SourceOf(inst));
    if (op == spv::OpStore) return Store(inst, AccessedType(inst), FactOf(StoreOp(inst).value()));
    if (IsAtomic(op)) return EvaluateAtomic(inst);
    if (!inst->type() || IsView(inst) || IsBool(ScalarOf(inst->type()))) return;
    Update(inst, Transfer(inst));
  }

  Fact Transfer(Inst* inst) {
    const spv::Op op = inst->op();
    if (op == spv::OpVariable) return result_.FactOfVariable(inst);
    if (op == spv::OpLoad) return Load(inst);
    if (op == spv::OpImage)
      return FactOf(IsView(SourceOf(inst)) ? SampledImageOp(SourceOf(inst)).image() : SourceOf(inst));
    if ((IsAccessChain(op) || IsPtrAccessChain(op)) && IsReference(inst->type())) return Advance(inst);
    if (op == spv::OpCompositeExtract && ExtractOp(inst).composite()->op() == spv::OpFunctionCall &&
        IsStructOfReferences(ExtractOp(inst).composite()->type())) {
      return current_->callees[result_.numbers.Get(ExtractOp(inst).composite())]
          ->results[ExtractOp(inst).first_index()];
    }
    if (!OnlyMoves(op) && (IsFloat(ScalarOf(inst->type())) || op == spv::OpPtrDiff || op == spv::OpArrayLength))
      return {};

    Fact fact;
    for (const Operand& operand : inst->operands()) {
      if (!operand.is_id() || (!OnlyMoves(op) && IsReference(operand.id()->type()))) continue;
      Join(lattice_, fact, FactOf(operand.id()));
    }
    if (!OnlyMoves(op) && fact.roots != 0) {
      fact = Blurred(fact);
      fact.is_derived |= !KeepsAddress(inst) || (op == spv::OpISub && FactOf(BinaryOp(inst).right()).roots != 0);
    }
    if (IsReference(inst->type())) return AsReference(inst, fact);
    if (OnlyMoves(op) && IsReference(inst->arg(0)->type())) roots_.MarkEscaping(fact.roots);
    return fact;
  }

  Fact AsReference(const Inst* inst, Fact fact) {
    const spv::Op op = inst->op();
    fact.non_uniform |= op == spv::OpPhi || op == spv::OpSelect;
    fact.may_be_integer |= op == spv::OpGenericCastToPtrExplicit;
    if (IsPointer(inst->type())) fact.path = result_.paths.Cast(fact.path, Pointee(inst->type()));
    const bool converts = op == spv::OpConvertUToPtr || (op == spv::OpBitcast && !IsReference(SourceOf(inst)->type()));
    if (!converts) return OnlyMoves(op) || op == spv::OpUndef ? fact : Foreign(inst, fact, true);
    const bool is_sure =
        op == spv::OpConvertUToPtr &&
        (!inst->zombie().empty() || (SourceOf(inst)->op() == spv::OpLoad && IsFromHost(SourceOf(inst))));
    fact = FromData(fact);
    if (fact.may_be_from_host) return FromHost(inst, fact);
    return IsPlaceholder(inst) ? fact : Foreign(inst, fact, is_sure && !IsConstant(SourceOf(inst)));
  }

  Fact Foreign(const Inst* origin, Fact fact, bool is_sure) {
    meets_data_ = true;
    if (roots_.device() != 0 && origin->zombie().empty()) {
      return finds_foreign_ && fact.roots == 0 ? FromData(WithDevice(fact)) : fact;
    }
    if (finds_foreign_ && fact.roots == 0 && !fact.is_surely_foreign) {
      fact.foreign = origin;
      fact.is_surely_foreign = is_sure;
    }
    return fact;
  }

  Fact Advance(const Inst* chain) {
    Fact fact = FactOf(ChainOp(chain).base());
    if (fact.roots == 0) return fact;
    const ChainOffset& step = result_.chains.Read(chain, fact.path, roots_.BufferElement(fact.roots));
    int64_t period = fact.offset.period;
    for (const ChainTerm& term : step.terms) period = std::gcd(period, term.stride);
    fact.offset = Congruence::Of(fact.offset.first + step.constant, period);
    fact.path = step.path;
    fact.may_be_integer |= code_.follows_data() && context_.module().pointer_bytes == 8 && MayLeaveItsObject(chain);
    fact.non_uniform |= std::ranges::any_of(chain->operands(),
                                            [](Operand index) { return index.id()->Has(spv::DecorationNonUniform); });
    return fact;
  }

  MemoryRange RangeOf(Inst* pointer, Inst* type) {
    if (const uint32_t family = direct_.FamilyOf(pointer)) return {.entry = entry_, .family = family};
    const Fact place = FactOf(pointer);
    const auto size = static_cast<int64_t>(context_.layout().Size(type));
    return {.entry = entry_, .roots = place.roots, .offset = place.offset, .size = size};
  }

  bool IsFromHost(const Inst* load) {
    Inst* pointer = AccessedPointer(load);
    return MayReadHostData(pointer, FactOf(pointer).roots, roots_, direct_);
  }

  Fact WithDevice(Fact fact) {
    Join(lattice_, fact, {.roots = roots_[roots_.device()].alone});
    return fact;
  }

  // Anything that the host wrote may be a device address.
  Fact ReadMemory(const Inst* access, Inst* type) {
    const Fact fact =
        code_.follows_data() ? memories_.Load(RangeOf(AccessedPointer(access), type), current_id_) : Fact();
    return roots_.device() != 0 && !IsHandle(type) && IsFromHost(access) ? WithDevice(fact) : fact;
  }

  Fact Load(const Inst* load) {
    Inst* type = load->type();
    Fact fact = ReadMemory(load, type);
    // What the program stores in a buffer does not show that the host, or an earlier dispatch, stored nothing there.
    fact.may_be_from_host |= roots_.device() == 0 && fact.roots != 0 && !IsHandle(type) && IsFromHost(load);
    if (!IsReference(type)) return fact;
    const Fact place = FactOf(AccessedPointer(load));
    const std::span<const RootId> sources = roots_.Members(place.roots);
    if (IsHandle(type)) {
      // A handle is the place that it was loaded from.
      if (sources.empty() ? IsLogicalPointer(AccessedPointer(load)->type()) : roots_.AreHandles(place.roots))
        return place;
      // The place may be a descriptor on one path, and a copy of one on another.
      Join(lattice_, fact, OnlyRoots(place, [](const Root& root) { return root.is_handle; }));
      return FromData(OnlyRoots(fact, [&](const Root& root) { return ProvidesHandle(root, type); }));
    }
    fact = FromData(fact);
    fact.path = result_.paths.Cast(fact.path, Pointee(type));
    const bool is_from_host = IsFromHost(load);
    if (is_from_host && fact.roots != 0 && roots_.device() == 0) return FromHost(load, fact);
    return fact.foreign || (!is_from_host && fact.roots != 0) ? fact : Foreign(load, fact, is_from_host);
  }

  template <typename Keep>
  Fact OnlyRoots(Fact fact, Keep keep) {
    std::vector<RootId> kept;
    for (const RootId root : roots_.Members(fact.roots)) {
      if (keep(roots_[root])) kept.push_back(root);
    }
    fact.roots = roots_.Intern(kept);
    return fact;
  }

  void Store(const Inst* store, Inst* type, const Fact& value) {
    Inst* pointer = AccessedPointer(store);
    // What was loaded from the variable so far may be an earlier dispatch's.
    if (NoteWrite(store, FactOf(pointer).roots, roots_)) InvalidateAll();
    if (value.roots == 0 && !value.foreign) return;
    CheckStoredAddress(context_, store, FactOf(pointer).roots, value, roots_);
    roots_.MarkEscaping(value.roots);
    for (const uint32_t reader : memories_.Store(RangeOf(pointer, type), value)) Invalidate(reader);
  }

  void EvaluateAtomic(const Inst* atomic) {
    Inst* pointer = AccessedPointer(atomic);
    if (!code_.follows_data() || IsView(pointer)) return;
    Inst* type = Pointee(pointer->type());
    Fact value = ReadMemory(atomic, type);
    if (atomic->type()) Update(atomic, value);
    for (uint32_t i = AtomicOp::kScope; i < atomic->size(); ++i) Join(lattice_, value, FactOf(atomic->arg(i)));
    if (atomic->op() != spv::OpAtomicLoad) Store(atomic, type, Blurred(value));
  }

  void EvaluateCall(const Inst* call) {
    const Function* function = Callee(call);
    const uint32_t id = CalleeOf(call);
    Instance& callee = result_.instances[id];
    if (std::exchange(current_->callees[result_.numbers.Get(call)], &callee) != &callee) {
      states_[id].callers.push_back(current_id_);
    }
    for (uint32_t i = 0; i < function->parameters().size(); ++i) {
      const uint32_t number = result_.numbers.Get(function->parameters()[i]);
      if (number == 0) continue;
      Fact argument = FactOf(CallOp(call).argument(i));
      argument.non_uniform |= function->parameters()[i]->Has(spv::DecorationNonUniform);
      if (!Join(lattice_, callee.facts[number], argument)) continue;
      if (callee.facts[number].may_be_integer) roots_.MarkEscaping(callee.facts[number].roots);
      Invalidate(id);
    }
    if (states_[id].is_stale && !states_[id].is_running) return Enter(id);
    if (!IsStructOfReferences(call->type())) Update(call, callee.results[0]);
  }

  void EvaluateReturn(Inst* value) {
    const bool is_struct = IsStructOfReferences(value->type());
    bool changed = false;
    for (uint32_t i = 0; i < current_->results.size(); ++i) {
      Fact& result = current_->results[i];
      const bool is_built = value->op() == spv::OpCompositeConstruct;
      Fact fact = FactOf(is_struct && is_built ? value->arg(i) : value);
      // Several returns choose at run time, as a phi does.
      fact.non_uniform |= code_.BodyOf(current_->function).return_count > 1;
      changed |= Join(lattice_, result, fact);
      if (result.may_be_integer) roots_.MarkEscaping(result.roots);
    }
    // On the first run the one caller is waiting for the result anyway.
    if (!changed || (!states_[current_id_].has_run && stack_.size() > 1)) return;
    for (const uint32_t caller : states_[current_id_].callers) Invalidate(caller);
  }

  PassContext& context_;
  const DirectPointers& direct_;
  PointsTo& result_;
  Roots& roots_;
  std::span<const uint32_t> groups_;
  Lattice lattice_ = {result_.roots, result_.paths};
  FollowedCode code_{context_.module(), direct_, result_.numbers};
  std::map<std::vector<uint32_t>, uint32_t> instance_ids_;
  std::vector<State> states_;
  std::vector<uint32_t> stale_;
  std::vector<Frame> stack_;
  Memories memories_{lattice_, roots_};
  Instance* current_ = nullptr;
  uint32_t current_id_ = 0;
  uint32_t entry_ = 0;
  uint64_t copy_budget_ = 0;
  uint64_t layout_budget_ = 0;
  bool is_out_of_budget_ = false;
  bool meets_data_ = false;
  bool finds_foreign_ = false;
};

}  // namespace

void AnalyzePointers(PassContext& context, const DirectPointers& direct, PointsTo& result) {
  if (context.options().physical_addressing && context.module().semantics.has_c_memory) {
    result.roots.AddDeviceMemory(context.module());
  }
  Solver together(context, direct, result, {});
  together.Run();
  if (together.MayMixEntries()) {
    SeparateEntries(result, [&](std::span<const uint32_t> groups) { Solver(context, direct, result, groups).Run(); });
  }
}

}  // namespace spvlegal
