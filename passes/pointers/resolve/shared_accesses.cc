#include "passes/pointers/resolve/shared_accesses.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/grammar/grammar.h"
#include "core/ir/debug_info.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// A routine for each offset leaves the roots their best forms. Those may have this many cases in all, and some more
// for each access. After that, accesses at different offsets share one too.
constexpr uint64_t kMaxCasesByOffset = 1024;
constexpr uint64_t kCasesPerAccess = 4;

bool IsImageAccess(spv::Op op) { return grammar::ClassOf(op) == grammar::OpClass::kImage; }

// Whether an operand that is no reference becomes a parameter. A constant may have to stay one, unless it is a value
// to store or a coordinate.
bool IsData(const Inst* inst, uint32_t position) {
  if (inst->arg(position)->parent()) return true;
  if (!IsAtomic(inst->op())) return position == 1;
  const bool has_two_orders =
      inst->op() == spv::OpAtomicCompareExchange || inst->op() == spv::OpAtomicCompareExchangeWeak;
  return position > AtomicOp::kScope + (has_two_orders ? 2 : 1);
}

// A handle that a routine can load for itself.
bool IsPlainHandle(const Inst* value) {
  return value->op() == spv::OpLoad && IsHandle(value->type()) && AccessedPointer(value)->op() == spv::OpVariable &&
         StorageOf(AccessedPointer(value)) == spv::StorageClassUniformConstant;
}

bool PassesSlot(const PointerUse& use) { return use.pointer.slot && use.pointer.slot->Current()->parent(); }

// A stride has 32 bits.
Congruence Narrowed(const Congruence& offset) {
  return offset.period <= INT32_MAX ? offset : Congruence::Of(offset.first, std::gcd(offset.period, 1 << 30));
}

}  // namespace

SharedAccesses::Key SharedAccesses::Group::RoutineKey() const {
  Key key = kind;
  key.push_back(roots);
  for (const Congruence& offset : offsets) {
    key.insert(key.end(), {static_cast<uint64_t>(offset.first), static_cast<uint64_t>(offset.period)});
  }
  return key;
}

size_t SharedAccesses::WidestUse(const PointerUser& user) const {
  const auto width = [&](const PointerUse& use) { return points_to_.roots.Members(use.candidates).size(); };
  return static_cast<size_t>(std::ranges::max_element(user.uses, {}, width) - user.uses.begin());
}

size_t SharedAccesses::Width(const PointerUser& user) const {
  return points_to_.roots.Members(user.uses[WidestUse(user)].candidates).size();
}

bool SharedAccesses::PassesAddress(const PointerUse& use) const {
  return use.pointer.address && points_to_.roots.HasDevice(use.pointer.fact.roots);
}

// Memory that has to keep its type needs all that is known of an offset.
bool SharedAccesses::TakesAnyOffset(RootSet set) {
  const auto [entry, is_new] = takes_any_offset_.try_emplace(set);
  if (!is_new) return entry->second;
  return entry->second = std::ranges::all_of(points_to_.roots.Members(set), [&](RootId id) {
           switch (StorageOf(points_to_.roots[id].variable)) {
             case spv::StorageClassWorkgroup: return !IsBlock(points_to_.roots[id].type);
             case spv::StorageClassFunction:
             case spv::StorageClassPrivate:
             case spv::StorageClassStorageBuffer:
             case spv::StorageClassUniform:
             case spv::StorageClassUniformConstant:
             case spv::StorageClassCrossWorkgroup:
             case spv::StorageClassPhysicalStorageBuffer: return true;
             default: return false;
           }
         });
}

bool SharedAccesses::CanMove(Inst* inst) const {
  return std::ranges::all_of(inst->operands(), [&](Operand operand) {
    if (!operand.is_id()) return true;
    Inst* value = operand.id();
    if (points_to_.IsIndirect(value)) return !IsView(value) || CanMove(value);
    const Inst* element = InnermostElement(value->type());
    return IsPlainHandle(value) || (!IsReference(element) && !IsPointer(element));
  });
}

bool SharedAccesses::CanShare(const PointerUser& user) {
  const spv::Op op = user.inst->op();
  const bool is_access =
      op == spv::OpLoad || op == spv::OpStore || op == spv::OpArrayLength || IsAtomic(op) || IsImageAccess(op);
  return is_access && Width(user) > kFewRoots && CanMove(user.inst) &&
         std::ranges::all_of(user.uses, [&](const PointerUse& use) { return TakesAnyOffset(use.pointer.fact.roots); });
}

// All of an instruction and its views that its routine does not get as an argument.
void SharedAccesses::Describe(const Inst* inst, Key& key) const {
  key.insert(key.end(), {inst->op(), Operand(inst->type() ? inst->type() : module_.VoidType()).key(), inst->size(),
                         inst->decorations().size()});
  for (const Decoration& decoration : inst->decorations()) {
    key.insert(key.end(), {decoration.kind, decoration.operands.size()});
    for (const Operand operand : decoration.operands) key.push_back(operand.key());
  }
  for (uint32_t i = 0; i < inst->size(); ++i) {
    const Operand operand = inst->operands()[i];
    const Inst* value = operand.is_id() ? operand.id() : nullptr;
    if (value && (IsView(value) || (!points_to_.IsIndirect(value) && IsPlainHandle(value)))) {
      Describe(value, key);
    } else {
      const bool varies = value && (points_to_.IsIndirect(value) || IsData(inst, i));
      key.push_back(varies ? Operand(value->type()).key() : operand.key());
    }
  }
}

SharedAccesses::Key SharedAccesses::KindOf(const PointerUser& user, bool joins_offsets) const {
  const size_t widest = WidestUse(user);
  Key key = {widest};
  Describe(user.inst, key);
  for (size_t i = 0; i < user.uses.size(); ++i) {
    const PointerUse& use = user.uses[i];
    const Pointer& pointer = use.pointer;
    const uint64_t slot = PassesSlot(use) ? 1 : (pointer.slot ? Operand(pointer.slot).key() : 0);
    key.insert(key.end(), {pointer.fact.path, pointer.fact.non_uniform, slot, PassesAddress(use)});
    if (i != widest) key.insert(key.end(), {use.candidates, use.chosen});
    // A run-time index into descriptors would ask for a feature.
    if (joins_offsets && !points_to_.roots[use.chosen].is_handle) continue;
    const Congruence offset = pointer.offset.congruence();
    key.insert(key.end(), {static_cast<uint64_t>(offset.first), static_cast<uint64_t>(offset.period)});
  }
  return key;
}

// `users` has those with more roots first. A routine also serves some of its roots, but only in a function that uses
// them all, so that no entry point gains a resource.
std::vector<SharedAccesses::Group> SharedAccesses::FormGroups(std::span<const PointerUser* const> users,
                                                              bool joins_offsets) {
  std::vector<Group> groups;
  std::map<Key, std::pair<size_t, size_t>> first_and_latest;
  for (const PointerUser* user : users) {
    const RootSet roots = user->uses[WidestUse(*user)].candidates;
    const auto [entry, is_new] =
        first_and_latest.try_emplace(KindOf(*user, joins_offsets), groups.size(), groups.size());
    auto& [first, latest] = entry->second;
    const auto covers = [&](size_t group) {
      return groups[group].roots == roots ||
             std::ranges::includes(points_to_.roots.Members(groups[group].roots), points_to_.roots.Members(roots));
    };
    size_t chosen = latest;
    if (!is_new && !covers(latest)) chosen = covers(first) ? first : latest = groups.size();
    if (chosen == groups.size()) {
      groups.push_back({.kind = entry->first, .roots = roots});
      for (const PointerUse& use : user->uses) groups.back().offsets.push_back(use.pointer.offset.congruence());
    }
    Group& group = groups[chosen];
    group.members.push_back(user);
    for (size_t i = 0; i < user->uses.size(); ++i) {
      group.offsets[i] = Narrowed(group.offsets[i].Join(user->uses[i].pointer.offset.congruence()));
    }
  }
  if (!joins_offsets) return groups;
  // Offsets only widen from function to function, so that there are few versions of a routine.
  for (Group& group : groups) {
    std::vector<Congruence>& joined =
        joined_offsets_.try_emplace(Group{group.kind, group.roots}.RoutineKey(), group.offsets).first->second;
    for (size_t i = 0; i < joined.size(); ++i) joined[i] = Narrowed(joined[i].Join(group.offsets[i]));
    group.offsets = joined;
  }
  return groups;
}

void SharedAccesses::ForEachData(Inst* inst, const OperandVisitor& visit) const {
  for (uint32_t i = 0; i < inst->size(); ++i) {
    if (!inst->operands()[i].is_id()) continue;
    if (IsView(inst->arg(i))) {
      ForEachData(inst->arg(i), visit);
    } else if (!IsReference(inst->arg(i)->type()) && IsData(inst, i)) {
      visit(inst, i);
    }
  }
}

void SharedAccesses::FindArguments(const PointerUser& user, const Group& group) {
  arguments_.clear();
  b_.Before(user.inst);
  for (size_t i = 0; i < user.uses.size(); ++i) {
    const PointerUse& use = user.uses[i];
    if (use.candidates != 0) arguments_.emplace_back(use.pointer.tag);
    if (PassesSlot(use)) arguments_.emplace_back(use.pointer.slot);
    if (group.offsets[i].period != 0) arguments_.emplace_back(use.pointer.offset.InUnits(b_, group.offsets[i].period));
    if (PassesAddress(use)) arguments_.emplace_back(use.pointer.address);
  }
  ForEachData(user.inst, [&](Inst* inst, uint32_t position) { arguments_.emplace_back(inst->arg(position)); });
}

// The copy is in no block. It keeps the old pointers and handles as operands, for the dispatcher to bind.
Inst* SharedAccesses::CopyIntoRoutine(const Inst* inst, std::span<Inst* const>& parameters) {
  Inst* copy = module_.NewInst(inst->op(), inst->type(), inst->operands());
  copy->set_attributes(inst->attributes());
  copy->set_location(WithoutScope(module_, inst->location()));
  if (IsView(inst)) points_to_.numbers[copy] = points_to_.numbers.Get(inst);
  for (uint32_t i = 0; i < inst->size(); ++i) {
    if (!inst->operands()[i].is_id()) continue;
    const Inst* value = inst->arg(i);
    if (IsView(value)) {
      copy->set_operand(i, CopyIntoRoutine(value, parameters));
    } else if (!IsReference(value->type()) && IsData(inst, i)) {
      copy->set_operand(i, parameters.front());
      parameters = parameters.subspan(1);
    } else if (!points_to_.IsIndirect(value) && IsPlainHandle(value)) {
      Inst* handle = b_.Emit(spv::OpLoad, value->type(), value->operands());
      handle->set_attributes(value->attributes());
      copy->set_operand(i, handle);
    }
  }
  return copy;
}

// Takes the types of the parameters from the latest arguments.
PointerUser SharedAccesses::NewRoutine(const Group& group) {
  PointerUser user = *group.members.front();
  const bool has_result = user.inst->type() && !IsVoid(user.inst->type());
  std::vector<Inst*> types;
  types.reserve(arguments_.size());
  for (const Operand argument : arguments_) types.push_back(argument.id()->type());
  Function* routine = module_.NewFunction(has_result ? user.inst->type() : module_.VoidType(), types, "access_by_tag");
  std::span<Inst* const> parameters = routine->parameters();
  const auto take = [&] { return std::exchange(parameters, parameters.subspan(1)).front(); };
  for (size_t i = 0; i < user.uses.size(); ++i) {
    Pointer& pointer = user.uses[i].pointer;
    pointer.tag = user.uses[i].candidates != 0 ? take() : nullptr;
    if (PassesSlot(user.uses[i])) pointer.slot = take();
    pointer.offset = Offset(group.offsets[i].first);
    if (group.offsets[i].period != 0) pointer.offset.Append({take(), static_cast<int32_t>(group.offsets[i].period)});
    pointer.address = PassesAddress(user.uses[i]) ? take() : nullptr;
  }
  b_.StartFunction(routine).set_location(WithoutScope(module_, user.inst->location()));
  user.inst = CopyIntoRoutine(user.inst, parameters);
  user.original = routine;
  routine->entry()->Insert(user.inst);
  if (has_result) {
    b_.Emit(spv::OpReturnValue, nullptr, {user.inst});
  } else {
    b_.Emit(spv::OpReturn, nullptr);
  }
  return user;
}

void SharedAccesses::Share(std::vector<PointerUser>& users) {
  std::vector<const PointerUser*> wide;
  for (const PointerUser& user : users) {
    if (!CanShare(user)) continue;
    wide.push_back(&user);
    cases_in_place_ += Width(user);
  }
  if (wide.empty() || cases_in_place_ <= kMaxCasesInPlace) return;
  user_count_ += wide.size();
  std::ranges::stable_sort(wide, std::greater(), [&](const PointerUser* user) {
    return std::pair(Width(*user), user->uses[WidestUse(*user)].candidates);
  });
  std::vector<Group> groups = FormGroups(wide, /*joins_offsets=*/false);
  uint64_t cases = cases_in_routines_;
  for (const Group& group : groups) cases += routines_.contains(group.RoutineKey()) ? 0 : Width(*group.members[0]);
  if (cases > kMaxCasesByOffset + kCasesPerAccess * user_count_) groups = FormGroups(wide, /*joins_offsets=*/true);

  std::vector<PointerUser> in_routines;
  for (const Group& group : groups) {
    Function*& routine = routines_[group.RoutineKey()];
    for (const PointerUser* user : group.members) {
      FindArguments(*user, group);
      if (!routine) {
        routine = in_routines.emplace_back(NewRoutine(group)).inst->function();
        cases_in_routines_ += Width(*user);
      }
      Inst* call = b_.Before(user->inst).Call(routine, arguments_);
      IsVoid(call->type()) ? user->inst->Erase() : b_.Replace(user->inst, call);
    }
  }
  std::erase_if(users, [](const PointerUser& user) { return !user.inst->parent(); });
  users.insert(users.end(), in_routines.begin(), in_routines.end());
}

}  // namespace spvlegal
