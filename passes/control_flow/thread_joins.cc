#include "passes/control_flow/thread_joins.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/limits.h"

namespace spvlegal {
namespace {

// A shorter run is best left as nested `if`s.
constexpr uint32_t kMinRun = 8;
// Each phi at the end gets a value for every branch into the run, so phis may grow, by at most this factor.
constexpr uint64_t kMaxPhiGrowth = 8;

class Threader {
 public:
  Threader(Module& module, const Cfg& cfg) : module_(module), builder_(module), cfg_(cfg), joins_(cfg.blocks.size()) {}

  bool Run(const OldMerges& old_merges) {
    FindEmptyJoins(old_merges);
    std::vector<Edge> members;
    for (auto block = static_cast<uint32_t>(joins_.size()); block-- > 0;) {
      Join& join = joins_[block];
      if (!join.is_empty) continue;
      const uint32_t next = cfg_.successors[block][0];
      join.after = joins_[next].is_empty ? joins_[next].after + 1 : 0;
      if (join.before + 1 + join.after < kMinRun) continue;
      join.end = joins_[next].is_empty ? joins_[next].end : next;
      members.emplace_back(join.end, block);
    }
    if (members.empty()) return false;
    const Graph runs(cfg_.successors.size(), members);
    bool changed = false;
    for (uint32_t end = 0; end < runs.size(); ++end) {
      if (runs[end].empty() || !KeepsPhisSmall(end, runs[end])) continue;
      Thread(end, runs[end]);
      changed = true;
    }
    return changed;
  }

 private:
  struct Join {
    bool is_empty = false;  // It has only phis, and a branch to another join.
    // The empty joins in the longest run that leads to it, and in the one that follows it.
    uint32_t before = 0;
    uint32_t after = 0;
    uint32_t end = kNoNode;  // Of its run, if that is long enough.
    Inst* value = nullptr;   // What it hands on to the phi that is being rebuilt.
  };

  bool IsForwardJoin(uint32_t block) const {
    return cfg_.predecessors[block].size() > 1 && std::ranges::max(cfg_.predecessors[block]) < block;
  }

  void FindEmptyJoins(const OldMerges& old_merges) {
    std::vector<bool> ends_loop(joins_.size());
    for (uint32_t block = 0; block < joins_.size(); ++block) {
      if (const Inst* old = old_merges.Get(cfg_.blocks[block]); Is(old, spv::OpLoopMerge)) {
        if (const uint32_t merge = MergeOp(old).merge_block()->number(); merge != kNoNode) ends_loop[merge] = true;
      }
      if (ends_loop[block] || !IsForwardJoin(block) || cfg_.blocks[block]->first_code()->op() != spv::OpBranch)
        continue;
      const uint32_t next = cfg_.successors[block][0];
      if (!IsForwardJoin(next)) continue;
      joins_[block].is_empty = true;
      joins_[next].before = std::max(joins_[next].before, joins_[block].before + 1);
    }
  }

  uint64_t CountPhis(uint32_t block) const {
    uint64_t count = 0;
    for (const Inst* phi = cfg_.blocks[block]->first(); Is(phi, spv::OpPhi); phi = phi->next()) ++count;
    return count;
  }

  bool KeepsPhisSmall(uint32_t end, std::span<const uint32_t> run) const {
    const uint64_t phis = CountPhis(end);
    uint64_t branches = cfg_.predecessors[end].size();
    uint64_t old_values = phis * branches;
    for (const uint32_t block : run) {
      branches += cfg_.predecessors[block].size() - 1;
      old_values += CountPhis(block) * cfg_.predecessors[block].size();
    }
    return phis == 0 || (branches <= limits::kMembers && phis * branches <= kMaxPhiGrowth * (old_values + branches));
  }

  // `run` has the later joins first.
  void Thread(uint32_t end, std::span<const uint32_t> run) {
    for (const uint32_t block : run) {
      for (const uint32_t source : cfg_.predecessors[block]) {
        if (joins_[source].end == end || edges_.contains(PairKey(cfg_.blocks[source], cfg_.blocks[block]))) continue;
        Redirect(cfg_.blocks[source], end);
      }
    }
    for (Inst* phi = cfg_.blocks[end]->first(); Is(phi, spv::OpPhi); phi = phi->next()) {
      incoming_.clear();
      Distribute(phi, end, end);
      for (const uint32_t block : run) Distribute(joins_[block].value, block, end);
      module_.Rewrite(phi, spv::OpPhi, incoming_);
    }
    for (const uint32_t block : run) {
      cfg_.blocks[block]->Erase();
      cfg_.blocks[block]->set_number(kNoNode);
    }
  }

  // Two ways from one block may carry different values, so each gets a block of its own.
  void Redirect(Block* source, uint32_t end) {
    Inst* branch = source->terminator();
    for (Operand& operand : branch->operands()) {
      if (!operand.is_id() || operand.id()->op() != spv::OpLabel) continue;
      const Block* target = AsBlock(operand.id());
      if (target->number() == kNoNode || joins_[target->number()].end != end) continue;
      Block*& edge = edges_[PairKey(source, target)];
      if (branch->op() == spv::OpBranch) {
        edge = source;
        operand = cfg_.blocks[end];
        continue;
      }
      if (!edge) {
        edge = builder_.Before(branch).NewBlock();
        edge->set_number(kNoNode);
        builder_.AtEnd(edge).Emit(spv::OpBranch, nullptr, {cfg_.blocks[end]});
      }
      operand = edge;
    }
  }

  // Hands what `value` is at the top of a block back to its predecessors. An empty join dominates no other block, so
  // nothing else uses its phis.
  void Distribute(Inst* value, uint32_t number, uint32_t end) {
    const Block* block = cfg_.blocks[number];
    const auto hand_back = [&](Inst* part, Block* source) {
      if (source->number() == kNoNode) return;
      if (joins_[source->number()].end == end) {
        joins_[source->number()].value = part;
      } else {
        incoming_.insert(incoming_.end(), {part, number == end ? source : edges_.at(PairKey(source, block))});
      }
    };
    if (value->op() == spv::OpPhi && value->block() == block) {
      for (const PhiOp::Incoming from : PhiOp(value).incoming()) hand_back(from.value, from.block);
    } else {
      for (const uint32_t source : cfg_.predecessors[number]) hand_back(value, cfg_.blocks[source]);
    }
  }

  Module& module_;
  Builder builder_;
  const Cfg& cfg_;
  std::vector<Join> joins_;
  std::unordered_map<uint64_t, Block*> edges_;  // By the ends of an old branch: the block that has the new one.
  std::vector<Operand> incoming_;
};

}  // namespace

bool ThreadJoins(Module& module, const Cfg& cfg, const OldMerges& old_merges) {
  return Threader(module, cfg).Run(old_merges);
}

}  // namespace spvlegal
