#include "passes/simplify/flow/blocks.h"

#include <array>
#include <ranges>

#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/branches.h"

namespace spvlegal {
namespace {

// What may run in vain, for each arm.
constexpr uint32_t kCheapArm = 3;
constexpr uint32_t kFlattenedArm = 32;
constexpr uint32_t kSpirv14 = 0x00010400;

bool BranchesTo(const Block* block, const Block* target) {
  return !block->merge() && block->terminator()->op() == spv::OpBranch &&
         BranchOp(block->terminator()).target() == target;
}

}  // namespace

bool BlockMerger::Run(Function& function) {
  if (!function.entry()->next()) return false;
  may_find_more_ = false;
  Survey(function);
  // Inner and later blocks first. A block then moves into its successor, so that no code moves twice.
  for (Block* block : std::views::reverse(blocks_)) {
    if (!block->parent()) continue;
    if (Is(block->merge(), spv::OpLoopMerge)) OpenLoop(block);
    if (block->merge() && block->terminator()->op() == spv::OpSwitch) OpenSwitch(block);
    const auto is_if = [&] {
      return Is(block->merge(), spv::OpSelectionMerge) && block->terminator()->op() == spv::OpBranchConditional;
    };
    if (is_if()) ConvertToSelects(block);
    if (is_if()) SkipEmptyArm(block);
    JoinSuccessor(block);
  }
  return may_find_more_;
}

void BlockMerger::Survey(const Function& function) {
  constructs_.Add(function);
  blocks_.clear();
  for (Block* block : function.blocks()) entries_[blocks_.emplace_back(block)] = {};
  for (const Block* block : blocks_) {
    if (!block->merge()) continue;
    for (const Operand& operand : block->merge()->operands()) {
      if (!operand.is_id()) continue;
      entries_[operand.id()].is_named = true;
      namers_[operand.id()] = block;
    }
  }
  for (Block* block : blocks_) {
    const Constructs::Place place = constructs_[block];
    block->ForEachSuccessor([&](const Block* target) {
      const Block* namer = namers_.Get(target);
      Entries& entries = entries_[target];
      ++entries.count;
      if (!entries.is_named || block == namer) return;
      entries.has_far_entry |= place.header != namer || block->terminator()->op() != spv::OpBranch;
      entries.has_far_break |= place.breakable != namer || block->terminator()->op() == spv::OpSwitch;
    });
  }
}

// A loop that never goes back becomes a switch, which can be left in the same ways.
void BlockMerger::OpenLoop(Block* header) {
  Block* merge = MergeOp(header->merge()).merge_block();
  Block* latch = MergeOp(header->merge()).continue_target();
  Inst* back = latch->terminator();
  const Entries to_latch = entries_.Get(latch);
  const bool is_dead = latch != header && to_latch.count == 0 && BranchesTo(latch, header);
  const std::optional<uint64_t> condition =
      back->op() == spv::OpBranchConditional ? ConstantBits(ConditionalOp(back).condition()) : std::nullopt;
  bool goes_back = false;
  latch->ForEachSuccessor([&](const Block* target) { goes_back |= target == header; });
  const bool runs_once = goes_back && condition && TakenTarget(back, *condition) == merge &&
                         (latch == header || (to_latch.count == 1 && !to_latch.has_far_entry));
  if ((!is_dead && !runs_once) || entries_.Get(merge).has_far_break || Is(header->first(), spv::OpPhi)) return;
  header->merge()->Erase();
  if (is_dead) {
    latch->Erase();
  } else {
    module_.Rewrite(back, spv::OpBranch, {merge});
    if (latch != header) entries_[latch].is_named = false;
  }
  --entries_[header].count;
  Inst* exit = header->terminator();
  Block* body = b_.Before(exit).Split();
  entries_[body] = {.count = 1};
  b_.Emit(spv::OpSelectionMerge, nullptr, {merge, Lit(0)});
  b_.Emit(spv::OpSwitch, nullptr, {module_.U32(0), body});
  entries_[merge].has_far_entry = true;
  may_find_more_ = true;
}

void BlockMerger::OpenSwitch(Block* header) {
  const SwitchOp choice(header->terminator());
  Block* only = choice.default_target();
  bool has_one_target = true;
  header->ForEachSuccessor([&](const Block* target) { has_one_target &= target == only; });
  Block* merge = MergeOp(header->merge()).merge_block();
  if (!has_one_target) return;
  entries_[only].count -= choice.count();
  module_.Rewrite(header->terminator(), spv::OpSwitch, {module_.U32(0), only});
  // An unreachable merge block would be left over.
  if (entries_.Get(merge).count != 1 || entries_.Get(merge).has_far_entry) return;
  header->merge()->Erase();
  module_.Rewrite(header->terminator(), spv::OpBranch, {only});
  entries_[merge].is_named = false;
  may_find_more_ = true;
}

bool BlockMerger::CanSpeculate(const Block* arm, const Block* merge, uint32_t budget) const {
  if (arm == merge) return true;
  if (entries_.Get(arm).count != 1 || entries_.Get(arm).is_named || !BranchesTo(arm, merge)) return false;
  for (const Inst* inst = arm->first(); inst != arm->terminator(); inst = inst->next()) {
    const Effects effects = EffectsOf(inst);
    const bool is_costly = inst->op() == spv::OpExtInst || inst->op() == spv::OpFDiv;
    if (effects.reads || effects.is_observable || effects.is_convergent || effects.may_fault) return false;
    if (budget < (is_costly ? kCheapArm : 1) || inst->op() == spv::OpPhi || IsAnyPointer(inst->type())) return false;
    budget -= is_costly ? kCheapArm : 1;
  }
  return true;
}

bool BlockMerger::CanSelect(const Inst* type) { return folder_.IsPlain(type) && (IsScalar(type) || IsVector(type)); }

void BlockMerger::ConvertToSelects(Block* header) {
  const ConditionalOp branch(header->terminator());
  Block* merge = MergeOp(header->merge()).merge_block();
  const uint32_t control = header->merge()->literal(1);
  const uint32_t budget = (control & spv::SelectionControlFlattenMask) != 0       ? kFlattenedArm
                          : (control & spv::SelectionControlDontFlattenMask) != 0 ? 0
                                                                                  : kCheapArm;
  const std::array arms = {branch.if_true(), branch.if_false()};
  if (arms[0] == arms[1] || entries_.Get(merge).count != 2) return;
  if (!CanSpeculate(arms[0], merge, budget) || !CanSpeculate(arms[1], merge, budget)) return;
  for (const Inst* phi = merge->first(); phi->op() == spv::OpPhi; phi = phi->next()) {
    if (!CanSelect(phi->type()) || budget == 0) return;
  }
  for (const Block* arm : arms) {
    while (arm != merge && arm->first() != arm->terminator()) {
      // The promise may hold only under the condition.
      for (const spv::Decoration kind : {spv::DecorationNoSignedWrap, spv::DecorationNoUnsignedWrap}) {
        if (arm->first()->Has(kind)) module_.Undecorate(arm->first(), kind);
      }
      header->Insert(arm->first(), header->merge());
    }
  }
  b_.BeforeExit(header);
  while (merge->first()->op() == spv::OpPhi) {
    Inst* phi = merge->first();
    const auto value = [&](const Block* arm) { return IncomingFrom(phi, arm == merge ? header : arm); };
    Inst* condition = branch.condition();
    if (module_.version < kSpirv14)
      condition = b_.Splat(module_.VectorType(condition->type(), Lanes(phi->type())), condition);
    b_.Replace(phi, b_.Select(condition, value(arms[0]), value(arms[1])));
  }
  for (Block* arm : arms) {
    if (arm != merge) arm->Erase();
  }
  header->merge()->Erase();
  module_.Rewrite(header->terminator(), spv::OpBranch, {merge});
  entries_[merge] = {.count = 1};
  may_find_more_ = true;
}

void BlockMerger::SkipEmptyArm(Block* header) {
  Inst* branch = header->terminator();
  Block* merge = MergeOp(header->merge()).merge_block();
  if (ConditionalOp(branch).if_true() == merge || ConditionalOp(branch).if_false() == merge) return;
  for (const uint32_t position : {ConditionalOp::kIfFalse, ConditionalOp::kIfTrue}) {
    Block* arm = AsBlock(branch->arg(position));
    if (arm->first() != arm->terminator() || !CanSpeculate(arm, merge, 0)) continue;
    branch->set_operand(position, merge);
    // The phis follow.
    return arm->ReplaceWith(header);
  }
}

void BlockMerger::JoinSuccessor(Block* block) {
  if (block->terminator()->op() != spv::OpBranch) return;
  Block* next = BranchOp(block->terminator()).target();
  Inst* loop = block->merge();
  if (next == block || entries_.Get(next).count != 1 || entries_.Get(next).is_named) return;
  const spv::Op exit = next->terminator()->op();
  if (loop && (next->merge() || (exit != spv::OpBranch && exit != spv::OpBranchConditional))) return;
  while (next->first()->op() == spv::OpPhi) next->first()->ReplaceWith(PhiOp(next->first())[0].value);
  block->terminator()->Erase();
  Inst* position = next->first();
  if (loop) next->Insert(loop, next->terminator());
  if (position == next->terminator() && loop) position = loop;
  while (block->first()) next->Insert(block->first(), position);
  block->function()->Insert(next, block);
  const Entries entries = entries_.Get(block);
  entries_[next] = entries;
  block->ReplaceWith(next);
}

}  // namespace spvlegal
