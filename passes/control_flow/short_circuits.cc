#include "passes/control_flow/short_circuits.h"

#include <algorithm>
#include <vector>

#include "core/analysis/cfg.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/control_flow/loops.h"

namespace spvlegal {
namespace {

// A longer run of tests does better with one scope to break out of.
constexpr size_t kMaxTests = 8;
// Renaming a predecessor reads all of a block's phis.
constexpr size_t kMaxSourcesWithPhis = 64;

class Fuser {
 public:
  Fuser(Module& module, const Cfg& cfg)
      : module_(module),
        builder_(module),
        cfg_(cfg),
        loops_(cfg_, DominatorTree(cfg_.successors, cfg_.predecessors), nullptr) {
    tests_.reserve(cfg.blocks.size());
    for (uint32_t block = 0; block < cfg.blocks.size(); ++block) {
      tests_.push_back({cfg.blocks[block], cfg.blocks[block]});
      source_counts_.push_back(cfg.predecessors[block].size());
    }
  }

  bool Run() {
    for (const Block* first : cfg_.blocks) {
      // Fusing the tests before one block may turn those before another into a run.
      for (const Block* shared = first; shared && source_counts_[shared->number()] > 1;) {
        const std::vector<uint32_t> run = RunBefore(shared);
        for (size_t i = 1; i < run.size(); ++i) Fuse(tests_[run[i - 1]], tests_[run[i]], shared);
        if (!run.empty()) source_counts_[shared->number()] = 1;
        shared = run.empty() ? nullptr : OtherTarget(tests_[run.back()], shared);
      }
    }
    return std::ranges::any_of(tests_, &Test::is_fused_away);
  }

 private:
  // A block, or tests that were fused into its own.
  struct Test {
    Block* entry;
    Block* exit;
    bool is_fused_away = false;
  };

  static Block* OtherTarget(const Test& test, const Block* target) {
    const Inst* branch = test.exit->terminator();
    if (branch->op() != spv::OpBranchConditional) return nullptr;
    const ConditionalOp conditional(branch);
    if (conditional.if_true() == conditional.if_false()) return nullptr;
    return conditional.if_true() == target ? conditional.if_false() : conditional.if_true();
  }

  // The tests that alone branch to `shared`, if each leads to the next. Empty where plain nesting, a break, a continue
  // or a return does the job.
  std::vector<uint32_t> RunBefore(const Block* shared) const {
    const uint32_t number = shared->number();
    const auto leaves_function = [&](uint32_t block) { return cfg_.successors[block].empty(); };
    if (cfg_.predecessors[number].size() > kMaxTests || leaves_function(number)) return {};
    std::vector<uint32_t> run;
    const Block* next = nullptr;
    for (const uint32_t source : cfg_.predecessors[number]) {
      const Test& test = tests_[source];
      if (test.is_fused_away) continue;
      if (next && (next != test.entry || source_counts_[next->number()] != 1)) return {};
      next = OtherTarget(test, shared);
      if (!next || !IsPlainBranch(source, number) || !IsPlainBranch(source, next->number())) return {};
      run.push_back(source);
    }
    const size_t sources = source_counts_[next->number()];
    const bool is_worth_it = sources == 1 ? !leaves_function(next->number())
                                          : sources <= kMaxSourcesWithPhis || next->first()->op() != spv::OpPhi;
    return is_worth_it ? run : std::vector<uint32_t>();
  }

  bool IsPlainBranch(uint32_t from, uint32_t to) const {
    return from < to && loops_.OutermostLeft(from, to) == kNoNode;
  }

  void Fuse(Test& first, Test& second, const Block* shared) {
    Inst* first_branch = first.exit->terminator();
    Inst* branch = second.exit->terminator();
    Block* join = builder_.Before(branch).NewBlock();
    RetargetPhis(OtherTarget(second, shared), second.exit, join);
    builder_.Emit(spv::OpBranch, nullptr, {join});
    const bool shares_if_true = ConditionalOp(first_branch).if_true() == shared;
    first_branch->set_operand(shares_if_true ? ConditionalOp::kIfTrue : ConditionalOp::kIfFalse, join);

    builder_.AtEnd(join);
    const auto choose = [&](Inst* if_first, Inst* if_second) {
      if (if_first == if_second) return if_first;
      return builder_.Emit(spv::OpPhi, if_first->type(), {if_first, first.exit, if_second, second.exit});
    };
    for (Inst* phi = shared->first(); Is(phi, spv::OpPhi); phi = phi->next()) {
      std::vector<Operand> others;
      Inst* if_first = module_.Undef(phi->type());
      Inst* if_second = if_first;
      for (const PhiOp::Incoming incoming : PhiOp(phi).incoming()) {
        if (incoming.block == first.exit) {
          if_first = incoming.value;
        } else if (incoming.block == second.exit) {
          if_second = incoming.value;
        } else {
          others.insert(others.end(), {incoming.value, incoming.block});
        }
      }
      others.insert(others.end(), {choose(if_first, if_second), join});
      module_.Rewrite(phi, spv::OpPhi, others);
    }
    const ConditionalOp last(branch);
    branch->set_operand(ConditionalOp::kCondition, choose(module_.Bool(last.if_true() == shared), last.condition()));
    join->Insert(branch);
    first.is_fused_away = true;
    second = {first.entry, join};
  }

  Module& module_;
  Builder builder_;
  const Cfg& cfg_;
  Loops loops_;
  std::vector<Test> tests_;  // By the number of the block that had the last branch.
  std::vector<size_t> source_counts_;
};

}  // namespace

bool FuseShortCircuits(Module& module, const Cfg& cfg) { return Fuser(module, cfg).Run(); }

}  // namespace spvlegal
