#include "passes/simplify/flow/unroll.h"

#include <algorithm>
#include <utility>

#include "core/ir/debug_info.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/branches.h"
#include "passes/simplify/unreachable_blocks.h"

namespace spvlegal {
namespace {

constexpr uint32_t kMostRounds = 1024;
// The phis that a test may depend on.
constexpr size_t kMostCounters = 16;
// Unrolling may add this many instructions, and as many as the module has.
constexpr uint64_t kBaseBudget = 100000;

bool AsksForUnrolling(const Block* block) {
  const Inst* merge = block->merge();
  return Is(merge, spv::OpLoopMerge) && (MergeOp(merge).loop_control() & spv::LoopControlUnrollMask) != 0;
}

template <typename Visit>
void ForEachPhi(const Block* block, const Visit& visit) {
  for (Inst* phi = block->first(); phi->op() == spv::OpPhi; phi = phi->next()) visit(phi);
}

// A header's phi has two entries.
Inst* FirstValue(const Inst* phi, const Block* latch) { return PhiOp(phi)[PhiOp(phi)[0].block == latch ? 1 : 0].value; }

bool Leads(const Block* from, const Block* to) {
  bool leads = false;
  from->ForEachSuccessor([&](const Block* target) { leads |= target == to; });
  return leads;
}

}  // namespace

Unroller::Unroller(Module& module, ConstantFolder& folder)
    : module_(module),
      folder_(folder),
      b_(module),
      budget_(kBaseBudget + module.inst_count()),
      counting_budget_(4 * budget_) {}

bool Unroller::Run(Function& function) {
  bool is_asked = false;
  for (const Block* block : function.blocks()) {
    is_asked |= AsksForUnrolling(block);
    owners_[block] = nullptr;
  }
  if (!is_asked) return false;
  const ControlFlow flow(function);
  constructs_.Add(function);
  std::vector<Loop> loops;
  for (Block* block : flow.cfg().blocks) {
    if (!AsksForUnrolling(block) || owners_.Get(block)) continue;
    if (std::optional<Loop> loop = Plan(block, flow)) loops.push_back(std::move(*loop));
  }
  for (const Loop& loop : loops) Unroll(loop);
  if (loops.empty()) return false;
  for (const Block* block : function.blocks()) scratch_[block] = false;
  RemoveUnreachableBlocks(module_, &function, scratch_);
  return true;
}

std::optional<Unroller::Loop> Unroller::Plan(Block* header, const ControlFlow& flow) {
  const Cfg& cfg = flow.cfg();
  const DominatorTree& tree = flow.dominators();
  const std::span<const uint32_t> sources = cfg.predecessors[header->number()];
  Block* merge = MergeOp(header->merge()).merge_block();
  if (sources.size() != 2 || merge->number() == kNoNode) return std::nullopt;
  const uint32_t latch = std::max(sources[0], sources[1]);
  if (!tree.Dominates(header->number(), latch) || tree.Dominates(merge->number(), latch)) return std::nullopt;
  Loop loop = {header, merge, cfg.blocks[latch]};
  // A way in that a pass made up may have the header's place, where the variables hold its phis.
  const LocationId before = cfg.blocks[std::min(sources[0], sources[1])]->terminator()->location();
  if (module_.location(before).values != module_.location(header->first_code()->location()).values &&
      module_.location(before).values != module_.location(header->terminator()->location()).values) {
    loop.before = before;
  }
  // Only a test that every round comes to can count the rounds.
  for (uint32_t node = latch; loop.rounds == 0; node = tree.parent(node)) {
    loop.test = cfg.blocks[node];
    if (loop.test->terminator()->op() == spv::OpBranchConditional && Leads(loop.test, merge))
      loop.rounds = CountRounds(loop);
    if (loop.test == header) break;
  }
  if (loop.rounds != 0 && Gather(loop, flow)) return loop;
  for (const Block* block : loop.blocks) owners_[block] = nullptr;
  return std::nullopt;
}

// 0 if it is not known.
uint32_t Unroller::CountRounds(const Loop& loop) {
  const Inst* branch = loop.test->terminator();
  // The first round finds the phis that the test depends on. A null value is not known.
  std::vector<const Inst*> counters;
  std::vector<Inst*> values;
  uint32_t round = 1;
  const ConstantFolder::Given given = [&](const Inst* phi) -> Inst* {
    const size_t position = std::ranges::find(counters, phi) - counters.begin();
    if (position < values.size()) return values[position];
    if (phi->op() != spv::OpPhi || phi->block() != loop.header || round != 1 || position == kMostCounters)
      return nullptr;
    counters.push_back(phi);
    return values.emplace_back(IsKnownConstant(FirstValue(phi, loop.latch)) ? FirstValue(phi, loop.latch) : nullptr);
  };
  for (; round <= kMostRounds && counting_budget_ > counters.size(); ++round) {
    counting_budget_ -= counters.size() + 1;
    const Inst* condition = folder_.FoldExpression(ConditionalOp(branch).condition(), given);
    const std::optional<uint64_t> bit = condition ? ConstantBits(condition) : std::nullopt;
    if (!bit) return 0;
    if (TakenTarget(branch, *bit) == loop.merge) return round;
    std::vector<Inst*> next;
    while (next.size() < counters.size())
      next.push_back(folder_.FoldExpression(IncomingFrom(counters[next.size()], loop.latch), given));
    values = std::move(next);
  }
  return 0;
}

bool Unroller::Gather(Loop& loop, const ControlFlow& flow) {
  const DominatorTree& tree = flow.dominators();
  const auto add = [&](Block* block) {
    if (block != loop.merge && std::exchange(owners_[block], loop.header) != loop.header) loop.blocks.push_back(block);
  };
  add(loop.header);
  uint64_t size = 0;
  uint64_t breaks = 0;
  for (size_t i = 0; i < loop.blocks.size(); ++i) {
    const Block* block = loop.blocks[i];
    const bool is_reached = block->number() != kNoNode;
    if (is_reached && !tree.Dominates(loop.header->number(), block->number())) return false;
    // An inlined return leaves a loop for the merge block of a construct around it.
    if (is_reached && i != 0 && constructs_[block].depth <= constructs_[loop.header].depth) return false;
    breaks += block != loop.test && Leads(block, loop.merge) ? 1 : 0;
    for (const Inst* inst : block->insts()) {
      ++size;
      if (inst->type()) continue;
      for (const Operand& operand : inst->operands()) {
        if (operand.is_id() && operand.id()->op() == spv::OpLabel) add(AsBlock(operand.id()));
      }
    }
  }
  // A goto leaves it for a block that has other ways in.
  for (const Block* block : loop.blocks) {
    if (block == loop.header || block->number() == kNoNode) continue;
    for (const uint32_t source : flow.cfg().predecessors[block->number()]) {
      if (owners_.Get(flow.cfg().blocks[source]) != loop.header) return false;
    }
  }
  loop.has_breaks = breaks != 0;
  const Block* continue_target = MergeOp(loop.header->merge()).continue_target();
  if (continue_target->number() == kNoNode || !tree.Dominates(loop.header->number(), loop.merge->number()))
    return false;
  loop.has_continues = continue_target != loop.header && flow.cfg().predecessors[continue_target->number()].size() > 1;
  loop.tests_last = tree.Dominates(continue_target->number(), loop.test->number());
  std::ranges::sort(loop.blocks, {}, &Block::number);
  for (const Block* block : loop.blocks) {
    if (block->number() == kNoNode || !tree.Dominates(block->number(), loop.merge->number())) continue;
    for (Inst* inst : block->insts()) {
      if (inst->type() && !IsVoid(inst->type())) loop.results.push_back(inst);
    }
  }
  // Results leave through phis, which only plain values can have.
  const auto is_plain = [&](const Inst* result) { return folder_.IsPlain(result->type()); };
  const uint64_t cost = (size + breaks * loop.results.size()) * loop.rounds;
  if (cost > budget_ || (loop.has_breaks && !std::ranges::all_of(loop.results, is_plain))) return false;
  budget_ -= cost;
  return true;
}

// All rounds are copies. The header stays as the way in, and a new block before the merge block is the way out.
void Unroller::Unroll(const Loop& loop) {
  Function* function = loop.header->function();
  Block* exit = module_.NewBlock();
  function->Insert(exit, loop.merge);
  // The operands of a phi for each result, and then for each phi of the merge block.
  std::vector<Inst*> leaving = loop.results;
  ForEachPhi(loop.merge, [&](Inst* phi) { leaving.push_back(phi); });
  std::vector<std::vector<Operand>> entries(leaving.size());
  const auto leave_from = [&](Block* source) {
    for (size_t i = 0; i < leaving.size(); ++i) {
      Inst* value = i < loop.results.size() ? leaving[i] : IncomingFrom(leaving[i], source);
      entries[i].insert(entries[i].end(), {Copied(value), Copied(source)});
    }
  };

  std::vector<Inst*> carried;
  ForEachPhi(loop.header, [&](const Inst* phi) { carried.push_back(FirstValue(phi, loop.latch)); });
  Block* first = nullptr;
  Inst* back_edge = nullptr;
  for (uint32_t round = 1; round <= loop.rounds; ++round) {
    size_t position = 0;
    ForEachPhi(loop.header, [&](const Inst* phi) { copies_[phi] = carried[position++]; });
    Block* start = CopyRound(loop, exit, round == loop.rounds);
    if (back_edge)
      std::ranges::replace(back_edge->operands(), Operand(loop.header).key(), Operand(start), &Operand::key);
    if (!first) first = start;
    back_edge = AsBlock(Copied(loop.latch))->terminator();
    for (Block* block : loop.blocks) {
      if (Leads(block, loop.merge) && Leads(AsBlock(Copied(block)), exit)) leave_from(block);
    }
    position = 0;
    ForEachPhi(loop.header, [&](const Inst* phi) { carried[position++] = Copied(IncomingFrom(phi, loop.latch)); });
  }
  // The last round does not get that far.
  std::ranges::replace(back_edge->operands(), Operand(loop.header).key(), Operand(exit), &Operand::key);

  b_.Before(loop.header->terminator()).AtEnd(exit);
  std::vector<Inst*> left(leaving.size());
  for (size_t i = 0; i < leaving.size(); ++i)
    left[i] = entries[i].size() == 2 ? entries[i][0].id() : b_.Emit(spv::OpPhi, leaving[i]->type(), entries[i]);
  b_.Emit(spv::OpBranch, nullptr, {loop.merge});
  for (size_t i = loop.results.size(); i < leaving.size(); ++i) {
    // The merge block may be the header of the next loop.
    std::vector<Operand> kept = {left[i], exit};
    for (const PhiOp::Incoming from : PhiOp(leaving[i]).incoming()) {
      if (owners_.Get(from.block) != loop.header) kept.insert(kept.end(), {from.value, from.block});
    }
    module_.Rewrite(leaving[i], spv::OpPhi, kept);
  }
  for (size_t i = 0; i < loop.results.size(); ++i) leaving[i]->ReplaceWith(left[i]);
  for (Block* block : loop.blocks) {
    for (Inst* inst : block->insts()) inst->Erase();
    if (block != loop.header) block->Erase();
  }
  b_.Before(first->first()).AtEnd(loop.header);
  if (loop.has_breaks) {
    b_.Emit(spv::OpSelectionMerge, nullptr, {exit, Lit(0)});
    b_.Emit(spv::OpSwitch, nullptr, {module_.U32(0), first});
  } else {
    b_.Emit(spv::OpBranch, nullptr, {first});
  }
}

// Returns its first block. Its back edge still leads to the header.
Block* Unroller::CopyRound(const Loop& loop, Block* exit, bool is_last) {
  Function* function = exit->function();
  Block* start = module_.NewBlock();
  function->Insert(start, exit);
  for (const Block* block : loop.blocks) function->Insert(copies_[block] = module_.NewBlock(), exit);
  std::vector<Inst*> unbound;
  for (const Block* block : loop.blocks) {
    for (const Inst* inst : block->insts()) {
      if (block == loop.header && (inst->op() == spv::OpPhi || inst == block->merge())) continue;
      Inst* copy = unbound.emplace_back(module_.NewInst(inst->op(), inst->type(), inst->operands()));
      copy->set_attributes(inst->attributes());
      copy->set_location(inst->location());
      AsBlock(copies_.Get(block))->Insert(copies_[inst] = copy);
    }
  }
  for (const Inst* copy : unbound) {
    for (Operand& operand : copy->operands()) {
      if (!operand.is_id() || (operand.id() == loop.header && copy->op() != spv::OpPhi)) continue;
      operand = operand.id() == loop.merge ? exit : Copied(operand.id());
    }
  }
  CopyDebugValues(module_, unbound, [this](Inst* value) { return Copied(value); }, loop.before);
  Inst* test = AsBlock(Copied(loop.test))->terminator();
  Block* onward =
      ConditionalOp(test).if_true() == exit ? ConditionalOp(test).if_false() : ConditionalOp(test).if_true();
  if (is_last && onward != loop.header) ForgetPredecessor(onward, test->block());
  if (Inst* selection = test->block()->merge()) selection->Erase();
  module_.Rewrite(test, spv::OpBranch, {is_last ? exit : onward});
  b_.Before(AsBlock(Copied(loop.header))->first()).AtEnd(start);
  if (loop.has_continues && (!is_last || loop.tests_last)) {
    b_.Emit(spv::OpSelectionMerge, nullptr, {Copied(MergeOp(loop.header->merge()).continue_target()), Lit(0)});
    b_.Emit(spv::OpSwitch, nullptr, {module_.U32(0), Copied(loop.header)});
  } else {
    b_.Emit(spv::OpBranch, nullptr, {Copied(loop.header)});
  }
  return start;
}

}  // namespace spvlegal
