#include "passes/simplify/promote_locals.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/builder.h"
#include "passes/simplify/ssa.h"

namespace spvlegal {
namespace {

// Promoting a pointer can free the variable it points to, and so on. Deeper chains stay in memory.
constexpr int kMaxRounds = 6;
// An access with more parts than this is not taken apart.
constexpr uint32_t kMaxParts = 64;

struct Place {
  uint32_t variable = 0;  // 0: not into a candidate.
  int64_t offset = 0;
};

// A piece of a variable that some access covers.
struct Extent {
  uint32_t variable;
  int64_t offset;
  uint64_t size;
  Inst* type;

  auto key() const { return std::tuple(variable, offset, size); }
};

struct Variable {
  Inst* inst;
  bool is_stuck = false;
  // How far accesses are taken apart: not at all, into scalars and vectors, or into scalars.
  int depth = 0;
};

Inst* AccessedType(const Inst* access) {
  return access->op() == spv::OpStore ? access->arg(1)->type() : access->type();
}

class Promoter {
 public:
  explicit Promoter(PassContext& context)
      : module_(context.module()),
        layout_(context.layout()),
        b_(module_),
        promotes_all_(module_.from_kernel || module_.MentionsZombies() || module_.Declares(spv::CapabilityLinkage)) {}

  // Returns whether it promoted anything.
  bool RunRound(Function* function) {
    if (!FindCandidates(function)) return false;
    FindAccesses(function);
    ChooseDepths();
    const bool promotes = std::ranges::any_of(variables_, [](const Variable& each) { return !each.is_stuck; });
    if (promotes) Promote(function);
    for (Inst* pointer : pointers_) {
      if (!variables_[places_[pointer].variable].is_stuck) pointer->Erase();
      places_[pointer] = {};
    }
    return promotes;
  }

 private:
  bool FindCandidates(const Function* function) {
    variables_.assign(1, {nullptr, true});
    pointers_.clear();
    accesses_.clear();
    for (Inst* inst = function->entry()->first(); Is(inst, spv::OpVariable); inst = inst->next()) {
      if (!inst->zombie().empty() || !(promotes_all_ || holds_reference_(Pointee(inst->type())))) continue;
      places_[inst] = {static_cast<uint32_t>(variables_.size()), 0};
      variables_.push_back({inst});
      pointers_.push_back(inst);
      if (inst->size() > 1) {
        b_.AtStart(function->entry()).Store(inst, inst->arg(1));
        inst->Truncate(1);
        module_.Undecorate(inst, spv::DecorationNonWritable);
      }
    }
    return variables_.size() > 1;
  }

  void FindAccesses(const Function* function) {
    std::vector<Inst*> phis;
    function->ForEachInst([&](Inst* inst) {
      if (inst->op() == spv::OpPhi) {
        if (IsPointer(inst->type())) phis.push_back(inst);
        return;
      }
      const bool has_base = inst->size() != 0 && inst->operands()[0].is_id();
      const Place base = has_base ? places_.Get(inst->arg(0)) : Place();
      const bool is_understood = base.variable != 0 && Follow(inst, base);
      MarkStuck(inst->operands().subspan(is_understood ? 1 : 0));
    });
    for (const Inst* phi : phis) MarkStuck(phi->operands());
  }

  void MarkStuck(std::span<const Operand> operands) {
    for (const Operand& operand : operands) {
      if (operand.is_id()) variables_[places_.Get(operand.id()).variable].is_stuck = true;
    }
  }

  bool Follow(Inst* inst, Place place) {
    const spv::Op op = inst->op();
    if (op == spv::OpLoad || op == spv::OpStore) {
      accesses_.push_back(inst);
      // What lies past the declared type is the pointer stage's to judge.
      const auto size = static_cast<int64_t>(layout_.Extent(Pointee(variables_[place.variable].inst->type())));
      return inst->zombie().empty() &&
             (module_.from_kernel || place.offset < size || layout_.Size(AccessedType(inst)) == 0);
    }
    if (IsAccessChain(op) || IsPtrAccessChain(op)) {
      const std::optional<int64_t> offset = ConstantOffset(inst);
      if (!offset) return false;
      place.offset += *offset;
    } else if ((op != spv::OpBitcast && op != spv::OpCopyObject) || !IsLogicalPointer(inst->type())) {
      return false;
    }
    places_[inst] = place;
    pointers_.push_back(inst);
    return true;
  }

  std::optional<int64_t> ConstantOffset(const Inst* chain) {
    Shape shape = {Pointee(chain->arg(0)->type())};
    int64_t offset = 0;
    for (uint32_t i = 1; i < chain->size(); ++i) {
      const std::optional<int64_t> index = SignedConstant(chain->arg(i));
      if (!index || std::abs(*index / 2) > (1 << 20) || !IsSimple(shape)) return std::nullopt;
      if (i == 1 && IsPtrAccessChain(chain->op())) {
        offset += *index * static_cast<int64_t>(layout_.PointerStride(chain->arg(0)->type()));
        continue;
      }
      const auto part = static_cast<uint64_t>(*index);
      offset += IsStruct(shape.type) ? static_cast<int64_t>(layout_.PartOffset(shape, part))
                                     : *index * static_cast<int64_t>(layout_.Stride(shape));
      shape = Layout::Part(shape, part);
    }
    return IsSimple(shape) ? std::optional(offset) : std::nullopt;
  }

  // Whether the type alone tells where the parts are.
  bool IsSimple(const Shape& shape) { return shape == Shape{shape.type} && !has_open_length_(shape.type); }

  static bool IsTakenApart(const Inst* type, int depth) {
    return (depth >= 1 && (IsAggregate(type) || IsMatrix(type))) || (depth >= 2 && IsVector(type));
  }

  bool AddExtents(const Shape& shape, Place place, uint32_t& budget) {
    if (budget-- == 0 || !IsSimple(shape)) return false;
    if (!IsTakenApart(shape.type, variables_[place.variable].depth)) {
      extents_.push_back({place.variable, place.offset, layout_.Size(shape), shape.type});
      return true;
    }
    for (uint64_t i = 0; i < PartCount(shape.type).value_or(0); ++i) {
      const Place part = {place.variable, place.offset + static_cast<int64_t>(layout_.PartOffset(shape, i))};
      if (!AddExtents(Layout::Part(shape, i), part, budget)) return false;
    }
    return true;
  }

  // Takes a variable's accesses further apart until any two are disjoint or cover the same bytes.
  void ChooseDepths() {
    for (bool settled = false; !settled;) {
      extents_.clear();
      for (const Inst* access : accesses_) {
        const Place place = places_.Get(access->arg(0));
        uint32_t budget = kMaxParts;
        Variable& variable = variables_[place.variable];
        variable.is_stuck = variable.is_stuck || !AddExtents({AccessedType(access)}, place, budget);
      }
      std::erase_if(extents_, [&](const Extent& each) { return variables_[each.variable].is_stuck; });
      std::ranges::stable_sort(extents_, {}, &Extent::key);
      settled = true;
      uint32_t deepened = 0;
      for (size_t i = 1; i < extents_.size(); ++i) {
        const uint32_t number = extents_[i].variable;
        if (number == deepened || Agree(extents_[i - 1], extents_[i])) continue;
        variables_[number].is_stuck = ++variables_[number].depth > 2;
        deepened = number;
        settled = false;
      }
    }
  }

  bool Agree(const Extent& a, const Extent& b) const {
    if (a.key() != b.key()) return a.variable != b.variable || a.offset + static_cast<int64_t>(a.size) <= b.offset;
    return a.type == b.type || (BitsOf(a.type) == a.size * 8 && BitsOf(b.type) == b.size * 8 && a.size != 0);
  }

  // 0 for what cannot be bitcast.
  uint64_t BitsOf(Inst* type) const {
    if (IsLogicalPointer(type)) return uint64_t{module_.pointer_bytes} * 8;
    return IsInt(ScalarOf(type)) || IsFloat(ScalarOf(type)) ? uint64_t{BitWidth(type)} * Lanes(type) : 0;
  }

  void Promote(const Function* function) {
    // A slot that ever holds a pointer stays one, so that its root stays known.
    slots_.clear();
    slot_types_.clear();
    for (const Extent& extent : extents_) {
      if (slots_.empty() || slots_.back().key() != extent.key()) {
        slots_.push_back(extent);
        slot_types_.push_back(extent.type);
      } else if (IsPointer(extent.type) && !IsPointer(slot_types_.back())) {
        slot_types_.back() = extent.type;
      }
    }
    slot_accesses_.clear();
    for (Inst* access : accesses_) {
      const Place place = places_.Get(access->arg(0));
      if (variables_[place.variable].is_stuck) continue;
      if (!IsTakenApart(AccessedType(access), variables_[place.variable].depth)) {
        AddSlotAccess(access, place);
        continue;
      }
      b_.Before(access);
      Inst* stored = access->op() == spv::OpStore ? access->arg(1) : nullptr;
      Inst* loaded = SplitAccess({AccessedType(access)}, place, stored);
      stored ? access->Erase() : b_.Replace(access, loaded);
    }
    BuildSsa(module_, *function, slot_types_, slot_accesses_);
  }

  void AddSlotAccess(Inst* access, Place place) {
    const auto key = std::tuple(place.variable, place.offset, layout_.Size(AccessedType(access)));
    const auto slot = std::ranges::lower_bound(slots_, key, {}, &Extent::key);
    slot_accesses_.push_back({access, static_cast<uint32_t>(slot - slots_.begin())});
  }

  // Stores `value`, or loads if it is null.
  Inst* SplitAccess(const Shape& shape, Place place, Inst* value) {
    const Variable& variable = variables_[place.variable];
    if (!IsTakenApart(shape.type, variable.depth)) {
      Inst* access = value ? b_.Store(variable.inst, value) : b_.Emit(spv::OpLoad, shape.type, {variable.inst});
      AddSlotAccess(access, place);
      return access;
    }
    std::vector<Operand> parts;
    for (uint32_t i = 0; i < PartCount(shape.type).value_or(0); ++i) {
      const Place part = {place.variable, place.offset + static_cast<int64_t>(layout_.PartOffset(shape, i))};
      parts.emplace_back(SplitAccess(Layout::Part(shape, i), part, value ? b_.Extract(value, i) : nullptr));
    }
    return value ? nullptr : b_.Construct(shape.type, parts);
  }

  Module& module_;
  Layout& layout_;
  Builder b_;
  bool promotes_all_;
  TypeContains holds_reference_{IsReference};
  TypeContains has_open_length_{IsOpenArray};
  InstMap<Place> places_;
  std::vector<Variable> variables_;
  std::vector<Inst*> pointers_;
  std::vector<Inst*> accesses_;
  std::vector<Extent> extents_;
  std::vector<Extent> slots_;
  std::vector<Inst*> slot_types_;
  std::vector<SlotAccess> slot_accesses_;
};

}  // namespace

bool PromoteLocals(PassContext& context) {
  Promoter promoter(context);
  for (Function* function : context.module().functions) {
    for (int round = 0; function->entry() && round < kMaxRounds && promoter.RunRound(function);) ++round;
  }
  return true;
}

}  // namespace spvlegal
