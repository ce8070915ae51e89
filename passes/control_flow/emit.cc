#include "passes/control_flow/emit.h"

#include <algorithm>
#include <array>
#include <deque>
#include <utility>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/control_flow/phi_routes.h"

namespace spvlegal {
namespace {

using Kind = Statement::Kind;

// A block that is branched to before it is placed.
struct Label {
  Block* block = nullptr;
  Node target = kNoNode;
  std::vector<PhiRoutes::Arrival> arrivals = {};
};

// A loop or switch that is being emitted.
struct Breakable {
  Label merge;
  Label next_iteration = {};  // Only a loop has it.
  bool is_guard = false;      // Every break has to say where it leads.
  Block* before = nullptr;
  std::vector<Node> passing = {};  // The targets of the breaks that have further to go.
};

class Emitter {
 public:
  Emitter(Module& module, Function& function, const Placement& placement, const OldMerges& old_merges,
          InstMap<Inst*>& scratch)
      : module_(module),
        function_(function),
        placement_(placement),
        old_merges_(old_merges),
        builder_(module),
        phis_(module, placement.cfg(), scratch) {}

  void Run(const Sequence& plan) {
    Place(module_.NewBlock());
    for (Block* block : placement_.cfg().blocks) block->Erase();
    EmitSequence(plan, nullptr);
    phis_.Finish();
  }

 private:
  Block* OldBlock(Node node) const { return placement_.cfg().blocks[placement_.BlockOf(node)]; }
  Label NewLabel(Node target) { return {module_.NewBlock(), target}; }

  void Place(Block* block) {
    function_.Insert(block);
    builder_.AtEnd(block);
    is_live_ = true;
  }

  void Terminate(spv::Op op, Operands operands = {}) {
    builder_.Emit(op, nullptr, operands);
    is_live_ = false;
  }

  // For a branch that the current block is about to get.
  Block* Arrive(Label& label) {
    label.arrivals.push_back({builder_.block(), origin_});
    return label.block;
  }

  void Place(Label& label) {
    Place(label.block);
    if (label.arrivals.empty()) return Terminate(spv::OpUnreachable);
    origin_ = label.arrivals.size() == 1 ? label.arrivals[0].origin : label.block;
    if (label.arrivals.size() > 1 && label.target != kNoNode) {
      phis_.Join(placement_.BlockOf(label.target), label.block, std::move(label.arrivals));
    }
  }

  // `end` is null if nothing can run off the end.
  void EmitSequence(const Sequence& sequence, Label* end) {
    for (const Statement& statement : sequence) {
      // Only a bare exit can lose all the jumps to it.
      if (!is_live_) continue;
      switch (statement.kind) {
        case Kind::kCode: EmitCode(statement.node); break;
        case Kind::kJump: EmitJump(statement.node); break;
        case Kind::kIf: EmitIf(statement); break;
        case Kind::kSwitch: EmitSwitch(statement); break;
        case Kind::kLoop: EmitLoop(statement); break;
        case Kind::kScope: EmitScope(statement); break;
        case Kind::kGuards: EmitGuards(statement); break;
      }
    }
    if (!is_live_) return;
    if (end) {
      Terminate(spv::OpBranch, {Arrive(*end)});
    } else {
      Terminate(spv::OpUnreachable);
    }
  }

  void EmitCode(Node node) {
    Block* old = OldBlock(node);
    Block* block = builder_.block();
    if (!block->first()) block->set_attributes(old->attributes());
    builder_.set_location(old->terminator()->location());
    for (Inst* inst : old->insts()) block->Insert(inst);
    phis_.Enter(old->number(), origin_);
    origin_ = old;
    is_live_ = phis_.OldBranch(old->number()) != nullptr;
  }

  // The label that a plain branch from here can reach `target` by, or null.
  Label* DirectLabel(Node target) {
    if (open_.empty()) return nullptr;
    if (!open_.back().is_guard && open_.back().merge.target == target) return &open_.back().merge;
    for (auto each = open_.rbegin(); each != open_.rend(); ++each) {
      if (!each->next_iteration.block) continue;
      if (each->merge.target == target) return &each->merge;
      // Mesa ends a `continue` out of two switches at the end of the inner one, if each also has a `break`.
      return each->next_iteration.target == target && each - open_.rbegin() < 2 ? &each->next_iteration : nullptr;
    }
    return nullptr;
  }

  void EmitJump(Node target) {
    if (Label* label = DirectLabel(target)) return Terminate(spv::OpBranch, {Arrive(*label)});
    if (placement_.IsBareExit(target)) {
      const Inst* exit = OldBlock(target)->terminator();
      Terminate(exit->op(), exit->operands());
      return phis_.ExitEarly(target, builder_.block()->terminator(), origin_);
    }
    phis_.Demote(placement_.BlockOf(target));
    BreakTowards(module_.U32(target), std::span(&target, 1));
  }

  void BreakTowards(Inst* target, std::span<const Node> possible_targets) {
    if (open_.empty()) InternalError("a jump leads out of the function");
    Breakable& innermost = open_.back();
    innermost.passing.insert(innermost.passing.end(), possible_targets.begin(), possible_targets.end());
    builder_.Store(VariableAt(open_.size() - 1), target);
    Terminate(spv::OpBranch, {innermost.merge.block});
  }

  // Holds where the latest break from a statement at that depth leads.
  Inst* VariableAt(size_t depth) {
    if (variables_.size() <= depth) variables_.resize(depth + 1);
    if (!variables_[depth]) {
      variables_[depth] = builder_.Local(module_.U32Type());
      module_.SetName(variables_[depth], "jump");
    }
    return variables_[depth];
  }

  Breakable& Open(Node next) {
    return open_.emplace_back(Breakable{.merge = NewLabel(next), .before = builder_.block()});
  }

  void Close() {
    Breakable closed = std::move(open_.back());
    open_.pop_back();
    if (closed.passing.empty()) return Place(closed.merge);
    const bool reaches_next = !closed.merge.arrivals.empty();
    Place(closed.merge.block);
    if (reaches_next) {
      Builder(module_).BeforeExit(closed.before).Store(VariableAt(open_.size()), module_.U32(closed.merge.target));
    }
    PassOn(std::move(closed.passing), reaches_next ? closed.merge.target : kNoNode);
  }

  // Takes up the jumps that broke out of the statement just closed. The cursor stays live if `next` is a node.
  void PassOn(std::vector<Node> targets, Node next) {
    if (next != kNoNode) phis_.Demote(placement_.BlockOf(next));
    origin_ = nullptr;
    std::ranges::sort(targets);
    targets.erase(std::ranges::unique(targets).begin(), targets.end());
    std::erase(targets, next);
    if (targets.empty()) return;
    Inst* jump = targets.size() > 1 || next != kNoNode ? builder_.Load(VariableAt(open_.size())) : nullptr;
    std::vector<Node> further;
    for (const Node target : targets) {
      Label* label = DirectLabel(target);
      if (!label) {
        further.push_back(target);
      } else if (target == targets.back() && further.empty() && next == kNoNode) {
        Terminate(spv::OpBranch, {Arrive(*label)});
      } else {
        Block* otherwise = module_.NewBlock();
        Inst* is_taken = builder_.Compare(spv::OpIEqual, jump, module_.U32(target));
        Terminate(spv::OpBranchConditional, {is_taken, Arrive(*label), otherwise});
        Place(otherwise);
      }
    }
    if (further.empty()) return;
    Inst* target = further.size() == 1 ? module_.U32(further[0]) : jump;
    if (next == kNoNode) return BreakTowards(target, further);
    builder_.If(builder_.Compare(spv::OpINotEqual, jump, module_.U32(next)), [&] { BreakTowards(target, further); });
    is_live_ = true;
  }

  void EmitSelectionMerge(const Statement& branch, Block* merge) {
    const Inst* old = old_merges_.Get(OldBlock(branch.node));
    const uint32_t control = Is(old, spv::OpSelectionMerge) ? old->operands().back().literal() : 0;
    builder_.Emit(spv::OpSelectionMerge, nullptr, {merge, Lit(control)});
  }

  // The old branch with new labels, and its weights. The arms of an `if` are in the order of its labels.
  void EmitConditional(Node node, Block* if_true, Block* if_false) {
    Terminate(spv::OpBranchConditional, phis_.OldBranch(placement_.BlockOf(node))->operands());
    builder_.block()->terminator()->set_operand(ConditionalOp::kIfTrue, if_true);
    builder_.block()->terminator()->set_operand(ConditionalOp::kIfFalse, if_false);
  }

  // `if (c) break;` and `if (c) continue;` need no merge block.
  bool EmitConditionalJump(const Statement& branch) {
    for (const size_t taken : {0, 1}) {
      const Sequence& body = branch.arms[taken].body;
      Label* label = body.size() == 1 && body[0].kind == Kind::kJump ? DirectLabel(body[0].node) : nullptr;
      if (!label || !branch.arms[1 - taken].body.empty()) continue;
      Block* otherwise = module_.NewBlock();
      Block* exit = Arrive(*label);
      EmitConditional(branch.node, taken == 0 ? exit : otherwise, taken == 0 ? otherwise : exit);
      Place(otherwise);
      return true;
    }
    return false;
  }

  void EmitIf(const Statement& branch) {
    if (EmitConditionalJump(branch)) return;
    Label merge = NewLabel(branch.next);
    Block* origin = origin_;
    const auto start_of = [&](const Arm& arm) { return arm.body.empty() ? Arrive(merge) : module_.NewBlock(); };
    const std::array<Block*, 2> starts = {start_of(branch.arms[0]), start_of(branch.arms[1])};
    EmitSelectionMerge(branch, merge.block);
    EmitConditional(branch.node, starts[0], starts[1]);
    for (const size_t i : {0, 1}) {
      if (starts[i] == merge.block) continue;
      Place(starts[i]);
      origin_ = origin;
      EmitSequence(branch.arms[i].body, &merge);
    }
    Place(merge);
  }

  void EmitSwitch(const Statement& branch) {
    Label& merge = Open(branch.next).merge;
    std::vector<Label> cases;
    std::vector<std::pair<const Block*, Block*>> new_targets;
    for (const Arm& arm : branch.arms) {
      cases.push_back(arm.body.empty() ? Label() : NewLabel(arm.target));
      new_targets.emplace_back(OldBlock(arm.target), Arrive(arm.body.empty() ? merge : cases.back()));
    }
    EmitSelectionMerge(branch, merge.block);
    Terminate(spv::OpSwitch, SwitchOperands(phis_.OldBranch(placement_.BlockOf(branch.node)), new_targets));
    for (size_t i = 0; i < cases.size(); ++i) {
      if (!cases[i].block) continue;
      Place(cases[i]);
      EmitSequence(branch.arms[i].body, branch.arms[i].falls_through ? &cases[i + 1] : &merge);
    }
    Close();
  }

  // The cases in the order of `targets`, as falling through demands. The default needs no literals.
  static std::vector<Operand> SwitchOperands(const Inst* old,
                                             std::span<const std::pair<const Block*, Block*>> targets) {
    const uint32_t words = SwitchOp(old).value_words();
    std::vector<Edge> literals;  // The number of the old target, and the position of its literal.
    for (const SwitchOp::Case each : SwitchOp(old).cases()) {
      literals.emplace_back(each.target->number(), each.position - words);
    }
    std::ranges::sort(literals);
    std::vector<Operand> operands = {SwitchOp(old).selector(), SwitchOp(old).default_target()};
    for (const auto& [old_target, new_target] : targets) {
      if (old_target == SwitchOp(old).default_target()) {
        operands[SwitchOp::kDefault] = new_target;
        continue;
      }
      for (const Edge& literal : std::ranges::equal_range(literals, old_target->number(), {}, &Edge::first)) {
        for (const Operand word : old->operands().subspan(literal.second, words)) operands.push_back(word);
        operands.emplace_back(new_target);
      }
    }
    return operands;
  }

  void EmitLoop(const Statement& statement) {
    const Arm& body = statement.arms[0];
    Breakable& loop = Open(statement.next);
    loop.next_iteration = NewLabel(body.target);
    Label header = NewLabel(statement.node);
    Terminate(spv::OpBranch, {Arrive(header)});

    Place(header.block);
    origin_ = header.block;
    std::vector<Operand> operands = {loop.merge.block, loop.next_iteration.block, Lit(0)};
    if (const Inst* old = old_merges_.Get(OldBlock(statement.node)); Is(old, spv::OpLoopMerge)) {
      operands.pop_back();
      operands.insert(operands.end(), old->operands().begin() + 2, old->operands().end());
    }
    builder_.Emit(spv::OpLoopMerge, nullptr, operands);
    Block* start = module_.NewBlock();
    Terminate(spv::OpBranch, {start});
    Place(start);
    EmitSequence(body.body, &loop.next_iteration);

    Place(loop.next_iteration);
    const bool has_code = body.target != placement_.Iteration(statement.node);
    if (has_code) EmitCode(body.target);
    if (has_code && placement_.cfg().successors[body.target].size() == 2) {
      const bool repeats_if_true = ConditionalOp(phis_.OldBranch(body.target)).if_true() == OldBlock(statement.node);
      Block* again = Arrive(header);
      Block* leave = Arrive(loop.merge);
      EmitConditional(body.target, repeats_if_true ? again : leave, repeats_if_true ? leave : again);
    } else {
      Terminate(spv::OpBranch, {Arrive(header)});
    }
    phis_.Join(statement.node, header.block, std::move(header.arrivals));
    Close();
  }

  // Starts a switch with one case, for the sake of its `break`.
  void EnterOnce(Block* merge) {
    Block* start = module_.NewBlock();
    builder_.Emit(spv::OpSelectionMerge, nullptr, {merge, Lit(0)});
    Terminate(spv::OpSwitch, {module_.U32(0), start});
    Place(start);
  }

  void EmitScope(const Statement& scope) {
    Label& merge = Open(scope.next).merge;
    EnterOnce(merge.block);
    EmitSequence(scope.arms[0].body, &merge);
    Close();
  }

  void EmitGuards(const Statement& statement) {
    Breakable& guard = Open(statement.next);
    guard.is_guard = true;
    Inst* variable = VariableAt(open_.size() - 1);
    std::vector<Node> guarded;
    EnterOnce(guard.merge.block);
    for (const Arm& arm : statement.arms) {
      if (&arm != statement.arms.data()) {
        guarded.push_back(arm.target);
        phis_.Demote(arm.target);
        guard.merge.block = module_.NewBlock();
        Block* start = module_.NewBlock();
        Inst* jump = builder_.Load(variable);
        builder_.Emit(spv::OpSelectionMerge, nullptr, {guard.merge.block, Lit(0)});
        Terminate(spv::OpSwitch, {jump, guard.merge.block, Lit(arm.target), start});
        Place(start);
      }
      EmitSequence(arm.body, nullptr);
      Place(guard.merge.block);
    }
    std::vector<Node> passing = std::move(guard.passing);
    open_.pop_back();
    std::erase_if(passing, [&](Node target) { return std::ranges::binary_search(guarded, target); });
    if (passing.empty()) return Terminate(spv::OpUnreachable);
    const bool reaches_next = std::ranges::count(passing, statement.next) != 0;
    PassOn(std::move(passing), reaches_next ? statement.next : kNoNode);
  }

  Module& module_;
  Function& function_;
  const Placement& placement_;
  const OldMerges& old_merges_;
  Builder builder_;
  PhiRoutes phis_;
  bool is_live_ = false;  // The builder's block lacks its terminator.
  Block* origin_ = nullptr;
  std::deque<Breakable> open_;
  std::vector<Inst*> variables_;
};

}  // namespace

void EmitStatements(Module& module, Function& function, const Placement& placement, const Sequence& plan,
                    const OldMerges& old_merges, InstMap<Inst*>& scratch) {
  Emitter(module, function, placement, old_merges, scratch).Run(plan);
}

}  // namespace spvlegal
