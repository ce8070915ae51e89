#include "passes/control_flow/aborts/escort.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "core/analysis/call_graph.h"
#include "core/analysis/cfg.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "passes/control_flow/ssa_repair.h"

namespace spvlegal {
namespace {

// A word of workgroup memory holds the number of the turn above these bits of the choice.
constexpr uint64_t kChoiceBits = 15;

void EmitBarrier(Builder& b) {
  Inst* scope = b.module().U32(spv::ScopeWorkgroup);
  const uint32_t semantics = uint32_t{spv::MemorySemanticsAcquireReleaseMask} | spv::MemorySemanticsWorkgroupMemoryMask;
  b.Emit(spv::OpControlBarrier, nullptr, {scope, scope, b.module().U32(semantics)});
}

}  // namespace

// The way through one function. Its keys are the blocks that an aborted invocation visits: stops, which hold a barrier
// or a call that leads to one; forks, on which a key depends; and the headers of the loops around them.
class Escort::Route {
 public:
  Route(Escort& escort, Function& function)
      : escort_(escort), module_(escort.module_), b_(escort.b_), function_(function) {}

  void Run(std::span<Inst* const> exits) {
    IsolateStops();
    FindDoomed(exits);
    if (OpenEndlessLoops()) FindDoomed(exits);
    FindKeys();
    if (escort_.is_entered_.Get(&function_)) DivertAtEnd(function_.entry(), WayFrom(0));
    const DominatorTree dominators(cfg_->successors, cfg_->predecessors);
    for (Inst* exit : exits) {
      uint32_t node = exit->block()->number();
      if (node == kNoNode) continue;
      while (node != kNoNode && nodes_[node].is_doomed) node = dominators.parent(node);
      if (Block* way = node == kNoNode ? nullptr : WayAfter(node)) Jump(exit, way);
    }
    while (!work_.empty()) {
      const uint32_t key = work_.back();
      work_.pop_back();
      Equip(key);
    }
    if (!changed_) return;
    for (const Block* block : function_.blocks()) {
      if (block->merge() && !Is(block->merge(), spv::OpLoopMerge)) block->merge()->Erase();
    }
    DominanceRepair(module_).Run(function_);
  }

 private:
  struct Node {
    bool is_doomed = false;  // All its ways abort before they come to a stop.
    bool is_key = false;
    bool is_fork = false;
    Block* arrival = nullptr;    // Of a key that an aborted invocation comes to.
    Block* departure = nullptr;  // Of a fork: where it goes on from.
  };

  bool HoldsStop(const Block* block) const { return escort_.IsStop(block->first()); }

  // Gives each stop a block of its own, and leaves the first block with the variables alone.
  void IsolateStops() {
    std::vector<Inst*> cuts = {function_.entry()->first_code()};
    function_.ForEachInst([&](Inst* inst) {
      if (escort_.IsStop(inst)) cuts.insert(cuts.end(), {inst, inst->next()});
    });
    for (Inst* cut : std::views::reverse(cuts)) {
      Block* rest = b_.Before(cut).Split();
      b_.Emit(spv::OpBranch, nullptr, {rest});
    }
  }

  void FindDoomed(std::span<Inst* const> exits) {
    cfg_.emplace(function_);
    nodes_.assign(cfg_->blocks.size(), {});
    InstMap<bool> is_exit;
    for (const Inst* exit : exits) is_exit[exit] = true;
    std::vector<uint32_t> work;
    for (uint32_t node = 0; node < nodes_.size(); ++node) {
      const Inst* last = cfg_->blocks[node]->terminator();
      const bool returns = cfg_->successors[node].empty() && !is_exit.Get(last) && last->op() != spv::OpUnreachable;
      nodes_[node].is_doomed = !returns && !HoldsStop(cfg_->blocks[node]);
      if (!nodes_[node].is_doomed) work.push_back(node);
    }
    while (!work.empty()) {
      const uint32_t node = work.back();
      work.pop_back();
      for (const uint32_t source : cfg_->predecessors[node]) {
        if (std::exchange(nodes_[source].is_doomed, false)) work.push_back(source);
      }
    }
  }

  // A loop that only an abort ends has no post-dominators. It gets a return that nobody takes, after a stop, where all
  // are together. Returns whether there was such a loop.
  bool OpenEndlessLoops() {
    std::vector<bool> ends(nodes_.size());
    const auto mark = [&](uint32_t last) {
      for (std::vector<uint32_t> work = {last}; !work.empty();) {
        const uint32_t node = work.back();
        work.pop_back();
        if (!ends[node]) work.insert(work.end(), cfg_->predecessors[node].begin(), cfg_->predecessors[node].end());
        ends[node] = true;
      }
    };
    const auto is_doomed = [&](uint32_t node) { return nodes_[node].is_doomed; };
    for (uint32_t node = 0; node < nodes_.size(); ++node) {
      if (!is_doomed(node) && std::ranges::all_of(cfg_->successors[node], is_doomed)) mark(node);
    }
    bool has_any = false;
    for (auto node = static_cast<uint32_t>(nodes_.size()); node-- > 0;) {
      if (ends[node] || !HoldsStop(cfg_->blocks[node])) continue;
      mark(node);
      has_any = true;
      Inst* branch = cfg_->blocks[node]->terminator();
      b_.Emit(spv::OpBranch, nullptr, {b_.Before(branch).Split()});
      module_.Rewrite(branch, spv::OpBranchConditional,
                      {module_.Bool(false), OrReturn(nullptr), BranchOp(branch).target()});
    }
    return has_any;
  }

  void FindKeys() {
    const auto count = static_cast<uint32_t>(nodes_.size());
    std::vector<Edge> edges;
    for (uint32_t node = 0; node < count; ++node) {
      for (const uint32_t next : cfg_->successors[node]) {
        if (!nodes_[next].is_doomed) edges.emplace_back(node, next);
      }
    }
    ways_ = Graph(count, edges);
    joins_ = ImmediatePostDominators(ways_);
    // From each block to the branches that it depends on.
    edges.clear();
    for (uint32_t node = 0; node < count; ++node) {
      for (const uint32_t first : ways_[node].size() > 1 ? ways_[node] : std::span<const uint32_t>()) {
        for (uint32_t each = first; each != joins_[node] && each != kNoNode; each = joins_[each])
          edges.emplace_back(each, node);
      }
    }
    const Graph dependences(count, edges);
    std::vector<uint32_t> work;
    for (uint32_t node = 0; node < count; ++node) {
      nodes_[node].is_key = HoldsStop(cfg_->blocks[node]);
      if (nodes_[node].is_key) work.push_back(node);
    }
    while (!work.empty()) {
      const uint32_t key = work.back();
      work.pop_back();
      for (const uint32_t fork : dependences[key]) {
        if (std::exchange(nodes_[fork].is_fork, true)) continue;
        nodes_[fork].is_key = true;
        work.push_back(fork);
      }
    }
    // A jump past the header of a loop would give it a second entry. The header depends on the loop's own exit.
    for (uint32_t node = 0; node < count; ++node) {
      const auto is_later = [&](uint32_t other) { return other >= node; };
      const auto is_own_exit = [&](uint32_t branch) { return branch >= node && nodes_[branch].is_fork; };
      nodes_[node].is_key |= std::ranges::any_of(cfg_->predecessors[node], is_later) &&
                             std::ranges::any_of(dependences[node], is_own_exit);
    }
  }

  // Where an aborted invocation goes in place of running `node`. Null if it has nothing left to do here.
  Block* WayFrom(uint32_t node) {
    while (node != kNoNode && !nodes_[node].is_key) node = joins_[node];
    return node == kNoNode ? nullptr : ArrivalAt(node);
  }

  // The same from the end of `node`.
  Block* WayAfter(uint32_t node) {
    if (!nodes_[node].is_fork) return WayFrom(joins_[node]);
    ArrivalAt(node);
    return nodes_[node].departure;
  }

  Block* ArrivalAt(uint32_t key) {
    Node& node = nodes_[key];
    if (node.arrival) return node.arrival;
    node.arrival = cfg_->blocks[key];
    // Those who skip a fork's code still meet the others at its branch.
    if (node.is_fork) node.departure = module_.NewBlock();
    if (node.is_fork && !IsLoopHeader(key)) node.arrival = module_.NewBlock();
    work_.push_back(key);
    changed_ = true;
    return node.arrival;
  }

  bool IsLoopHeader(uint32_t node) const {
    return std::ranges::any_of(cfg_->predecessors[node], [&](uint32_t source) { return source >= node; });
  }

  Block* OrReturn(Block* way) {
    if (way) return way;
    Block* exit = module_.NewBlock();
    function_.Insert(exit);
    b_.AtEnd(exit);
    if (IsVoid(function_.type())) {
      b_.Emit(spv::OpReturn, nullptr);
    } else {
      b_.Emit(spv::OpReturnValue, nullptr, {module_.Undef(function_.type())});
    }
    return exit;
  }

  void AddEdge(const Block* source, const Block* target) {
    for (Inst* phi = target->first(); Is(phi, spv::OpPhi); phi = phi->next()) {
      module_.AppendOperands(phi, {module_.Undef(phi->type()), source});
    }
  }

  void Jump(Inst* exit, Block* way) {
    module_.Rewrite(exit, spv::OpBranch, {way});
    AddEdge(exit->block(), way);
  }

  // Sends an aborted invocation from the builder's cursor to `way`. Returns the block with what follows the cursor.
  Block* Divert(Block* way) {
    Block* rest = b_.Split();
    Block* source = b_.block();
    way = OrReturn(way);
    Block* edge = module_.NewBlock();
    function_.Insert(edge, rest);
    b_.AtEnd(edge).Emit(spv::OpBranch, nullptr, {way});
    AddEdge(edge, way);
    b_.AtEnd(source).Emit(spv::OpBranchConditional, nullptr, {b_.Load(escort_.flag_()), edge, rest});
    changed_ = true;
    return rest;
  }

  void DivertAtEnd(Block* block, Block* way) {
    b_.BeforeExit(block);
    Divert(way);
  }

  void Equip(uint32_t key) {
    Block* block = cfg_->blocks[key];
    if (HoldsStop(block)) {
      if (block->first()->op() == spv::OpFunctionCall) escort_.is_entered_[Callee(block->first())] = true;
      return DivertAtEnd(block, WayFrom(joins_[key]));
    }
    Inst* branch = block->terminator();
    Block* meeting = nodes_[key].arrival;
    if (IsLoopHeader(key)) {
      meeting = nodes_[key].is_fork ? module_.NewBlock() : WayFrom(joins_[key]);
      b_.Before(block->first_code());
      Divert(meeting);
    }
    if (nodes_[key].is_fork) EquipFork(key, branch, meeting);
  }

  // The position of the way that an invocation is about to take among those that go on, from 1. Else 0.
  Inst* ChoiceAt(uint32_t fork, const Inst* branch) {
    const auto number = [&](const Block* target) {
      const std::span<const uint32_t> ways = ways_[fork];
      const auto found = std::ranges::find(ways, target->number());
      return module_.U32(found == ways.end() ? 0 : static_cast<uint32_t>(found - ways.begin()) + 1);
    };
    if (branch->op() == spv::OpBranchConditional) {
      const ConditionalOp conditional(branch);
      return b_.Select(conditional.condition(), number(conditional.if_true()), number(conditional.if_false()));
    }
    Inst* selector = SwitchOp(branch).selector();
    Inst* choice = number(SwitchOp(branch).default_target());
    for (const SwitchOp::Case each : SwitchOp(branch).cases()) {
      Inst* is_case = b_.Compare(spv::OpIEqual, selector, module_.Int(selector->type(), each.value));
      choice = b_.Select(is_case, number(each.target), choice);
    }
    return choice;
  }

  void EquipFork(uint32_t fork, Inst* branch, Block* meeting) {
    if (Inst* merge = branch->block()->merge(); Is(merge, spv::OpSelectionMerge)) merge->Erase();
    b_.Before(branch);
    Inst* choice = ChoiceAt(fork, branch);
    Block* rest = b_.Split();
    b_.Emit(spv::OpBranch, nullptr, {meeting});
    function_.Insert(meeting, rest);
    Inst* aborted = b_.AtEnd(meeting).Load(escort_.flag_());
    Inst* shared = escort_.ShareChoice(b_.Select(aborted, module_.U32(0), choice));
    Block* departure = nodes_[fork].departure;
    b_.Emit(spv::OpBranchConditional, nullptr, {aborted, departure, rest});

    // If nobody is left to choose, nobody waits at a later barrier either.
    std::vector<Operand> operands = {shared, OrReturn(nullptr)};
    for (const uint32_t next : ways_[fork]) {
      Block* way = OrReturn(WayFrom(next));
      Block* edge = module_.NewBlock();
      function_.Insert(edge);
      b_.AtEnd(edge).Emit(spv::OpBranch, nullptr, {way});
      AddEdge(edge, way);
      operands.insert(operands.end(), {Lit(operands.size() / 2), edge});
    }
    function_.Insert(departure, rest);
    b_.AtEnd(departure).Emit(spv::OpSwitch, nullptr, operands);
    escort_.shares_choices_[&function_] = true;
  }

  Escort& escort_;
  Module& module_;
  Builder& b_;
  Function& function_;
  std::optional<Cfg> cfg_;
  Graph ways_;                   // The edges that do not lead to doomed blocks.
  std::vector<uint32_t> joins_;  // The immediate post-dominators along those.
  std::vector<Node> nodes_;
  std::vector<uint32_t> work_;
  bool changed_ = false;
};

Escort::Escort(PassContext& context, std::function<Inst*()> flag)
    : context_(context), module_(context.module()), b_(module_), flag_(std::move(flag)) {
  if (!module_.Mentions(spv::OpControlBarrier)) return;
  for (const Function* function : context.call_graph().callees_first()) {
    function->ForEachInst([&](const Inst* inst) {
      if (IsStop(inst)) has_barriers_[function] = true;
    });
  }
}

bool Escort::IsStop(const Inst* inst) const {
  if (inst->op() == spv::OpFunctionCall) return has_barriers_.Get(Callee(inst));
  return inst->op() == spv::OpControlBarrier &&
         ConstantBits(ControlBarrierOp(inst).execution_scope()) != spv::ScopeSubgroup;
}

void Escort::Run(std::span<Inst* const> exits) {
  std::unordered_map<const Function*, std::vector<Inst*>> own_exits;
  for (Inst* exit : exits) own_exits[exit->function()].push_back(exit);
  for (Function* function : std::views::reverse(context_.call_graph().callees_first())) {
    if (HasBarriers(function) && (is_entered_.Get(function) || own_exits.contains(function))) {
      Route(*this, *function).Run(own_exits[function]);
    }
  }
  if (choices_) ClearChoicesAtStart();
}

// Turns use two words by turns, so that nobody overwrites one that another has yet to read.
Inst* Escort::ShareChoice(Inst* choice) {
  if (!choices_) {
    choices_ = module_.NewVariable(spv::StorageClassWorkgroup, module_.ArrayType(module_.U32Type(), module_.U32(2)));
    turn_ = module_.NewVariable(spv::StorageClassPrivate, module_.U32Type(), module_.U32(0));
    module_.SetName(choices_, "choices");
  }
  Inst* scope = module_.U32(spv::ScopeWorkgroup);
  Inst* relaxed = module_.U32(spv::MemorySemanticsMaskNone);
  Inst* turn = b_.Binary(spv::OpIAdd, b_.Load(turn_), 1);
  b_.Store(turn_, turn);
  Inst* word = b_.AccessChain(choices_, {b_.Binary(spv::OpBitwiseAnd, turn, 1)});
  Inst* stamp = b_.Binary(spv::OpShiftLeftLogical, turn, kChoiceBits);
  b_.If(b_.Compare(spv::OpINotEqual, choice, module_.U32(0)), [&] {
    b_.Emit(spv::OpAtomicStore, nullptr, {word, scope, relaxed, b_.Binary(spv::OpBitwiseOr, stamp, choice)});
  });
  EmitBarrier(b_);
  // An older stamp leaves a number that is no choice.
  return b_.Binary(spv::OpBitwiseXor, b_.Emit(spv::OpAtomicLoad, module_.U32Type(), {word, scope, relaxed}), stamp);
}

void Escort::ClearChoicesAtStart() {
  const auto shares = [&](const Function* function) { return shares_choices_.Get(function); };
  for (const EntryPoint& entry : module_.entry_points) {
    if (std::ranges::none_of(context_.call_graph().CallTree(entry.function), shares)) continue;
    if (!HasWorkgroups(entry.model)) {
      context_.Error(Code::kUnsupported, entry.function,
                     DescribeEntryPoint(entry) + " may abort before a barrier that is in a branch or a loop");
    }
    b_.AtStart(entry.function->entry());
    for (const uint32_t word : {0U, 1U}) {
      b_.Emit(spv::OpAtomicStore, nullptr,
              {b_.AccessChain(choices_, {module_.U32(word)}), module_.U32(spv::ScopeWorkgroup),
               module_.U32(spv::MemorySemanticsMaskNone), module_.U32(0)});
    }
    EmitBarrier(b_);
  }
}

}  // namespace spvlegal
