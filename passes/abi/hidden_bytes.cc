#include "passes/abi/hidden_bytes.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "core/analysis/type_predicate.h"

namespace spvlegal {
namespace {

// Enums within enums are followed this far, counting each struct and variant on the way.
constexpr int kMaxPayloadDepth = 64;

enum Use : uint8_t {
  kCast = 1,
  kMoved = 2,
  kFixed = 4,
  kExposed = 8,   // Part of a variable that the host or another stage sees.
  kOverlay = 16,  // Laid over plain memory or a larger record by a cast.
  kSpaced = 32,   // Part of a union that keeps data after the last lane of a three-lane vector.
};

struct Variant {
  Inst* type;
  bool overlaps;  // With the tag.
};

class Survey {
 public:
  Survey(Module& module, Layout& layout) : module_(module), layout_(layout) {}

  void Run() {
    // A device address keeps the type that it points to, and a value loaded through it has to match.
    for (const Inst* type : module_.interned()) {
      if (IsDeviceAddress(type)) Note(Pointee(type), kFixed);
    }
    for (const Inst* variable : module_.variables) {
      const spv::StorageClass storage = StorageOf(variable);
      if (storage == spv::StorageClassInput || storage == spv::StorageClassOutput) {
        Note(Pointee(variable->type()), kFixed);
      }
      if (storage != spv::StorageClassPrivate && storage != spv::StorageClassWorkgroup) {
        Note(Pointee(variable->type()), kExposed);
      }
    }
    std::vector<const Inst*> casts_of_vectors;
    module_.ForEachInst([&](const Inst* inst) {
      if (inst->op() == spv::OpLoad) Note(inst->type(), kMoved);
      if (inst->op() == spv::OpCopyMemory) Note(Pointee(inst->arg(0)->type()), kMoved);
      if (inst->op() != spv::OpBitcast || !IsLogicalPointer(inst->arg(0)->type())) return;
      Note(Pointee(inst->arg(0)->type()), kCast);
      if (!IsLogicalPointer(inst->type())) return;
      NoteView(Pointee(inst->arg(0)->type()), Pointee(inst->type()));
      if (holds_three_lanes_(Pointee(inst->arg(0)->type()))) casts_of_vectors.push_back(inst);
    });
    for (const Inst* cast : casts_of_vectors) NoteFourthLanes(cast->arg(0), Pointee(cast->type()));
    // These take a struct's members for granted.
    module_.ForEachInst([&](const Inst* inst) {
      if (inst->op() == spv::OpArrayLength) uses_[Pointee(inst->arg(0)->type())] |= kFixed;
      if (inst->op() == spv::OpCopyLogical) Note(inst->arg(0)->type(), kFixed);
      if (inst->op() == spv::OpCopyMemory && !module_.from_kernel) {
        NoteTwins(Pointee(inst->arg(0)->type()), Pointee(inst->arg(1)->type()));
      }
      if (inst->op() == spv::OpSelect) {
        for (const uint32_t i : {1, 2}) NoteTwins(inst->type(), inst->arg(i)->type());
      }
      if (MakesItsOwnStruct(inst)) Note(inst->type(), kFixed);
    });
    // Holders come before their parts.
    for (Inst* type : module_.interned() | std::views::reverse) NoteRoom(type);
    if (!module_.from_kernel) module_.ForEachInst([&](const Inst* inst) { NoteStepPastTag(inst); });
    if (variants_.empty()) return;
    for (Inst* type : module_.interned()) {
      if (variants_.contains(type)) EndOf(type, 0);
    }
  }

  HiddenBytes Of(const Inst* type) const {
    return {Fills(type), IsSpaced(type), payload_ends_.Get(type),
            rooms_.Get(type) != 0 ? rooms_.Get(type) : Layout::kHuge};
  }

 private:
  bool IsSpaced(const Inst* type) const { return (uses_.Get(type) & (kSpaced | kExposed | kFixed)) == kSpaced; }

  bool Fills(const Inst* type) const {
    return IsSpaced(type) || (uses_.Get(type) & (kCast | kMoved | kFixed)) == (kCast | kMoved);
  }

  void Note(const Inst* type, Use use) {
    if (!IsAggregate(type) || (uses_.Get(type) & use) != 0) return;
    uses_[type] |= use;
    for (uint32_t i = 0; i < (IsStruct(type) ? type->size() : 1); ++i) Note(type->arg(i), use);
  }

  // Later passes copy between them member by member.
  void NoteTwins(const Inst* a, const Inst* b) {
    if (a == b) return;
    Note(a, kFixed);
    Note(b, kFixed);
  }

  // A union may be declared without offsets, as one member and then its tag and its padding in bytes. If a view of that
  // member covers a fourth lane, the producer takes three lanes to be as large as four.
  void NoteFourthLanes(const Inst* member, Inst* view) {
    Inst* type = Pointee(member->type());
    if (!IsAccessChain(member->op()) || member->size() != 2) return;
    // clang accesses every such vector as one of four lanes.
    if (module_.from_kernel && IsVector(view)) return;
    if (layout_.Size(view) <= layout_.Size(IsArray(type) ? type->arg(0) : type)) return;
    const Inst* holder = Pointee(member->arg(0)->type());
    if (!IsStruct(holder) || holder->Has(spv::DecorationOffset, 0)) return;
    const Inst* last = holder->arg(holder->size() - 1);
    // Laid over other memory, a struct of one member may be a mere wrapper, whose neighbour is in the fourth lane.
    const bool is_bare_union = holder->size() == 1 && (uses_.Get(holder) & kOverlay) == 0;
    if (is_bare_union || (IsArray(last) && layout_.Size(last->arg(0)) == 1)) Note(holder, kSpaced);
  }

  static bool MayBeTag(const Inst* type) { return IsStruct(type) && type->size() == 1 && !IsComposite(type->arg(0)); }

  // A payload may also be reached by a cast and a constant step. That counts only if the tag's holders leave room.
  void NoteStepPastTag(const Inst* pointer) {
    const Inst* step = pointer->op() == spv::OpBitcast ? pointer->arg(0) : pointer;
    if (!IsPtrAccessChain(step->op()) || step->size() != 2 || !Is(step->arg(0), spv::OpBitcast)) return;
    const Inst* origin = step->arg(0)->arg(0)->type();
    if (!IsLogicalPointer(pointer->type()) || !IsLogicalPointer(origin) || !MayBeTag(Pointee(origin))) return;
    const uint64_t count = std::min(ConstantBits(step->arg(1)).value_or(0), kMaxPayloadBytes);
    const uint64_t start = count * layout_.PointerStride(step->type());
    const Inst* tag = Pointee(origin);
    if (start == 0 || start >= rooms_.Get(tag)) return;
    payload_ends_[tag] = std::max(payload_ends_.Get(tag), start + layout_.Size(Pointee(pointer->type())));
  }

  // An enum may be declared as its tag alone. A variant shows itself by members that all lie past the tag, unless the
  // tag is kept in the unused values of one of them.
  void NoteView(Inst* tag, Inst* variant) {
    if (!IsStruct(tag)) return Note(variant, kOverlay);
    if (IsStruct(variant) && !MayBeTag(tag) && layout_.Size(variant) < layout_.Size(tag)) Note(variant, kOverlay);
    if (!IsStruct(variant) || !variant->Has(spv::DecorationOffset, 0)) return;
    const uint64_t tag_size = layout_.Size(tag);
    if (tag_size == 0 || !views_.insert(PairKey(tag, variant)).second) return;
    bool overlaps = false;
    for (uint32_t i = 0; i < variant->size(); ++i) {
      overlaps |= layout_.PartOffset({variant}, i) < tag_size && layout_.Size(variant->arg(i)) != 0;
    }
    if (overlaps && (module_.from_kernel || !MayBeTag(tag) || !tag->Has(spv::DecorationOffset, 0))) return;
    variants_[tag].push_back({variant, overlaps});
    const uint64_t size = layout_.Size(variant);
    if (!overlaps && size > tag_size) payload_ends_[tag] = std::max(payload_ends_.Get(tag), size);
  }

  // The size of a type with the payloads of the enums that it is or holds. Settles its own payload on the way.
  uint64_t EndOf(Inst* type, int depth) {
    const uint64_t size = layout_.Size(type);
    if (!IsStruct(type) || depth > kMaxPayloadDepth) return size;
    // Two types may be cast to each other.
    if (const auto [known, is_new] = ends_.try_emplace(type, size); !is_new) return known->second;
    const uint64_t room = rooms_.Get(type);
    if (const auto found = variants_.find(type); found != variants_.end()) {
      for (const Variant& variant : found->second) {
        const uint64_t end = EndOf(variant.type, depth + 1);
        // A header that is cast to the record it starts looks like a niche, and must not grow over what follows it.
        const bool has_room = room != 0 ? end <= room : (uses_.Get(type) & (kExposed | kOverlay)) == 0;
        if (end > size && (has_room || !variant.overlaps)) payload_ends_[type] = std::max(payload_ends_.Get(type), end);
      }
    }
    uint64_t end = payload_ends_.Get(type);
    for (uint32_t i = 0; i < type->size(); ++i) {
      end = std::max(end, layout_.PartOffset({type}, i) + EndOf(type->arg(i), depth + 1));
    }
    return ends_[type] = std::max(size, room != 0 ? std::min(room, end) : end);
  }

  static bool MakesItsOwnStruct(const Inst* inst) {
    const spv::Op op = inst->op();
    return IsStruct(inst->type()) && op != spv::OpLoad && op != spv::OpPhi && op != spv::OpSelect &&
           op != spv::OpFunctionCall && op != spv::OpCompositeConstruct && op != spv::OpCompositeExtract &&
           op != spv::OpCompositeInsert && op != spv::OpCopyObject;
  }

  // A packed struct has no tail, which shows only in where its neighbours are.
  void NoteRoom(Inst* holder) {
    const auto limit = [&](const Inst* part, uint64_t room) {
      // Its neighbours make way.
      if (IsStruct(holder) && MayShift(module_, holder) && IsSpaced(part)) return;
      if (rooms_.Get(part) == 0 || room < rooms_.Get(part)) rooms_[part] = room;
    };
    if (IsArray(holder)) {
      const Inst* element = holder->arg(0);
      const uint64_t stride = layout_.Stride({holder});
      limit(element, stride);
      // The stride also covers the variants that the module never looks at.
      const uint64_t end = payload_ends_.Get(element);
      // But std140 spaces out any wrapper of one scalar, which must not grow over the memory that it is laid on.
      const bool is_mere_overlay = (uses_.Get(element) & kOverlay) != 0 && !variants_.contains(element);
      if (end != 0 || (MayBeTag(element) && !is_mere_overlay)) payload_ends_[element] = std::max(end, stride);
    }
    if (!IsStruct(holder) || holder->size() == 0) return;
    const std::vector<std::pair<uint64_t, uint32_t>> members = MembersByOffset(layout_, holder);
    for (size_t i = 1; i < members.size(); ++i) {
      if (members[i].first != members[i - 1].first)
        limit(holder->arg(members[i - 1].second), members[i].first - members[i - 1].first);
    }
    const uint64_t room = rooms_.Get(holder);
    if (room > members.back().first) limit(holder->arg(members.back().second), room - members.back().first);
  }

  Module& module_;
  Layout& layout_;
  TypeContains holds_three_lanes_{HasThreeLanes};
  InstMap<uint8_t> uses_;
  InstMap<uint64_t> rooms_;
  InstMap<uint64_t> payload_ends_;
  std::unordered_set<uint64_t> views_;  // By tag and variant.
  std::unordered_map<const Inst*, std::vector<Variant>> variants_;
  std::unordered_map<const Inst*, uint64_t> ends_;
};

}  // namespace

InstMap<HiddenBytes> FindHiddenBytes(Module& module, Layout& layout) {
  Survey survey(module, layout);
  survey.Run();
  InstMap<HiddenBytes> found;
  for (const Inst* type : module.interned()) {
    if (IsStruct(type)) found[type] = survey.Of(type);
  }
  return found;
}

std::vector<std::pair<uint64_t, uint32_t>> MembersByOffset(Layout& layout, Inst* type) {
  std::vector<std::pair<uint64_t, uint32_t>> members;
  for (uint32_t i = 0; i < type->size(); ++i) members.emplace_back(layout.PartOffset({type}, i), i);
  std::ranges::sort(members);
  return members;
}

}  // namespace spvlegal
