// Cytron's construction: phis at the iterated dominance frontier of the stores, then one walk of the dominator tree.
#include "passes/simplify/ssa.h"

#include <utility>
#include <vector>

#include "core/analysis/control_flow.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

class Renamer {
 public:
  Renamer(Module& module, std::span<Inst* const> slot_types)
      : module_(module), builder_(module), types_(slot_types), values_(slot_types.size()) {}

  Inst* ValueOf(uint32_t slot) { return values_[slot] ? values_[slot] : module_.Undef(types_[slot]); }

  void Set(uint32_t slot, Inst* value) { undo_.emplace_back(slot, std::exchange(values_[slot], value)); }

  void Apply(const SlotAccess& access) {
    Inst* inst = access.inst;
    builder_.Before(inst);
    if (inst->op() == spv::OpStore) {
      Set(access.slot, Convert(types_[access.slot], StoreOp(inst).value()));
      inst->Erase();
    } else {
      Inst* value = Convert(inst->type(), ValueOf(access.slot));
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
  std::vector<std::pair<uint32_t, Inst*>> undo_;
};

Graph DominanceFrontiers(const Cfg& cfg, const DominatorTree& tree) {
  std::vector<Edge> edges;
  std::vector<uint32_t> last_added(cfg.blocks.size(), kNoNode);
  for (uint32_t join = 0; join < cfg.blocks.size(); ++join) {
    for (uint32_t runner : cfg.predecessors[join]) {
      for (; runner != tree.parent(join) && last_added[runner] != join; runner = tree.parent(runner)) {
        last_added[runner] = join;
        edges.emplace_back(runner, join);
      }
    }
  }
  return {cfg.successors.size(), edges};
}

class SsaBuilder {
 public:
  SsaBuilder(Module& module, const ControlFlow& flow, std::span<Inst* const> slot_types,
             std::span<const SlotAccess> accesses)
      : module_(module), types_(slot_types), accesses_(accesses), cfg_(flow.cfg()), tree_(flow.dominators()) {}

  void Run() {
    std::vector<Edge> block_accesses;
    for (uint32_t i = 0; i < accesses_.size(); ++i)
      block_accesses.emplace_back(accesses_[i].inst->block()->number(), i);
    Rename(Graph(cfg_.successors.size(), block_accesses), PlacePhis());
  }

 private:
  // Returns each block's positions in phis_.
  Graph PlacePhis() {
    const auto slot_count = static_cast<uint32_t>(types_.size());
    std::vector<Edge> stores;
    std::vector<uint32_t> last_store(slot_count, kNoNode);
    std::vector<bool> crosses_blocks(slot_count);
    for (const SlotAccess& access : accesses_) {
      const uint32_t block = access.inst->block()->number();
      if (last_store[access.slot] == block) continue;
      if (access.inst->op() == spv::OpLoad) {
        crosses_blocks[access.slot] = true;
      } else {
        stores.emplace_back(access.slot, last_store[access.slot] = block);
      }
    }
    const Graph store_blocks(slot_count, stores);
    const Graph frontiers = DominanceFrontiers(cfg_, tree_);
    std::vector<uint32_t> has_phi_for(cfg_.blocks.size(), kNoNode);
    std::vector<uint32_t> work;
    std::vector<Edge> block_phis;
    for (uint32_t slot = 0; slot < slot_count; ++slot) {
      if (crosses_blocks[slot]) work.assign(store_blocks[slot].begin(), store_blocks[slot].end());
      while (!work.empty()) {
        const uint32_t block = work.back();
        work.pop_back();
        for (const uint32_t join : frontiers[block]) {
          if (std::exchange(has_phi_for[join], slot) == slot) continue;
          block_phis.emplace_back(join, phis_.size());
          phis_.push_back({NewPhi(join, types_[slot]), slot});
          work.push_back(join);
        }
      }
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

  void Rename(const Graph& block_accesses, const Graph& block_phis) {
    Renamer renamer(module_, types_);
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
  std::vector<SlotAccess> phis_;
  std::vector<Operand> operands_;
};

}  // namespace

void BuildSsa(PassContext& context, const Function& function, std::span<Inst* const> slot_types,
              std::span<const SlotAccess> accesses) {
  Module& module = context.module();
  if (function.entry()->next()) return SsaBuilder(module, context.flows().Of(function), slot_types, accesses).Run();
  Renamer renamer(module, slot_types);
  for (const SlotAccess& access : accesses) renamer.Apply(access);
}

}  // namespace spvlegal
