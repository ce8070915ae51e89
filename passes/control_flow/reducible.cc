#include "passes/control_flow/reducible.h"

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/analysis/cfg.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "passes/control_flow/ssa_repair.h"

namespace spvlegal {
namespace {

// SPIR-V allows 16,383.
constexpr size_t kCasesPerSwitch = 1024;
// Each level of a tangle peels off one block and costs a dispatch, so only convergent code is worth more levels.
constexpr uint32_t kMaxDispatchNesting = 2;

using Need = Convergence::Need;

// One label operand of a terminator.
struct Branch {
  Block* source;
  uint32_t position;

  Block* target() const { return AsBlock(source->terminator()->arg(position)); }
};

template <typename Visit>
void ForEachBranch(Block* block, Visit visit) {
  const std::span<Operand> operands = block->terminator()->operands();
  for (uint32_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_id() && operands[i].id()->op() == spv::OpLabel) visit(Branch{block, i});
  }
}

// Numbers the strongly connected components. A node that lies on no cycle gets kNoNode.
std::vector<uint32_t> FindCycles(const Graph& graph, uint32_t root, uint32_t& count) {
  const Graph reversed = graph.Reversed();
  std::vector<uint32_t> components(graph.size(), kNoNode);
  std::vector<bool> seen(graph.size());
  std::vector<uint32_t> work;
  for (const uint32_t first : graph.ReversePostOrder(root)) {
    if (seen[first]) continue;
    seen[first] = true;
    for (work = {first}; !work.empty();) {
      const uint32_t node = work.back();
      work.pop_back();
      for (const uint32_t source : reversed[node]) {
        if (!seen[source]) work.push_back(source);
        if (!seen[source] || source == first) components[source] = count;
        seen[source] = true;
      }
    }
    if (components[first] != kNoNode) ++count;
  }
  return components;
}

class Reducer {
 public:
  Reducer(Module& module, Function& function, const Convergence& convergence, const OldMerges& old_merges)
      : module_(module), function_(function), convergence_(convergence), old_merges_(old_merges), builder_(module) {}

  bool Run(std::vector<Block*> blocks) {
    places_.assign(blocks.size(), kNoNode);
    labels_.assign(blocks.size(), kNoNode);
    blocks.erase(blocks.begin());
    regions_.push_back({{function_.entry()}, std::move(blocks), {}});
    while (!regions_.empty()) {
      const Region region = std::move(regions_.back());
      regions_.pop_back();
      for (Cycle& cycle : CyclesOf(region)) Reduce(cycle, region.depth);
    }
    return changed_;
  }

 private:
  struct Depth {
    uint32_t loops = 0;
    uint32_t dispatches = 0;
  };
  // The function or a loop. No member branches to a head but by a back edge.
  struct Region {
    std::vector<Block*> heads;
    std::vector<Block*> members;  // In reverse post-order.
    Depth depth;
  };
  struct Cycle {
    std::vector<Block*> members;
    std::vector<Branch> entries;
  };

  // The position in the list that was last given to Mark, or kNoNode. Blocks made here have no number.
  uint32_t PlaceOf(const Block* block) const { return block->number() == kNoNode ? kNoNode : places_[block->number()]; }
  void Mark(std::span<Block* const> blocks) {
    for (uint32_t i = 0; i < blocks.size(); ++i) places_[blocks[i]->number()] = i;
  }
  void Unmark(std::span<Block* const> blocks) {
    for (const Block* block : blocks) places_[block->number()] = kNoNode;
  }

  std::vector<Cycle> CyclesOf(const Region& region) {
    const auto root = static_cast<uint32_t>(region.members.size());
    std::vector<Edge> edges;
    std::vector<Branch> branches;
    Mark(region.members);
    for (const std::vector<Block*>* blocks : {&region.heads, &region.members}) {
      for (Block* block : *blocks) {
        ForEachBranch(block, [&](Branch branch) {
          if (PlaceOf(branch.target()) == kNoNode) return;
          edges.emplace_back(std::min(PlaceOf(block), root), PlaceOf(branch.target()));
          branches.push_back(branch);
        });
      }
    }
    Unmark(region.members);

    uint32_t count = 0;
    const std::vector<uint32_t> components = FindCycles(Graph(root + 1, edges), root, count);
    std::vector<Cycle> cycles(count);
    for (uint32_t i = 0; i < root; ++i) {
      if (components[i] != kNoNode) cycles[components[i]].members.push_back(region.members[i]);
    }
    for (size_t i = 0; i < edges.size(); ++i) {
      const uint32_t entered = components[edges[i].second];
      if (entered != kNoNode && entered != components[edges[i].first]) cycles[entered].entries.push_back(branches[i]);
    }
    return cycles;
  }

  void Reduce(Cycle& cycle, Depth depth) {
    ++depth.loops;
    Mark(cycle.members);
    Block* header = std::ranges::min(cycle.entries, {}, [&](Branch entry) { return PlaceOf(entry.target()); }).target();
    const bool has_one_entry = std::ranges::all_of(cycle.entries, [&](Branch each) { return each.target() == header; });
    std::vector<Branch> inner;
    for (Block* block : cycle.members) {
      ForEachBranch(block, [&](Branch branch) {
        if (PlaceOf(branch.target()) != kNoNode) inner.push_back(branch);
      });
    }
    const std::vector<Branch> back_edges = ChooseBackEdges(cycle, inner, has_one_entry ? header : nullptr, depth);
    Unmark(cycle.members);

    const auto is_to_header = [&](Branch branch) { return branch.target() == header; };
    if (has_one_entry && std::ranges::all_of(back_edges, is_to_header) &&
        std::ranges::count_if(inner, is_to_header) == std::ssize(back_edges)) {
      std::erase(cycle.members, header);
      regions_.push_back({{header}, std::move(cycle.members), depth});
    } else {
      changed_ = true;
      ++depth.dispatches;
      cycle.entries.insert(cycle.entries.end(), back_edges.begin(), back_edges.end());
      regions_.push_back({Dispatch(cycle.entries), std::move(cycle.members), depth});
    }
  }

  // The branches that start a new iteration. The cycles that remain without them become inner loops.
  std::vector<Branch> ChooseBackEdges(const Cycle& cycle, std::vector<Branch> inner, const Block* only_entry,
                                      Depth depth) {
    // In a dispatching loop invocations do not meet.
    const bool is_too_deep = depth.loops >= kMaxLoopNesting && !Has(cycle, Need::kTogether);
    if (depth.loops > kMaxConvergentNesting && !is_too_deep) {
      throw FatalError(Code::kLimit, "a barrier, a derivative or a subgroup operation is past the limit of " +
                                         std::to_string(kMaxConvergentNesting) + " nested loops");
    }
    if (is_too_deep || (!only_entry && depth.dispatches >= kMaxDispatchNesting && !Has(cycle, Need::kTogether))) {
      std::erase_if(inner, [](Branch branch) { return branch.target()->number() > branch.source->number(); });
      return inner;
    }
    const Block* header = only_entry ? only_entry : cycle.members.front();
    const auto is_to_header = [&](Branch branch) { return branch.target() == header; };
    const bool is_given =
        only_entry && module_.semantics.merges_reconverge && Is(old_merges_.Get(header), spv::OpLoopMerge);
    const auto to_header = static_cast<size_t>(std::ranges::count_if(inner, is_to_header));
    const bool has_choice = !only_entry || (!is_given && to_header > 1);
    if (const Block* meeting = has_choice ? FindMeeting(cycle, inner, Need::kTogether) : nullptr) {
      std::vector<Branch> late = BackFrom(meeting, cycle, inner);
      if (only_entry) std::erase_if(late, std::not_fn(is_to_header));
      if (!late.empty() && (!only_entry || late.size() < to_header)) return late;
    }
    // The way round a meeting may end in code that also follows it. To a subgroup operation that is a `continue`,
    // but no invocation may miss a barrier.
    if (const Block* barrier = only_entry && !is_given ? FindMeeting(cycle, inner, Need::kWholeWorkgroup) : nullptr) {
      const std::vector<bool> is_bypass = ReachesWithout(header, barrier, cycle, inner);
      std::vector<Branch> late = BackFrom(barrier, cycle, inner);
      std::erase_if(late, [&](Branch branch) { return !is_bypass[PlaceOf(branch.target())]; });
      if (!late.empty()) return late;
    }
    std::erase_if(inner, std::not_fn(is_to_header));
    return inner;
  }

  bool Has(const Cycle& cycle, Need need) const {
    return std::ranges::any_of(cycle.members, [&](const Block* block) { return convergence_.NeedOf(block) >= need; });
  }

  // The last block with that need that lies on every path through the cycle, early returns aside. Null if none does.
  const Block* FindMeeting(const Cycle& cycle, std::span<const Branch> inner, Need need) const {
    if (!Has(cycle, need)) return nullptr;
    const auto root = static_cast<uint32_t>(cycle.members.size());
    const uint32_t sink = root + 1;
    std::vector<Edge> edges;
    std::vector<Edge> returns;
    for (Block* block : cycle.members) {
      block->ForEachSuccessor([&](const Block* target) {
        if (PlaceOf(target) != kNoNode) return;
        bool goes_on = false;
        target->ForEachSuccessor([&](const Block*) { goes_on = true; });
        (goes_on ? edges : returns).emplace_back(PlaceOf(block), sink);
      });
    }
    if (edges.empty()) edges = returns;
    for (const Branch& entry : cycle.entries) edges.emplace_back(root, PlaceOf(entry.target()));
    for (const Branch& branch : inner) edges.emplace_back(PlaceOf(branch.source), PlaceOf(branch.target()));
    const Graph graph(sink + 1, edges);
    const DominatorTree dominators(graph, graph.Reversed(), root);
    for (uint32_t node = dominators.parent(sink); node < root; node = dominators.parent(node)) {
      if (convergence_.NeedOf(cycle.members[node]) >= need) return cycle.members[node];
    }
    return nullptr;
  }

  // The branches that lead from the meeting, or from code that only follows it, to code that may come before it.
  std::vector<Branch> BackFrom(const Block* meeting, const Cycle& cycle, std::vector<Branch> inner) const {
    const std::vector<bool> is_early = ReachedUpTo(meeting, cycle);
    std::erase_if(inner, [&](Branch branch) {
      return (branch.source != meeting && is_early[PlaceOf(branch.source)]) || !is_early[PlaceOf(branch.target())];
    });
    return inner;
  }

  // By place: whether a member is `goal`, or leads there without passing `avoided`.
  std::vector<bool> ReachesWithout(const Block* goal, const Block* avoided, const Cycle& cycle,
                                   std::span<const Branch> inner) const {
    std::vector<Edge> reversed;
    for (const Branch& branch : inner) {
      if (branch.source != avoided) reversed.emplace_back(PlaceOf(branch.target()), PlaceOf(branch.source));
    }
    std::vector<bool> reaches(cycle.members.size());
    const Graph graph(static_cast<uint32_t>(reaches.size()), reversed);
    for (const uint32_t place : graph.ReversePostOrder(PlaceOf(goal))) reaches[place] = true;
    return reaches;
  }

  // By place: whether the entries reach a member without leaving `last`.
  std::vector<bool> ReachedUpTo(const Block* last, const Cycle& cycle) const {
    std::vector<bool> reached(cycle.members.size());
    std::vector<const Block*> work;
    const auto reach = [&](const Block* block) {
      if (PlaceOf(block) == kNoNode || reached[PlaceOf(block)]) return;
      reached[PlaceOf(block)] = true;
      if (block != last) work.push_back(block);
    };
    for (const Branch& entry : cycle.entries) reach(entry.target());
    while (!work.empty()) {
      const Block* block = work.back();
      work.pop_back();
      block->ForEachSuccessor(reach);
    }
    return reached;
  }

  Block* NewBlock() {
    Block* block = module_.NewBlock();
    block->set_number(kNoNode);
    function_.Insert(block);
    return block;
  }

  // Leads the branches through a new header. Returns the blocks that branch to their old targets.
  std::vector<Block*> Dispatch(std::span<const Branch> branches) {
    std::vector<Block*> targets;
    for (const Branch& branch : branches) {
      uint32_t& label = labels_[branch.target()->number()];
      if (label != kNoNode) continue;
      label = static_cast<uint32_t>(targets.size());
      targets.push_back(branch.target());
      DemotePhis(module_, branch.target());
    }
    Block* header = NewBlock();
    if (targets.size() > 1 && !variable_) {
      variable_ = builder_.AtEnd(header).Local(module_.U32Type());
      module_.SetName(variable_, "entry");
    }
    for (const Branch& branch : branches) {
      Block* edge = NewBlock();
      builder_.Before(branch.source->terminator()).AtEnd(edge);
      if (targets.size() > 1) builder_.Store(variable_, module_.U32(labels_[branch.target()->number()]));
      builder_.Emit(spv::OpBranch, nullptr, {header});
      branch.source->terminator()->set_operand(branch.position, edge);
    }
    for (const Block* target : targets) labels_[target->number()] = kNoNode;
    return BranchByLabel(header, targets);
  }

  std::vector<Block*> BranchByLabel(Block* header, std::span<Block* const> targets) {
    std::vector<Block*> heads = {header};
    builder_.AtEnd(header);
    if (targets.size() == 1) {
      builder_.Emit(spv::OpBranch, nullptr, {targets[0]});
      return heads;
    }
    Inst* label = builder_.Load(variable_);
    if (targets.size() == 2) {
      Inst* is_first = builder_.Compare(spv::OpIEqual, label, module_.U32(0));
      builder_.Emit(spv::OpBranchConditional, nullptr, {is_first, targets[0], targets[1]});
      return heads;
    }
    for (size_t first = 0; first + 1 < targets.size(); first += kCasesPerSwitch) {
      const size_t end = std::min(first + kCasesPerSwitch, targets.size() - 1);
      builder_.AtEnd(heads.back());
      const bool is_last = end + 1 == targets.size();
      if (!is_last) heads.push_back(NewBlock());
      std::vector<Operand> operands = {label, is_last ? targets.back() : heads.back()};
      for (size_t i = first; i < end; ++i) operands.insert(operands.end(), {Lit(i), targets[i]});
      builder_.Emit(spv::OpSwitch, nullptr, operands);
    }
    return heads;
  }

  Module& module_;
  Function& function_;
  const Convergence& convergence_;
  const OldMerges& old_merges_;
  Builder builder_;
  Inst* variable_ = nullptr;
  bool changed_ = false;
  std::vector<Region> regions_;
  std::vector<uint32_t> places_;  // By block number.
  std::vector<uint32_t> labels_;  // By block number, while a dispatch is made.
};

bool HasCycle(const Cfg& cfg) {
  for (uint32_t block = 0; block < cfg.blocks.size(); ++block) {
    if (std::ranges::any_of(cfg.successors[block], [&](uint32_t target) { return target <= block; })) return true;
  }
  return false;
}

}  // namespace

bool MakeReducible(Module& module, Function& function, const Cfg& cfg, const Convergence& convergence,
                   const OldMerges& old_merges) {
  return HasCycle(cfg) && Reducer(module, function, convergence, old_merges).Run(cfg.blocks);
}

}  // namespace spvlegal
