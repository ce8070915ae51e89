#include "passes/interface/locations.h"

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "core/transform/retype.h"
#include "passes/interface/entry_uses.h"
#include "passes/interface/first_use.h"

namespace spvlegal {
namespace {

// Far beyond any device. Counts stop growing here.
constexpr uint32_t kMaxLocations = 4096;
// Tools count components in 32 bits, and take higher locations for low ones.
constexpr uint32_t kLastLocation = 0xFFFFFF;

// These have one element for each vertex or primitive, and all elements share their locations.
bool IsArrayed(const EntryPoint& entry, const Inst* variable) {
  const bool is_input = StorageOf(variable) == spv::StorageClassInput;
  const bool is_patch =
      variable->Has(spv::DecorationPatch) || InnermostElement(Pointee(variable->type()))->Has(spv::DecorationPatch, 0);
  switch (entry.model) {
    case spv::ExecutionModelTessellationControl: return !is_patch;
    case spv::ExecutionModelTessellationEvaluation: return is_input && !is_patch;
    case spv::ExecutionModelGeometry: return is_input;
    case spv::ExecutionModelFragment: return variable->Has(spv::DecorationPerVertexKHR);
    case spv::ExecutionModelMeshEXT:
    case spv::ExecutionModelMeshNV: return !is_input;
    default: return false;
  }
}

bool HasMemberLocations(const Inst* type) {
  return std::ranges::any_of(type->decorations(), [](const Decoration& each) {
    return each.kind == spv::DecorationLocation && each.member != kNoMember;
  });
}

// The 32-bit components that a type takes in its first location.
uint32_t ComponentMask(Inst* type, uint32_t first) {
  type = InnermostElement(type);
  if (!IsInt(ScalarOf(type)) && !IsFloat(ScalarOf(type))) return 0xF;
  return (LowBits(Lanes(type) * (BitWidth(type) == 64 ? 2 : 1)) << (first & 3)) & 0xF;
}

// The inputs or the outputs of all entry points.
class Assigner {
 public:
  Assigner(PassContext& context, spv::StorageClass storage, InstMap<bool>& is_retyped)
      : context_(context), module_(context.module()), storage_(storage), is_retyped_(is_retyped) {}

  bool Run() {
    for (const EntryPoint& entry : module_.entry_points) {
      for (Inst* variable : entry.interface) {
        if (StorageOf(variable) != storage_) continue;
        CheckArrayOfBlocks(entry, variable);
        if (IsBuiltIn(variable)) {
          module_.Undecorate(variable, spv::DecorationLocation);
          continue;
        }
        if (entries_of_[variable].empty()) variables_.push_back(variable);
        entries_of_[variable].push_back(&entry);
      }
    }
    std::vector<Inst*> unplaced;
    for (Inst* variable : variables_) {
      if (HasMemberLocations(InnermostElement(Pointee(variable->type())))) {
        PlaceMembers(variable);
      } else if (const std::optional<uint32_t> location = variable->DecorationValue(spv::DecorationLocation)) {
        Take(variable, TypeOf(variable), *location, variable->DecorationValue(spv::DecorationComponent).value_or(0));
      } else {
        unplaced.push_back(variable);
      }
    }
    for (EntryPoint& entry : module_.entry_points) {
      std::erase_if(entry.interface, [&](const Inst* variable) { return SpaceOf(&entry).unlisted.contains(variable); });
    }
    for (Inst* variable : unplaced) Place(variable);
    return any_retyped_;
  }

 private:
  struct Claim {
    const Inst* variable;
    uint32_t components;
  };
  struct Space {
    std::multimap<uint64_t, Claim> claims;
    std::unordered_set<const Inst*> unlisted;  // They gave way. Their claims no longer count.
    uint64_t next = 0;
    // The lowest variable that the host can make longer, and where it starts.
    const Inst* open = nullptr;
    uint64_t open_first = 0;
  };

  // Its elements would all be the same built-ins, or at the same locations.
  void CheckArrayOfBlocks(const EntryPoint& entry, const Inst* variable) {
    Inst* type = Pointee(variable->type());
    if (!IsArray(type) || IsArrayed(entry, variable)) return;
    if (!InnermostElement(type)->Has(spv::DecorationBuiltIn, 0) && !HasMemberLocations(InnermostElement(type))) return;
    context_.Error(
        Code::kUnsupported, variable,
        DescribeEntryPoint(entry) + " cannot have an array of blocks whose members are built-ins or have locations");
  }

  Inst* TypeOf(const Inst* variable) {
    Inst* type = Pointee(variable->type());
    return IsArray(type) && IsArrayed(*entries_of_[variable].front(), variable) ? ElementType(type) : type;
  }

  uint32_t Count(const Inst* type) {
    if (IsVector(type)) return Lanes(type) > 2 && !IsBool(ElementType(type)) && BitWidth(type) == 64 ? 2 : 1;
    if (!IsComposite(type)) return 1;
    if (const uint32_t known = counts_.Get(type)) return known;
    uint64_t count = 0;
    if (IsStruct(type)) {
      for (const Operand& member : type->operands()) count += Count(member.id());
    } else {
      count = std::min<uint64_t>(PartCount(type).value_or(1), kMaxLocations) * Count(ElementType(type));
    }
    return counts_[type] = static_cast<uint32_t>(std::clamp<uint64_t>(count, 1, kMaxLocations));
  }

  void Take(const Inst* variable, Inst* type, uint64_t first, uint32_t component) {
    if (first > kLastLocation) {
      return context_.Error(
          Code::kLimit, variable,
          "`" + DisplayName(variable) + "` is past the limit of location " + std::to_string(kLastLocation));
    }
    if (IsStruct(type) && type->size() == 0) return;
    // The second source of dual-source blending has locations of its own.
    const uint32_t shift = variable->DecorationValue(spv::DecorationIndex).value_or(0) == 0 ? 0 : 4;
    const bool is_wide = Count(InnermostElement(type)) == 2 && IsVector(InnermostElement(type));
    NoteIfOpen(variable, type, first);
    for (const EntryPoint* entry : entries_of_[variable]) {
      Space& space = SpaceOf(entry);
      for (uint32_t i = 0; i < Count(type) && !space.unlisted.contains(variable); ++i) {
        const bool is_tail = is_wide && i % 2 == 1 && Lanes(InnermostElement(type)) == 3;
        const uint32_t components = (is_tail ? 0x3 : ComponentMask(type, component)) << shift;
        if (!TakeComponents(*entry, first + i, {variable, components})) return;
      }
    }
  }

  // Of two variables that clash, one that the entry point does not use gives way.
  bool TakeComponents(const EntryPoint& entry, uint64_t location, const Claim& claim) {
    Space& space = SpaceOf(&entry);
    for (auto [other, end] = space.claims.equal_range(location); other != end;) {
      const Inst* holder = other->second.variable;
      // Stages keep their per-patch variables apart from the others.
      const bool are_apart = holder->Has(spv::DecorationPatch) != claim.variable->Has(spv::DecorationPatch);
      if (are_apart || (other->second.components & claim.components) == 0) {
        ++other;
      } else if (space.unlisted.contains(holder)) {
        other = space.claims.erase(other);
      } else if (CanGiveWay(entry, claim.variable)) {
        space.unlisted.insert(claim.variable);
        return true;
      } else if (CanGiveWay(entry, holder)) {
        space.unlisted.insert(holder);
      } else {
        context_.Error(Code::kBindingClash, FirstUse(context_, entry, claim.variable),
                       "`" + DisplayName(holder) + "` and `" + DisplayName(claim.variable) + "` both take location " +
                           std::to_string(location) + " in " + DescribeEntryPoint(entry));
        return false;
      }
    }
    space.claims.emplace(location, claim);
    return true;
  }

  // An initializer is a use, unless the variable is another entry point's.
  bool CanGiveWay(const EntryPoint& entry, const Inst* variable) {
    return VariableOp(variable).initializer() ? uses_.IsBorrowed(entry, variable) : uses_.IsIdle(entry, variable);
  }

  void Place(Inst* variable) {
    const uint32_t count = Count(TypeOf(variable));
    uint64_t first = 0;
    for (const EntryPoint* entry : entries_of_[variable]) first = std::max(first, SpaceOf(entry).next);
    const auto is_blocked = [&](const EntryPoint* entry) {
      const auto next = SpaceOf(entry).claims.lower_bound(first);
      return next != SpaceOf(entry).claims.end() && next->first < first + count;
    };
    while (std::ranges::any_of(entries_of_[variable], is_blocked)) ++first;
    module_.Decorate(variable, spv::DecorationLocation, {Lit(first)});
    for (const EntryPoint* entry : entries_of_[variable]) {
      Space& space = SpaceOf(entry);
      space.next = first + count;
      if (!space.open || first < space.open_first) continue;
      context_.Error(Code::kUnsupported, FirstUse(context_, *entry, variable),
                     "`" + DisplayName(variable) + "` needs a Location, since it follows `" + DisplayName(space.open) +
                         "`, whose length can be specialized");
    }
    NoteIfOpen(variable, TypeOf(variable), first);
  }

  void NoteIfOpen(const Inst* variable, const Inst* type, uint64_t first) {
    if (!is_specializable_(type)) return;
    for (const EntryPoint* entry : entries_of_[variable]) {
      Space& space = SpaceOf(entry);
      if (space.open && space.open_first <= first) continue;
      space.open = variable;
      space.open_first = first;
    }
  }

  void PlaceMembers(Inst* variable) {
    Inst* pointee = Pointee(variable->type());
    Inst* block = InnermostElement(pointee);
    std::vector<Decoration> decorations(block->decorations().begin(), block->decorations().end());
    decorations.push_back({spv::DecorationBlock, kNoMember, {}});
    uint64_t next = variable->DecorationValue(spv::DecorationLocation).value_or(0);
    for (uint32_t i = 0; i < block->size(); ++i) {
      const uint64_t location = block->DecorationValue(spv::DecorationLocation, i).value_or(next);
      decorations.push_back(module_.NewDecoration(spv::DecorationLocation, {Lit(location)}, i));
      Take(variable, block->arg(i), location, block->DecorationValue(spv::DecorationComponent, i).value_or(0));
      next = location + Count(block->arg(i));
    }
    module_.Undecorate(variable, spv::DecorationLocation);
    Inst* placed = module_.StructType(block->operands(), module_.NewAttributes({block->name(), {}, 0, decorations}));
    if (placed == block) return;
    SetPointee(module_, variable, WithElement(module_, pointee, placed));
    any_retyped_ = is_retyped_[variable] = true;
  }

  Space& SpaceOf(const EntryPoint* entry) { return spaces_[entry - module_.entry_points.data()]; }

  PassContext& context_;
  Module& module_;
  spv::StorageClass storage_;
  InstMap<bool>& is_retyped_;
  EntryUses uses_{module_};
  std::vector<Inst*> variables_;
  std::unordered_map<const Inst*, std::vector<const EntryPoint*>> entries_of_;
  InstMap<uint32_t> counts_;
  TypeContains is_specializable_{IsSpecializableArray};
  std::vector<Space> spaces_ = std::vector<Space>(module_.entry_points.size());
  bool any_retyped_ = false;
};

}  // namespace

bool AssignLocations(PassContext& context) {
  InstMap<bool> is_retyped;
  bool any_retyped = Assigner(context, spv::StorageClassInput, is_retyped).Run();
  any_retyped |= Assigner(context, spv::StorageClassOutput, is_retyped).Run();
  if (any_retyped) RetypeAccesses(context.module(), is_retyped);
  return true;
}

}  // namespace spvlegal
