#include "passes/control_flow/plan.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace spvlegal {
namespace {

using Kind = Statement::Kind;

// Deeper code is laid out flat, behind guards. Drivers have limits far below SPIR-V's 1023.
constexpr uint32_t kMaxDepth = 48;
// So are the followers of a node that has more than this many, as each would cost a level.
constexpr size_t kMaxNestedFollowers = 6;
// An else-if chain nests this far; the rest of it stands side by side and breaks out.
constexpr uint32_t kMaxElseChain = 8;

class Planner {
 public:
  explicit Planner(const Placement& placement) : placement_(placement), states_(placement.size()) {}

  Sequence Run() {
    Sequence out;
    PlanSubtree(0, {}, out);
    return out;
  }

 private:
  struct Context {
    Node next = kNoNode;  // Where the end of the sequence leads.
    uint32_t depth = 0;
    uint32_t else_chain = 0;
    bool is_flat = false;  // The node's children stand elsewhere.

    Context Nested(Node new_next, size_t levels = 1) const {
      return {.next = new_next, .depth = depth + static_cast<uint32_t>(levels)};
    }
  };
  struct State {
    uint32_t open_breakables = 0;  // Enclosing statements that a jump can leave for this node.
    bool needs_scope = false;
    bool is_placed = false;  // A follower that became a continue block or a case.
    Node falls_into = kNoNode;
    Node case_of = kNoNode;  // The switch, for a follower that became a case.
  };

  const Block* BlockOf(Node node) const { return placement_.cfg().blocks[placement_.BlockOf(node)]; }

  std::vector<Node> TargetsOf(Node node) const {
    const uint32_t block = placement_.BlockOf(node);
    std::vector<Node> targets;
    for (const uint32_t to : placement_.cfg().successors[block]) targets.push_back(placement_.Target(block, to));
    return targets;
  }

  std::vector<Node> FollowersOf(Node node) const {
    std::vector<Node> followers;
    for (const Node child : placement_.Children(node)) {
      const bool is_body = child != placement_.BlockOf(child);
      if (!is_body && !placement_.IsArm(child) && !states_[child].is_placed) followers.push_back(child);
    }
    return followers;
  }

  void PlanSubtree(Node node, Context context, Sequence& out) {
    while (node != kNoNode) {
      if (context.depth > kMaxDepth && !placement_.Children(node).empty()) return PlanFlat(node, context, out);
      if (!placement_.IsLoop(node) && BlockOf(node)->terminator()->op() == spv::OpSwitch) FindCases(node, context);
      std::vector<Node> followers = FollowersOf(node);
      if (followers.empty()) {
        node = PlanNode(node, context, out);
        continue;
      }
      if (followers.size() > kMaxNestedFollowers) {
        const Node last = followers.back();
        followers.pop_back();
        followers.insert(followers.begin(), node);
        PlanGuards(followers, context.Nested(last), out);
        node = last;
      } else {
        PlanBefore(followers, node, context, out);
        node = followers.back();
      }
      // Tests that have joins of their own must not hide a long chain.
      if (context.depth < kMaxDepth / 3) context.else_chain = 0;
    }
  }

  // The node and all its followers but the last, each in a scope if something jumps to the next one.
  void PlanBefore(std::span<const Node> followers, Node node, const Context& context, Sequence& out) {
    const size_t start = out.size();
    for (size_t i = 0; i < followers.size(); ++i) {
      const Context inner = context.Nested(followers[i], followers.size() - i);
      PlanSubtree(i == 0 ? PlanNode(node, inner, out) : followers[i - 1], inner, out);
      CloseScope(followers[i], start, out);
    }
  }

  void CloseScope(Node next, size_t start, Sequence& out) {
    if (!states_[next].needs_scope) return;
    const auto first = out.begin() + static_cast<ptrdiff_t>(start);
    Statement scope{.kind = Kind::kScope, .next = next};
    scope.arms.emplace_back().body.assign(std::make_move_iterator(first), std::make_move_iterator(out.end()));
    out.erase(first, out.end());
    out.push_back(std::move(scope));
  }

  // A whole subtree side by side. Loops keep their bodies.
  void PlanFlat(Node root, Context context, Sequence& out) {
    std::vector<Node> nodes = {root};
    for (size_t i = 0; i < nodes.size(); ++i) {
      for (const Node child : placement_.Children(nodes[i])) {
        if (child == placement_.BlockOf(child) && !states_[child].is_placed) nodes.push_back(child);
      }
    }
    std::sort(nodes.begin() + 1, nodes.end());
    context.is_flat = true;
    PlanGuards(nodes, context, out);
  }

  // The first node's followers are among the others, or it is `context.next`.
  void PlanGuards(std::span<const Node> nodes, const Context& context, Sequence& out) {
    Statement guards{.kind = Kind::kGuards, .next = context.next};
    Context inner = context.Nested(kNoNode);
    inner.is_flat = context.is_flat;
    Open(context.next);
    for (const Node node : nodes.subspan(1)) Open(node);
    for (const Node node : nodes) {
      Arm& arm = guards.arms.emplace_back(Arm{.target = node, .body = {}});
      PlanSubtree(inner.is_flat || node == nodes[0] ? PlanNode(node, inner, arm.body) : node, inner, arm.body);
    }
    Close(context.next);
    out.push_back(std::move(guards));
  }

  void Open(Node next) {
    if (next != kNoNode) ++states_[next].open_breakables;
  }
  void Close(Node next) {
    if (next != kNoNode) --states_[next].open_breakables;
  }

  // Plans a node without its followers. Returns the arm that goes on in the same sequence, if any.
  Node PlanNode(Node node, const Context& context, Sequence& out) {
    if (placement_.IsLoop(node)) {
      PlanLoop(node, context, out);
      return kNoNode;
    }
    out.push_back({.kind = Kind::kCode, .node = node});
    const std::vector<Node> targets = TargetsOf(node);
    if (targets.empty()) return kNoNode;
    return Follow(targets.size() == 1 ? targets[0] : PlanBranch(node, targets, context, out), context, out);
  }

  // Returns `target` if its code is to stand here. Else jumps there.
  Node Follow(Node target, const Context& context, Sequence& out) {
    if (target == context.next) return kNoNode;
    if (StandsInline(target, context)) return target;
    State& state = states_[target];
    state.needs_scope |= state.open_breakables == 0 && !placement_.IsBareExit(target);
    out.push_back({.kind = Kind::kJump, .node = target});
    return kNoNode;
  }

  bool StandsInline(Node target, const Context& context) const { return placement_.IsArm(target) && !context.is_flat; }

  void PlanLoop(Node loop, const Context& context, Sequence& out) {
    const Node latch = placement_.ContinueBlock(loop, context.next);
    if (latch != kNoNode) states_[latch].is_placed = true;
    Arm body{.target = latch == kNoNode ? placement_.Iteration(loop) : latch, .body = {}};
    Open(context.next);
    Open(body.target);
    PlanSubtree(placement_.Iteration(loop), context.Nested(body.target), body.body);
    Close(context.next);
    out.push_back({.kind = Kind::kLoop, .node = loop, .next = context.next});
    out.back().arms.push_back(std::move(body));
  }

  // Returns the merge block. That is the largest arm where possible, so that a run of guards does not nest.
  Node ChooseMerge(std::span<const Node> targets, const Context& context) const {
    const auto rank = [&](Node target) {
      return StandsInline(target, context) ? placement_.Weight(target) + 1 : (target == context.next ? 1 : 0);
    };
    const Node largest = std::ranges::max(targets, {}, rank);
    const bool others_join = std::ranges::any_of(targets, [&](Node target) {
      if (target == largest) return false;
      return target == context.next ||
             (StandsInline(target, context) && placement_.CountBranches(target, context.next) != 0);
    });
    return others_join && context.else_chain < kMaxElseChain ? context.next : largest;
  }

  Node PlanBranch(Node node, std::span<const Node> targets, const Context& context, Sequence& out) {
    const bool is_switch = BlockOf(node)->terminator()->op() == spv::OpSwitch;
    const auto is_own_case = [&](Node target) { return states_[target].case_of == node; };
    const bool has_fall_through = std::ranges::any_of(targets, is_own_case);
    const Node merge = has_fall_through ? context.next : ChooseMerge(targets, context);
    Statement branch{.kind = is_switch ? Kind::kSwitch : Kind::kIf, .node = node, .next = merge};
    if (is_switch) Open(merge);
    for (const Node first : targets) {
      if (is_own_case(first)) continue;
      for (Node target = first; target != kNoNode;) {
        const bool is_here = target != merge && (is_own_case(target) || StandsInline(target, context));
        const Node following = is_here ? states_[target].falls_into : kNoNode;
        Context inner = context.Nested(following == kNoNode ? merge : following);
        inner.is_flat = context.is_flat;
        if (merge == context.next) inner.else_chain = context.else_chain + 1;
        Arm& arm = branch.arms.emplace_back(Arm{.target = target, .body = {}, .falls_through = following != kNoNode});
        PlanSubtree(is_here ? target : Follow(target, inner, arm.body), inner, arm.body);
        if (following != kNoNode) CloseScope(following, 0, arm.body);
        target = following;
      }
    }
    if (is_switch) Close(merge);
    out.push_back(std::move(branch));
    return merge;
  }

  // Makes cases of the followers that one other case falls into. Invocations do not reconverge at those.
  void FindCases(Node node, const Context& context) {
    const std::vector<Node> followers = FollowersOf(node);
    for (const Node follower : followers) {
      const Node source = placement_.OnlyOtherSource(node, follower);
      if (source == kNoNode || placement_.IsConvergent(follower) || states_[source].falls_into != kNoNode) continue;
      if (!placement_.IsArm(source) && states_[source].case_of != node) continue;
      const bool is_bypassed =
          placement_.CountBranches(node, context.next) > placement_.CountBranches(follower, context.next);
      if (follower == followers.back() && !is_bypassed) continue;
      states_[source].falls_into = follower;
      states_[follower].case_of = node;
      states_[follower].is_placed = true;
    }
  }

  const Placement& placement_;
  std::vector<State> states_;
};

}  // namespace

Sequence PlanStatements(const Placement& placement) { return Planner(placement).Run(); }

}  // namespace spvlegal
