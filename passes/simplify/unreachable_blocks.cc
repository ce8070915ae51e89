#include "passes/simplify/unreachable_blocks.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "core/analysis/cfg.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// For each unreachable block that has to stay: its loop's header if it is a continue target, else null.
using KeptBlocks = std::unordered_map<const Block*, Block*>;

bool IsReachable(const Inst* block) { return static_cast<const Block*>(block)->number() != kNoNode; }

KeptBlocks FindKeptBlocks(const Cfg& cfg) {
  KeptBlocks kept;
  for (Block* block : cfg.blocks) {
    const Inst* merge = block->merge();
    if (merge && !IsReachable(MergeOp(merge).merge_block())) kept.emplace(MergeOp(merge).merge_block(), nullptr);
    if (Is(merge, spv::OpLoopMerge) && !IsReachable(MergeOp(merge).continue_target()))
      kept[MergeOp(merge).continue_target()] = block;
  }
  return kept;
}

bool IsEmptied(const Block* block, const Block* header) {
  const Inst* only = block->first();
  return header ? only->op() == spv::OpBranch && BranchOp(only).target() == header : only->op() == spv::OpUnreachable;
}

void PrunePhis(Module& module, const Block* block, const KeptBlocks& kept) {
  const Inst* merge = block->merge();
  Block* dead_latch = Is(merge, spv::OpLoopMerge) && !IsReachable(MergeOp(merge).continue_target())
                          ? MergeOp(merge).continue_target()
                          : nullptr;
  for (Inst* phi = block->first(); Is(phi, spv::OpPhi); phi = phi->next()) {
    uint32_t size = 0;
    for (const PhiOp::Incoming from : PhiOp(phi).incoming()) {
      if (!IsReachable(from.block)) continue;
      phi->set_operand(size++, from.value);
      phi->set_operand(size++, from.block);
    }
    phi->Truncate(size);
    if (dead_latch && kept.at(dead_latch) == block) module.AppendOperands(phi, {module.Undef(phi->type()), dead_latch});
  }
}

// If each block follows one of its predecessors, it follows its dominators too.
bool IsInOrder(const Function* function, const Cfg& cfg) {
  std::vector<bool> is_entered(cfg.blocks.size());
  is_entered[0] = true;
  for (const Block* block : function->blocks()) {
    if (!IsReachable(block)) continue;
    if (!is_entered[block->number()]) return false;
    for (const uint32_t successor : cfg.successors[block->number()]) is_entered[successor] = true;
  }
  return true;
}

// The usual case, which needs no graph.
bool IsAllReachableInOrder(const Function* function, InstMap<bool>& is_entered) {
  for (const Block* block : function->blocks()) {
    if (block != function->entry() && !is_entered.Get(block)) return false;
    block->ForEachSuccessor([&](const Block* next) { is_entered[next] = true; });
  }
  return true;
}

}  // namespace

bool RemoveUnreachableBlocks(Module& module, Function* function, InstMap<bool>& is_entered) {
  if (!function->entry() || !function->entry()->next() || IsAllReachableInOrder(function, is_entered)) return false;
  const Cfg cfg(*function);
  const KeptBlocks kept = FindKeptBlocks(cfg);
  bool changed = false;
  for (Block* block : function->blocks()) {
    if (IsReachable(block)) continue;
    const auto found = kept.find(block);
    if (found != kept.end() && IsEmptied(block, found->second)) continue;
    changed = true;
    for (Inst* inst : block->insts()) inst->Erase();
    if (found == kept.end()) {
      block->Erase();
    } else if (found->second) {
      block->Insert(module.NewInst(spv::OpBranch, nullptr, {found->second}));
    } else {
      block->Insert(module.NewInst(spv::OpUnreachable, nullptr));
    }
  }
  if (changed) {
    for (const Block* block : cfg.blocks) PrunePhis(module, block, kept);
  }
  if (IsInOrder(function, cfg)) return changed;
  Inst* position = function->entry();
  for (Block* block : cfg.blocks) {
    if (block == position) position = position->next();
    function->Insert(block, position);
  }
  return true;
}

}  // namespace spvlegal
