#include "passes/pointers/representation.h"

#include <algorithm>
#include <bit>

#include "core/analysis/layout.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/query.h"
#include "passes/pointers/resources.h"
#include "passes/pointers/slot_addresses.h"

namespace spvlegal {
namespace {

constexpr uint32_t kOffsetBias = 0x80000000;
// With 32-bit addresses: the gap between roots, half of which belongs to each, and the largest root that is packed
// with others rather than given an equal share.
constexpr uint32_t kGap = 0x2000;
constexpr uint64_t kMaxPackedBytes = 0x100000;

}  // namespace

Representation::Representation(PassContext& context, Roots& roots, Builder& builder)
    : context_(context),
      module_(context.module()),
      roots_(roots),
      b_(builder),
      address_type_(module_.VectorType(module_.U32Type(), module_.pointer_bytes / 4)),
      tag_bits_(static_cast<uint32_t>(std::bit_width(roots.size()))) {
  if (module_.pointer_bytes == 4) AssignRanges();
}

void Representation::AssignRanges() {
  bases_.resize(roots_.size());
  std::vector<RootId> large;
  uint64_t next = uint64_t{8} * kGap;
  TypeContains has_open_length(IsOpenArray);
  for (RootId id = 1; id < roots_.size(); ++id) {
    const Root& root = roots_[id];
    if (!root.escapes) continue;
    const uint64_t size = context_.layout().Extent(root.type);
    if (IsStorageBuffer(root.variable) || has_open_length(root.type) || size > kMaxPackedBytes) {
      large.push_back(id);
    } else {
      bases_[id] = static_cast<uint32_t>(next);
      next += RoundUp(size, kGap) + kGap;
    }
  }
  const uint64_t share = (uint64_t{1} << 32) / std::bit_ceil(large.size() + 1);
  if (next > share) {
    throw FatalError(Code::kLimit,
                     "the variables whose addresses are stored are past the limit of a 32-bit address space");
  }
  for (size_t i = 0; i < large.size(); ++i) bases_[large[i]] = static_cast<uint32_t>((i + 1) * share + kGap);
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

Pointer Representation::Advance(Pointer pointer, const ChainOffset& step) {
  Offset delta(step.constant);
  for (const ChainTerm& each : step.terms) {
    const bool shifts_wide = each.is_summand && BitWidth(each.index->type()) > 32;
    Inst* index = shifts_wide ? each.index : b_.ResizeInt(module_.U32Type(), each.index, true);
    index = b_.ResizeInt(module_.U32Type(), b_.Binary(spv::OpShiftRightArithmetic, index, each.shift), true);
    if (each.scale) index = b_.Binary(spv::OpIMul, index, each.scale);
    const Term term = {index, static_cast<int32_t>(each.stride), each.bound};
    pointer.offset.Add(b_, term);
    if (pointer.address) delta.Add(b_, term);
  }
  pointer.offset = pointer.offset.Plus(step.constant);
  pointer.fact.path = step.path;
  if (pointer.address) pointer.address = AddBytes(pointer.address, delta.InBytes(b_));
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

Inst* Representation::ByRoot(const Pointer& pointer, const std::function<Inst*(RootId)>& of) {
  const std::span<const RootId> members = roots_.Members(pointer.fact.roots);
  Inst* value = of(members[0]);
  for (const RootId root : members.subspan(1)) {
    value = b_.Select(b_.Compare(spv::OpIEqual, pointer.tag, module_.U32(root)), of(root), value);
  }
  return value;
}

Inst* Representation::AddressOf(const Pointer& pointer, const Inst* user) {
  if (user && LacksRoomForSlot(pointer.fact)) RefuseAddressWithoutSlot(context_, user);
  if (pointer.address) return pointer.address;
  if (pointer.fact.roots == 0) return module_.Null(address_type_);
  if (!IsVector(address_type_)) {
    Inst* base = ByRoot(pointer, [&](RootId root) { return module_.U32(bases_[root]); });
    return b_.Binary(spv::OpIAdd, base, pointer.offset.InBytes(b_));
  }
  Inst* low = pointer.offset.Plus(kOffsetBias).InBytes(b_);
  Inst* slot = b_.Binary(spv::OpShiftLeftLogical, SlotOf(pointer), tag_bits_);
  return b_.Construct(address_type_, {low, b_.Binary(spv::OpBitwiseOr, TagOf(pointer), slot)});
}

Pointer Representation::FromAddress(const Fact& fact, Inst* address) {
  Pointer pointer = {fact, Offset(fact.offset.first), nullptr, nullptr, address};
  if (fact.roots == 0) return pointer;
  Inst* low = address;
  Inst* base = module_.U32(kOffsetBias);
  if (IsVector(address_type_)) {
    low = b_.Extract(address, 0);
    Inst* high = b_.Extract(address, 1);
    if (HasTag(fact)) pointer.tag = HasSlot(fact) ? b_.Binary(spv::OpBitwiseAnd, high, LowBits(tag_bits_)) : high;
    if (HasSlot(fact)) pointer.slot = b_.Binary(spv::OpShiftRightLogical, high, tag_bits_);
  } else {
    std::vector<RootId> members(roots_.Members(fact.roots).begin(), roots_.Members(fact.roots).end());
    std::ranges::sort(members, {}, [&](RootId root) { return bases_[root]; });
    base = module_.U32(bases_[members[0]]);
    if (HasTag(fact)) pointer.tag = module_.U32(members[0]);
    for (const RootId root : std::span(members).subspan(1)) {
      Inst* is_below = b_.Compare(spv::OpULessThan, address, module_.U32(bases_[root] - kGap / 2));
      base = b_.Select(is_below, base, module_.U32(bases_[root]));
      pointer.tag = b_.Select(is_below, pointer.tag, module_.U32(root));
    }
  }
  if (HasIndex(fact)) {
    Inst* origin = b_.Binary(spv::OpIAdd, base, static_cast<uint64_t>(fact.offset.first));
    pointer.offset.Append({DivideExactly(b_, b_.Binary(spv::OpISub, low, origin), fact.offset.period),
                           static_cast<int32_t>(fact.offset.period)});
  }
  return pointer;
}

}  // namespace spvlegal
