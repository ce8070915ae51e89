#include "core/analysis/assignments.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "core/analysis/frontiers.h"
#include "core/ir/debug_info.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// Such a slot has a value before it is assigned: that of the whole around it.
bool Overlaps(const Module& module, uint32_t slot) { return module.debug_info->slots[slot].end_overlapping != 0; }

// By block: the slots for which different assignments meet there. None if that is past the budget.
std::optional<Graph> FindMeetings(Module& module, const ControlFlow& flow, std::span<const Assignment> assignments) {
  const uint32_t block_count = flow.cfg().successors.size();
  std::vector<Edge> assigned;
  for (const Assignment& each : assignments) {
    if (each.from->block()->number() != kNoNode) assigned.emplace_back(each.slot, each.from->block()->number());
  }
  std::ranges::sort(assigned);
  assigned.erase(std::ranges::unique(assigned).begin(), assigned.end());

  std::optional<Graph> frontiers;
  std::vector<uint32_t> last_slot(block_count, kNoNode);
  std::vector<uint32_t> work;
  std::vector<Edge> meetings;
  for (size_t next = 0; next < assigned.size();) {
    const uint32_t slot = assigned[next].first;
    for (work.clear(); next < assigned.size() && assigned[next].first == slot; ++next) {
      work.push_back(assigned[next].second);
    }
    // What one block assigns is only entered in the code that it dominates.
    if (work.size() == 1 && !Overlaps(module, slot)) continue;
    if (!frontiers) frontiers = DominanceFrontiers(flow.cfg().predecessors, flow.dominators());
    while (!work.empty()) {
      const std::span<const uint32_t> joins = (*frontiers)[work.back()];
      work.pop_back();
      module.debug_info->steps += joins.size();
      for (const uint32_t join : joins) {
        if (std::exchange(last_slot[join], slot) == slot) continue;
        meetings.emplace_back(join, slot);
        work.push_back(join);
      }
    }
    if (!CanFollowDebugValues(module)) return std::nullopt;
  }
  return Graph(block_count, meetings);
}

}  // namespace

void NoteAssignments(Module& module, const ControlFlow& flow, std::vector<Assignment> assignments) {
  const std::optional<Graph> meetings = FindMeetings(module, flow, assignments);
  if (!meetings || assignments.empty()) return;
  const auto position = [](const Assignment& each) { return each.from->index(); };
  std::ranges::stable_sort(assignments, {}, position);

  ValueMaps& maps = module.debug_info->maps;
  const DominatorTree& tree = flow.dominators();
  DebugValueAdder adder(module);
  std::vector<ValueMaps::Id> at_end(flow.cfg().blocks.size());
  for (const uint32_t block : tree.preorder()) {
    if (!CanFollowDebugValues(module)) return;
    ValueMaps::Id values = block == 0 ? 0 : at_end[tree.parent(block)];
    for (const uint32_t slot : (*meetings)[block]) {
      const ValueMaps::Entry* entry = maps.Find(values, slot);
      if ((entry && entry->value) || Overlaps(module, slot)) values = maps.With(values, slot, nullptr);
    }
    for (Inst* inst : flow.cfg().blocks[block]->insts()) {
      for (const Assignment& each : std::ranges::equal_range(assignments, inst->index(), {}, position)) {
        values = maps.With(values, each.slot, each.value);
      }
      adder.Add(inst, values);
    }
    at_end[block] = values;
  }
}

bool BranchesStayInside(const Function& function) {
  for (const Block* block : function.blocks()) {
    const Inst* exit = block->terminator();
    if (!Is(exit, spv::OpBranch) && !Is(exit, spv::OpBranchConditional) && !Is(exit, spv::OpSwitch)) continue;
    for (const Operand& target : exit->operands().subspan(exit->op() == spv::OpBranch ? 0 : 1)) {
      if (target.is_id() && (target.id()->op() != spv::OpLabel || target.id()->parent() != &function)) return false;
    }
  }
  return function.entry() != nullptr;
}

}  // namespace spvlegal
