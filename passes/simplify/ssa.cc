// Cytron's construction: phis at the iterated dominance frontier of the stores, then one walk of the dominator tree.
#include "passes/simplify/ssa.h"

#include <utility>
#include <vector>

#include "core/analysis/control_flow.h"
#include "core/analysis/frontiers.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// A function's phis may take this many values, and some more for each access and each branch.
constexpr uint64_t kBasePhiValues = 16384;
constexpr uint64_t kPhiValuesPerUse = 8;

class Renamer {
 public:
  Renamer(Module& module, std::span<Inst* const> slot_types)
      : module_(module), builder_(module), types_(slot_types), values_(slot_types.size()) {}

  Inst* ValueOf(uint32_t slot) { return values_[slot] ? values_[slot] : module_.Undef(types_[slot]); }

  void Set(uint32_t slot, Inst* value) { undo_.emplace_back(slot, std::exchange(values_[slot], value)); }

  void KeepInMemory(uint32_t slot, Block* entry) {
    variables_.resize(types_.size());
    variables_[slot] = builder_.AtEnd(entry).Local(types_[slot]);
  }

  Inst* VariableOf(uint32_t slot) const { return variables_.empty() ? nullptr : variables_[slot]; }

  void Apply(const SlotAccess& access) {
    Inst* inst = access.inst;
    builder_.Before(inst);
    Inst* variable = VariableOf(access.slot);
    if (inst->op() == spv::OpStore) {
      Inst* value = Convert(types_[access.slot], StoreOp(inst).value());
      if (variable) {
        builder_.Store(variable, value);
      } else {
        Set(access.slot, value);
      }
      inst->Erase();
    } else {
      Inst* value = Convert(inst->type(), variable ? builder_.Load(variable) : ValueOf(access.slot));
      if (inst->Has(spv::DecorationNonUniform) && !IsConstant(value)) {
        value = builder_.Emit(spv::OpCopyObject, value->type(), {value});
        value->set_attributes(inst->attributes());
      }
      inst->ReplaceWith(value);
    }
  }

  size_t mark() const { return undo_.size(); }

  void Rewind(size_t mark) {
    for (; undo_.size() > mark; undo_.pop_back()) values_[undo_.back().first] = undo_.back().second;
  }

 private:
  Inst* Convert(Inst* type, Inst* value) {
    if (value->type() == type) return value;
    if (value->op() == spv::OpUndef && value->zombie().empty()) return module_.Undef(type);
    const bool is_round_trip = value->op() == spv::OpBitcast && SourceOf(value)->type() == type;
    return is_round_trip ? SourceOf(value) : builder_.Bitcast(type, value);
  }

  Module& module_;
  Builder builder_;
  std::span<Inst* const> types_;
  std::vector<Inst*> values_;
  std::vector<Inst*> variables_;
  std::vector<std::pair<uint32_t, Inst*>> undo_;
};

// DebugInfo needs the stores, which are about to be erased, in their places.
void NoteStores(PromotionNotes& notes, std::span<const SlotAccess> accesses, const Renamer& renamer) {
  if (!notes.is_wanted()) return;
  for (const auto& [inst, slot] : accesses) {
    if (inst->op() == spv::OpStore && !renamer.VariableOf(slot)) notes.Assign(inst, slot, StoreOp(inst).value());
  }
  notes.Apply();
}

class SsaBuilder {
 public:
  SsaBuilder(Module& module, const ControlFlow& flow, std::span<Inst* const> slot_types,
             std::span<const SlotAccess> accesses)
      : module_(module), types_(slot_types), accesses_(accesses), cfg_(flow.cfg()), tree_(flow.dominators()) {}

  bool Run(PromotionNotes& notes) {
    std::vector<Edge> block_accesses;
    for (uint32_t i = 0; i < accesses_.size(); ++i)
      block_accesses.emplace_back(accesses_[i].inst->block()->number(), i);
    Rename(Graph(cfg_.successors.size(), block_accesses), PlacePhis(), notes);
    return in_memory_.empty() || in_memory_.size() < types_.size();
  }

 private:
  struct Slot {
    uint64_t accesses = 0;
    uint32_t last_store = kNoNode;
    bool crosses_blocks = false;
    // A block that starts with a store and dominates all accesses, if there is one. The slot is dead elsewhere.
    uint32_t scope = kNoNode;
  };

  std::vector<Slot> SurveySlots() {
    std::vector<Edge> stores;
    std::vector<Slot> slots(types_.size());
    for (const SlotAccess& access : accesses_) {
      Slot& slot = slots[access.slot];
      const uint32_t block = access.inst->block()->number();
      const bool is_store = access.inst->op() == spv::OpStore;
      if (slot.accesses++ == 0 && is_store) slot.scope = block;
      if (slot.scope != kNoNode && !tree_.Dominates(slot.scope, block)) slot.scope = kNoNode;
      if (slot.last_store == block) continue;
      slot.crosses_blocks |= !is_store;
      if (is_store) stores.emplace_back(access.slot, slot.last_store = block);
    }
    store_blocks_ = Graph(static_cast<uint32_t>(slots.size()), stores);
    return slots;
  }

  // Appends a slot's joins to joins_, and takes the values of their phis off `budget`. Stops if that is too small.
  bool FindJoins(uint32_t number, const Slot& slot, const Graph& frontiers, uint64_t& budget) {
    if (!slot.crosses_blocks) return true;
    const size_t first = joins_.size();
    ++search_;
    for (work_.assign(store_blocks_[number].begin(), store_blocks_[number].end()); !work_.empty();) {
      const uint32_t block = work_.back();
      work_.pop_back();
      for (const uint32_t join : frontiers[block]) {
        if (std::exchange(latest_search_[join], search_) == search_) continue;
        if (slot.scope != kNoNode && (join == slot.scope || !tree_.Dominates(slot.scope, join))) continue;
        if (cfg_.predecessors[join].size() > budget) {
          joins_.resize(first);
          return false;
        }
        budget -= cfg_.predecessors[join].size();
        joins_.emplace_back(join, number);
        work_.push_back(join);
      }
    }
    return true;
  }

  // Returns each block's positions in phis_.
  Graph PlacePhis() {
    const std::vector<Slot> slots = SurveySlots();
    const Graph frontiers = DominanceFrontiers(cfg_.predecessors, tree_);
    latest_search_.resize(cfg_.blocks.size());
    uint64_t common = kBasePhiValues;
    for (uint32_t block = 0; block < cfg_.blocks.size(); ++block) {
      common += kPhiValuesPerUse * cfg_.successors[block].size();
    }
    uint64_t budget = common + kPhiValuesPerUse * accesses_.size();
    bool all_fit = true;
    for (uint32_t slot = 0; all_fit && slot < slots.size(); ++slot) {
      all_fit = FindJoins(slot, slots[slot], frontiers, budget);
    }
    if (!all_fit) joins_.clear();
    TypeContains holds_reference([](const Inst* type) { return IsReference(type) || IsPointer(type); });
    for (uint32_t slot = 0; !all_fit && slot < slots.size(); ++slot) {
      budget = common / slots.size() + kPhiValuesPerUse * slots[slot].accesses;
      if (holds_reference(types_[slot])) budget = UINT64_MAX;
      if (!FindJoins(slot, slots[slot], frontiers, budget)) in_memory_.push_back(slot);
    }
    std::vector<Edge> block_phis;
    for (const auto& [join, slot] : joins_) {
      block_phis.emplace_back(join, phis_.size());
      phis_.push_back({NewPhi(join, types_[slot]), slot});
    }
    return {cfg_.successors.size(), block_phis};
  }

  Inst* NewPhi(uint32_t number, Inst* type) {
    Block* block = cfg_.blocks[number];
    operands_.assign(cfg_.predecessors[number].size() * 2, module_.Undef(type));
    // A continue target that nothing reaches is still a predecessor of its header.
    const Inst* merge = block->merge();
    if (Is(merge, spv::OpLoopMerge) && MergeOp(merge).continue_target()->number() == kNoNode) {
      operands_.insert(operands_.end(), {module_.Undef(type), MergeOp(merge).continue_target()});
    }
    Inst* phi = module_.NewInst(spv::OpPhi, type, operands_);
    block->Insert(phi, block->first());
    return phi;
  }

  void Rename(const Graph& block_accesses, const Graph& block_phis, PromotionNotes& notes) {
    Renamer renamer(module_, types_);
    for (const uint32_t slot : in_memory_) renamer.KeepInMemory(slot, cfg_.blocks[0]);
    for (const uint32_t slot : in_memory_) notes.Assign(cfg_.blocks[0]->first(), slot, renamer.VariableOf(slot));
    for (const auto& [phi, slot] : phis_) notes.Assign(phi, slot, phi);
    NoteStores(notes, accesses_, renamer);
    std::vector<uint32_t> filled(cfg_.blocks.size());
    std::vector<size_t> mark_after(cfg_.blocks.size());
    for (const uint32_t block : tree_.preorder()) {
      renamer.Rewind(block == 0 ? 0 : mark_after[tree_.parent(block)]);
      for (const uint32_t phi : block_phis[block]) renamer.Set(phis_[phi].slot, phis_[phi].inst);
      for (const uint32_t access : block_accesses[block]) renamer.Apply(accesses_[access]);
      mark_after[block] = renamer.mark();
      for (const uint32_t successor : cfg_.successors[block]) {
        const uint32_t position = 2 * filled[successor]++;
        for (const uint32_t phi : block_phis[successor]) {
          phis_[phi].inst->set_operand(position, renamer.ValueOf(phis_[phi].slot));
          phis_[phi].inst->set_operand(position + 1, cfg_.blocks[block]);
        }
      }
    }
  }

  Module& module_;
  std::span<Inst* const> types_;
  std::span<const SlotAccess> accesses_;
  const Cfg& cfg_;
  const DominatorTree& tree_;
  Graph store_blocks_;       // By slot.
  std::vector<Edge> joins_;  // A block, and a slot that needs a phi there.
  std::vector<uint32_t> in_memory_;
  std::vector<uint32_t> work_;
  std::vector<uint32_t> latest_search_;  // By block.
  uint32_t search_ = 0;
  std::vector<SlotAccess> phis_;
  std::vector<Operand> operands_;
};

}  // namespace

bool BuildSsa(PassContext& context, const Function& function, std::span<Inst* const> slot_types,
              std::span<const SlotAccess> accesses, std::span<const PromotedPart> parts) {
  Module& module = context.module();
  PromotionNotes notes(context, function, parts);
  if (function.entry()->next()) {
    return SsaBuilder(module, context.flows().Of(function), slot_types, accesses).Run(notes);
  }
  Renamer renamer(module, slot_types);
  NoteStores(notes, accesses, renamer);
  for (const SlotAccess& access : accesses) renamer.Apply(access);
  return true;
}

}  // namespace spvlegal
