#include "passes/simplify/promote_locals.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/builder.h"
#include "core/ir/debug_info.h"
#include "core/ir/views.h"
#include "core/transform/chain_steps.h"
#include "core/transform/initializers.h"
#include "core/transform/split_access.h"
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

using Access = std::pair<Inst*, int64_t>;  // Its type and offset.

struct Variable {
  Inst* inst;
  bool is_stuck = false;
  // How far accesses are taken apart: not at all, into scalars and vectors, or into scalars.
  int depth = 0;
  Access last;
};

class Promoter {
 public:
  Promoter(PassContext& context, const TypeTest& is_wanted)
      : context_(context), module_(context.module()), layout_(context.layout()), b_(module_), is_wanted_(is_wanted) {}

  // Returns whether it promoted anything.
  bool RunRound(Function* function) {
    if (!FindCandidates(function)) return false;
    FindAccesses(function);
    ChooseDepths();
    const bool promotes = std::ranges::any_of(variables_, [](const Variable& each) { return !each.is_stuck; });
    const bool makes_values = promotes && Promote(function);
    changed_ |= promotes;
    for (Inst* pointer : pointers_) {
      if (!variables_[places_[pointer].variable].is_stuck) pointer->Erase();
      places_[pointer] = {};
    }
    return makes_values;
  }

  bool changed() const { return changed_; }

 private:
  bool FindCandidates(const Function* function) {
    variables_.assign(1, {nullptr, true});
    pointers_.clear();
    accesses_.clear();
    for (Inst* inst = function->entry()->first(); Is(inst, spv::OpVariable); inst = inst->next()) {
      if (!inst->zombie().empty() || !is_wanted_(Pointee(inst->type()))) continue;
      places_[inst] = {static_cast<uint32_t>(variables_.size()), 0};
      variables_.push_back({inst});
      pointers_.push_back(inst);
      if (!VariableOp(inst).initializer()) continue;
      InitializeByStore(b_.AtStart(function->entry()), inst);
      module_.Undecorate(inst, spv::DecorationNonWritable);
      changed_ = true;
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
      const bool has_base = inst->size() != 0 && inst->operands()[kSourceOperand].is_id();
      const Place base = has_base ? places_.Get(SourceOf(inst)) : Place();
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
             (module_.semantics.has_c_memory || place.offset < size || layout_.Size(AccessedType(inst)) == 0);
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
    uint64_t offset = 0;
    bool is_known = true;
    const Shape end = ForEachStep(layout_, chain, [&](const ChainStep& step) {
      const std::optional<int64_t> index = SignedConstant(step.index);
      is_known = is_known && index && std::abs(*index / 2) <= (1 << 20) && IsSimple(step.from);
      offset += step.ConstantBytes().value_or(0);
    });
    return is_known && IsSimple(end) ? std::optional(static_cast<int64_t>(offset)) : std::nullopt;
  }

  // Whether the type alone tells where the parts are.
  bool IsSimple(const Shape& shape) { return shape == Shape{shape.type} && !has_open_length_(shape.type); }

  static bool IsTakenApart(const Inst* type, int depth) {
    return (depth >= 1 && (IsAggregate(type) || IsMatrix(type))) || (depth >= 2 && IsVector(type));
  }

  bool AddExtents(Inst* type, Place place) {
    uint32_t budget = kMaxParts;
    return CanSplit({&layout_, {type}, place.offset}, [&](const BytePlace& part) {
      if (budget-- == 0 || !IsSimple(part.shape)) return Verdict::kImpossible;
      if (IsTakenApart(part.type(), variables_[place.variable].depth)) return Verdict::kInParts;
      extents_.push_back({place.variable, part.offset, layout_.Size(part.shape), part.type()});
      return Verdict::kWhole;
    });
  }

  // Takes a variable's accesses further apart until any two are disjoint or cover the same bytes.
  void ChooseDepths() {
    for (bool settled = false; !settled;) {
      extents_.clear();
      for (Variable& variable : variables_) variable.last = {};
      for (const Inst* access : accesses_) {
        const Place place = places_.Get(AccessedPointer(access));
        Variable& variable = variables_[place.variable];
        // Most accesses cover what the one before did.
        const Access covered = {AccessedType(access), place.offset};
        if (variable.is_stuck || std::exchange(variable.last, covered) == covered) continue;
        variable.is_stuck = !AddExtents(covered.first, place);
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

  bool Promote(const Function* function) {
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
      const Place place = places_.Get(AccessedPointer(access));
      if (variables_[place.variable].is_stuck) continue;
      if (IsTakenApart(AccessedType(access), variables_[place.variable].depth)) {
        SplitIntoSlots(access, place);
      } else {
        AddSlotAccess(access, place);
      }
    }
    std::vector<PromotedPart> parts;
    for (size_t i = 0; HasDebugValues(module_) && i < slots_.size(); ++i) {
      parts.push_back({variables_[slots_[i].variable].inst, slots_[i].offset, slot_types_[i]});
    }
    return BuildSsa(context_, *function, slot_types_, slot_accesses_, parts);
  }

  void AddSlotAccess(Inst* access, Place place) {
    const auto key = std::tuple(place.variable, place.offset, layout_.Size(AccessedType(access)));
    const auto slot = std::ranges::lower_bound(slots_, key, {}, &Extent::key);
    slot_accesses_.push_back({access, static_cast<uint32_t>(slot - slots_.begin())});
  }

  void SplitIntoSlots(Inst* access, Place place) {
    const Variable& variable = variables_[place.variable];
    const auto load = [&](const BytePlace& part) -> Inst* {
      if (IsTakenApart(part.type(), variable.depth)) return nullptr;
      Inst* value = b_.Emit(spv::OpLoad, part.type(), {variable.inst});
      AddSlotAccess(value, {place.variable, part.offset});
      return value;
    };
    const auto store = [&](const BytePlace& part, Inst* value) {
      if (IsTakenApart(part.type(), variable.depth)) return false;
      AddSlotAccess(b_.Store(variable.inst, value), {place.variable, part.offset});
      return true;
    };
    SplitAccess(b_, access, BytePlace{&layout_, {AccessedType(access)}, place.offset}, load, store);
  }

  PassContext& context_;
  Module& module_;
  Layout& layout_;
  Builder b_;
  const TypeTest& is_wanted_;
  bool changed_ = false;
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
  const Module& module = context.module();
  const bool promotes_all =
      module.semantics.has_c_memory || module.MentionsZombies() || module.Declares(spv::CapabilityLinkage);
  TypeContains holds_reference(IsReference);
  return PromoteLocalsOf(context, module.functions,
                         [&](const Inst* type) { return promotes_all || holds_reference(type); });
}

bool PromoteLocalsOf(PassContext& context, std::span<Function* const> functions, const TypeTest& is_wanted) {
  Promoter promoter(context, is_wanted);
  for (Function* function : functions) {
    for (int round = 0; function->entry() && round < kMaxRounds && promoter.RunRound(function);) ++round;
  }
  return promoter.changed();
}

}  // namespace spvlegal
