#include "passes/pointers/resolve/representation.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "core/analysis/layout.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/chain_steps.h"
#include "passes/pointers/resolve/slot_addresses.h"
#include "passes/pointers/resources.h"

namespace spvlegal {

namespace {

// Beside device addresses, ours have this in their top byte, which no device uses.
constexpr uint32_t kOwnMark = 0x5A;
constexpr uint32_t kMarkShift = 24;

}  // namespace

Representation::Representation(PassContext& context, Roots& roots, AddressSpace& space, Builder& builder)
    : context_(context),
      module_(context.module()),
      roots_(roots),
      space_(space),
      b_(builder),
      address_type_(module_.VectorType(module_.U32Type(), module_.pointer_bytes / 4)),
      tag_bits_(static_cast<uint32_t>(std::bit_width(roots.size()))) {}

bool Representation::HasBuffer(const Fact& fact) {
  const auto is_buffer = [&](RootId root) { return IsStorageBuffer(roots_[root].variable); };
  const auto [entry, is_new] = has_buffer_.try_emplace(fact.roots);
  if (is_new) entry->second = std::ranges::any_of(roots_.Members(fact.roots), is_buffer);
  return entry->second;
}

Pointer Representation::Known(const Fact& fact) const {
  Pointer pointer = {fact};
  if (fact.may_be_integer) pointer.address = module_.Null(address_type_);
  return pointer;
}

Inst* Representation::AddBytes(Inst* address, Inst* bytes) {
  if (ConstantBits(bytes) == 0U) return address;
  if (!IsVector(address_type_)) return b_.Binary(spv::OpIAdd, address, bytes);
  Inst* low = b_.Binary(spv::OpIAdd, b_.Extract(address, 0), bytes);
  return b_.Construct(address_type_, {low, b_.Extract(address, 1)});
}

// `bytes` is the low word of the step. Only the count of elements can add more than fits in it.
Inst* Representation::AddWide(Inst* address, const Inst* chain, Inst* bytes) {
  Inst* type = module_.IntType(64);
  Inst* far = module_.Null(type);
  if (IsPtrAccessChain(chain->op())) {
    far = b_.Binary(spv::OpIMul, b_.ResizeInt(type, ChainOp(chain).element(), true),
                    context_.layout().PointerStride(ChainOp(chain).base()->type()));
  }
  Inst* near = b_.ResizeInt(type, b_.Binary(spv::OpISub, bytes, b_.ResizeInt(bytes->type(), far)), true);
  return b_.Bitcast(address_type_,
                    b_.Binary(spv::OpIAdd, b_.Bitcast(type, address), b_.Binary(spv::OpIAdd, far, near)));
}

// All in 64 bits, since an object in device memory has no bound on its size.
Inst* Representation::AddExactly(Inst* address, const Inst* chain) {
  Inst* type = module_.IntType(64);
  Inst* sum = b_.Bitcast(type, address);
  uint64_t constant = 0;
  ForEachStep(context_.layout(), chain, [&](const ChainStep& step) {
    if (const std::optional<uint64_t> bytes = step.ConstantBytes()) {
      constant += *bytes;
    } else {
      sum = b_.Binary(spv::OpIAdd, sum, b_.Binary(spv::OpIMul, b_.ResizeInt(type, step.index, true), step.bytes));
    }
  });
  return b_.Bitcast(address_type_, b_.Binary(spv::OpIAdd, sum, constant));
}

Pointer Representation::Advance(Pointer pointer, const Inst* chain, const ChainOffset& step, bool may_leave) {
  if (!roots_.HasDevice(pointer.fact.roots)) return AdvanceInVariable(pointer, chain, step, may_leave);
  Inst* address = AddExactly(std::exchange(pointer.address, nullptr), chain);
  if (!roots_.IsOnlyDevice(pointer.fact.roots)) pointer = AdvanceInVariable(pointer, chain, step, false);
  pointer.address = address;
  return pointer;
}

Pointer Representation::AdvanceInVariable(Pointer pointer, const Inst* chain, const ChainOffset& step, bool may_leave) {
  if (may_leave && !pointer.address) {
    pointer.address = AddressOf(pointer, nullptr);
    pointer.fact.may_be_integer = true;
  }
  // A count of bytes may be 2^31 or more, which is negative once it is cut to a word.
  const bool has_large_root = HasBuffer(pointer.fact);
  Offset delta(step.constant);
  for (const ChainTerm& each : step.terms) {
    const bool shifts_wide =
        (each.is_summand || (has_large_root && each.shift != 0)) && BitWidth(each.index->type()) > 32;
    Inst* index = shifts_wide ? each.index : b_.ResizeInt(module_.U32Type(), each.index, true);
    index = b_.ResizeInt(module_.U32Type(), b_.Binary(spv::OpShiftRightArithmetic, index, each.shift), true);
    if (each.scale) index = b_.Binary(spv::OpIMul, index, each.scale);
    const Term term = {index, static_cast<int32_t>(each.stride), each.bound};
    pointer.offset.Add(b_, term);
    if (pointer.address) delta.Add(b_, term);
  }
  pointer.offset = pointer.offset.Plus(step.constant);
  pointer.fact.path = step.path;
  if (pointer.address) {
    const bool carries = IsVector(address_type_) && (may_leave || pointer.fact.foreign || pointer.fact.roots == 0);
    pointer.address =
        carries ? AddWide(pointer.address, chain, delta.InBytes(b_)) : AddBytes(pointer.address, delta.InBytes(b_));
  }
  for (const SlotTerm& each : step.slot_terms) {
    Inst* index = b_.Binary(spv::OpIMul, b_.ResizeInt(module_.U32Type(), each.index, true), uint64_t{each.count});
    pointer.slot = b_.Binary(spv::OpIAdd, SlotOf(pointer), index);
    if (!pointer.address || !IsVector(address_type_)) continue;
    Inst* low = b_.Extract(pointer.address, 0);
    Inst* high = b_.Extract(pointer.address, 1);
    pointer.address = b_.Construct(
        address_type_, {low, b_.Binary(spv::OpIAdd, high, b_.Binary(spv::OpShiftLeftLogical, index, tag_bits_))});
  }
  return pointer;
}

void Representation::AppendPartTypes(const Fact& fact, std::vector<Inst*>& types) const {
  for (const bool is_needed : {HasTag(fact), HasSlot(fact), HasIndex(fact)}) {
    if (is_needed) types.push_back(module_.U32Type());
  }
  if (fact.may_be_integer) types.push_back(address_type_);
}

void Representation::AppendParts(const Pointer& pointer, const Fact& fact, std::vector<Operand>& parts) {
  const bool has_root = pointer.fact.roots != 0;
  if (HasTag(fact)) parts.emplace_back(TagOf(pointer));
  if (HasSlot(fact)) parts.emplace_back(SlotOf(pointer));
  if (HasIndex(fact)) parts.emplace_back(has_root ? pointer.offset.InUnits(b_, fact.offset.period) : module_.U32(0));
  if (!fact.may_be_integer) return;
  // Without room for the slot the address still tells the pointer from null, which is all that a value needs.
  parts.emplace_back(AddressOf(pointer, nullptr));
}

Pointer Representation::FromParts(const Fact& fact, std::span<Inst* const>& parts) const {
  const auto take = [&] {
    Inst* part = parts.front();
    parts = parts.subspan(1);
    return part;
  };
  Pointer pointer = {fact, Offset(fact.offset.first)};
  if (HasTag(fact)) pointer.tag = take();
  if (HasSlot(fact)) pointer.slot = take();
  if (HasIndex(fact)) pointer.offset.Append({take(), static_cast<int32_t>(fact.offset.period)});
  if (fact.may_be_integer) pointer.address = take();
  return pointer;
}

Inst* Representation::TagOf(const Pointer& pointer) {
  if (pointer.tag) return pointer.tag;
  return module_.U32(pointer.fact.roots == 0 ? 0 : roots_.Members(pointer.fact.roots)[0]);
}

// Counts a choice among these roots.
bool Representation::StaysInPlace(RootSet set) {
  const size_t count = roots_.Members(set).size();
  return count <= kFewRoots || (cases_in_place_ += count) <= kMaxCasesInPlace;
}

// `answer` emits code that is as large as the set.
Inst* Representation::Ask(Question question, RootSet set, Inst* argument, const std::function<Inst*(Inst*)>& answer) {
  if (StaysInPlace(set)) return answer(argument);
  Inst*& known = answers_[{question.kind, question.detail, set}];
  if (!known) {
    Inst* mark = b_.Emit(spv::OpNop, nullptr);
    Inst* type = argument->type();
    Function* routine = module_.NewFunction(type, std::span(&type, 1), "ask_root");
    b_.StartFunction(routine);
    Inst* result = answer(routine->parameters()[0]);
    known = routine->entry()->first() ? routine : result;
    routine->set_type(result->type());
    b_.Emit(spv::OpReturnValue, nullptr, {result});
    if (known != routine) module_.functions.pop_back();
    b_.Before(mark->next()).set_location(mark->location());
    mark->Erase();
  }
  return known->op() == spv::OpFunction ? b_.Call(AsFunction(known), {argument}) : known;
}

Inst* Representation::ByRoot(const Pointer& pointer, Question question, const std::function<Inst*(RootId)>& of) {
  const std::span<const RootId> members = roots_.Members(pointer.fact.roots);
  return Ask(question, pointer.fact.roots, pointer.tag, [&](Inst* tag) {
    Inst* const otherwise = of(members[0]);
    Inst* value = otherwise;
    for (const RootId root : members.subspan(1)) {
      Inst* own = of(root);
      if (own != otherwise) value = b_.Select(b_.Compare(spv::OpIEqual, tag, module_.U32(root)), own, value);
    }
    return value;
  });
}

Inst* Representation::StartOf(const Pointer& pointer) {
  return ByRoot(pointer, {Question::Kind::kStart}, [&](RootId root) { return space_.StartOf(root); });
}

Inst* Representation::AddressOf(const Pointer& pointer, const Inst* user) {
  if (user && LacksRoomForSlot(pointer.fact)) RefuseAddressWithoutSlot(context_, user);
  if (pointer.address) return pointer.address;
  if (pointer.fact.roots == 0) return module_.Null(address_type_);
  const auto unless_null = [&](RootId root, Inst* value) {
    return b_.Select(space_.IsNull(root), module_.U32(0), value);
  };
  Inst* start = ByRoot(pointer, {Question::Kind::kStartOrNull},
                       [&](RootId root) { return unless_null(root, space_.StartOf(root)); });
  Inst* low = b_.Binary(spv::OpIAdd, start, pointer.offset.InBytes(b_));
  if (!IsVector(address_type_)) return low;
  Inst* tag = b_.Select(IsNull(pointer), module_.U32(0), TagOf(pointer));
  if (roots_.device() != 0) tag = b_.Binary(spv::OpBitwiseOr, tag, kOwnMark << kMarkShift);
  Inst* slot = b_.Binary(spv::OpShiftLeftLogical, SlotOf(pointer), tag_bits_);
  return b_.Construct(address_type_, {low, b_.Binary(spv::OpBitwiseOr, tag, slot)});
}

Inst* Representation::PositionOf(const Pointer& pointer) {
  Inst* address = AddressOf(pointer, nullptr);
  return IsVector(address_type_) ? b_.Extract(address, 0) : address;
}

// Sets the tag and the slot from the address, and returns the root's start.
Inst* Representation::FindRoot(Pointer& pointer) {
  const Fact& fact = pointer.fact;
  if (IsVector(address_type_)) {
    Inst* high = b_.Extract(pointer.address, 1);
    // The program may keep bits of its own at the top.
    if (HasTag(fact)) pointer.tag = b_.Binary(spv::OpBitwiseAnd, high, LowBits(tag_bits_));
    if (HasTag(fact) && roots_.HasDevice(fact.roots)) {
      Inst* mark = b_.Binary(spv::OpShiftRightLogical, high, kMarkShift);
      Inst* is_own = b_.Compare(spv::OpIEqual, mark, module_.U32(kOwnMark));
      pointer.tag = b_.Select(is_own, pointer.tag, module_.U32(roots_.device()));
    }
    if (HasSlot(fact)) pointer.slot = b_.Binary(spv::OpShiftRightLogical, high, tag_bits_);
    return HasIndex(fact) ? StartOf(pointer) : nullptr;
  }
  if (!StaysInPlace(fact.roots)) {
    pointer.tag = Ask({Question::Kind::kHolds}, fact.roots, pointer.address,
                      [&](Inst* address) { return SearchRanges(fact.roots, address, nullptr); });
    return HasIndex(fact) ? StartOf(pointer) : nullptr;
  }
  Inst* start = nullptr;
  Inst* tag = SearchRanges(fact.roots, pointer.address, &start);
  if (HasTag(fact)) pointer.tag = tag;
  return start;
}

// The tag of the root that a 4-byte address is in, and its start if that is asked for.
Inst* Representation::SearchRanges(RootSet set, Inst* address, Inst** start) {
  std::vector<RootId> members(roots_.Members(set).begin(), roots_.Members(set).end());
  std::ranges::sort(members, {}, [&](RootId root) { return space_.RankOf(root); });
  if (start) *start = space_.StartOf(members[0]);
  Inst* tag = module_.U32(members[0]);
  for (const RootId root : std::span(members).subspan(1)) {
    Inst* next = space_.StartOf(root);
    Inst* is_below = b_.Compare(spv::OpULessThan, address, b_.Binary(spv::OpISub, next, AddressSpace::kAlignment));
    if (start) *start = b_.Select(is_below, *start, next);
    tag = b_.Select(is_below, tag, module_.U32(root));
  }
  return tag;
}

Pointer Representation::FromAddress(const Fact& fact, Inst* address) {
  Pointer pointer = {fact, Offset(fact.offset.first), nullptr, nullptr, address};
  if (fact.roots == 0) return pointer;
  Inst* start = FindRoot(pointer);
  if (!HasIndex(fact)) return pointer;
  const auto period = static_cast<uint64_t>(fact.offset.period);
  Inst* position = b_.Binary(spv::OpISub, PositionOf(pointer), static_cast<uint64_t>(fact.offset.first));
  Inst* index = nullptr;
  if (HasBuffer(fact) && std::has_single_bit(period)) {
    // The offset alone does not tell 3 GiB from a step back, but the position is never negative.
    const auto shift = static_cast<uint64_t>(std::countr_zero(period));
    Inst* periods = b_.Binary(spv::OpShiftRightLogical, position, shift);
    index = b_.Binary(spv::OpISub, periods, b_.Binary(spv::OpShiftRightLogical, start, shift));
  } else {
    index = DivideExactly(b_, b_.Binary(spv::OpISub, position, start), fact.offset.period);
  }
  pointer.offset.Append({index, static_cast<int32_t>(period)});
  return pointer;
}

}  // namespace spvlegal
