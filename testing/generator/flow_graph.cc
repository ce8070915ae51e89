#include "testing/generator/flow_graph.h"

#include <algorithm>
#include <utility>

namespace spvlegal::test {
namespace {

using Exit = FlowNode::Exit;

// Makes nodes from the last to the first, so that each knows where it leads.
class GraphMaker {
 public:
  GraphMaker(Random& random, bool may_return, bool may_abort)
      : random_(random), may_return_(may_return), may_abort_(may_abort) {}

  uint32_t Add(FlowNode node) {
    graph_.push_back(std::move(node));
    return static_cast<uint32_t>(graph_.size() - 1);
  }
  FlowNode& operator[](uint32_t node) { return graph_[node]; }

  // Returns the entry of a region that leads to `end`.
  uint32_t Region(uint32_t end, bool keep_merges) {
    const auto first = static_cast<uint32_t>(graph_.size());
    if (random_.Percent(35)) return Arbitrary(end);
    budget_ = 2 + random_.Below(random_.Percent(10) ? 40 : 12);
    const uint32_t entry = Statements(end, {});
    const uint32_t damage = keep_merges ? random_.Below(6) : 0;
    const auto any = [&] { return first + random_.Below(graph_.size() - first); };
    if (damage <= 1) {
      for (uint32_t i = first; i < graph_.size(); ++i) graph_[i].merge = graph_[i].continue_target = kNone;
      SkipEmptyNodes(first);
    }
    if (damage == 2) graph_[any()].merge = kNone;
    for (uint32_t count = damage == 3 ? 3 : 0; count > 0; --count) {
      FlowNode& node = graph_[any()];
      if (node.merge != kNone)
        (node.continue_target != kNone && random_.Percent(50) ? node.continue_target : node.merge) = any();
    }
    for (uint32_t gotos = damage != 5 && random_.Percent(50) ? 1 + random_.Below(2) : 0; gotos > 0; --gotos) {
      FlowNode& node = graph_[any()];
      if (!node.targets.empty()) node.targets[random_.Below(node.targets.size())] = any();
    }
    return entry;
  }

  FlowGraph Finish(uint32_t entry) {
    // A copy of the first node puts the entry block's own branch to the test.
    const bool is_copied = graph_[entry].merge == kNone && random_.Percent(70);
    graph_[0] = is_copied ? graph_[entry] : FlowNode{.exit = Exit::kBranch, .targets = {entry}};
    return std::move(graph_);
  }

 private:
  struct Scope {
    uint32_t break_loop = kNone;
    uint32_t continue_loop = kNone;
    uint32_t break_switch = kNone;
  };

  uint32_t Branch(uint32_t target) { return Add({.exit = Exit::kBranch, .targets = {target}}); }
  bool MayLeave() const { return may_return_ || may_abort_; }
  uint32_t Leave() {
    return Add({.exit = may_abort_ && (!may_return_ || random_.Percent(50)) ? Exit::kAbort : Exit::kReturn});
  }

  uint32_t Arbitrary(uint32_t end) {
    const auto first = static_cast<uint32_t>(graph_.size());
    const uint32_t count = 2 + random_.Below(random_.Percent(10) ? 70 : 12);
    const uint32_t reach = 2 + random_.Below(8);
    const uint32_t backward = random_.Pick(std::vector<uint32_t>{0, 10, 30});
    for (uint32_t i = 0; i < count; ++i) {
      const auto target = [&] {
        if (random_.Percent(backward)) return first + std::min(count - 1, i + random_.Below(reach));
        const uint32_t step = 1 + random_.Below(reach);
        return step > i ? end : first + i - step;
      };
      const uint32_t kind = random_.Below(20);
      FlowNode node{.exit = kind < 4 ? Exit::kBranch : (kind < 17 ? Exit::kConditional : Exit::kSwitch)};
      node.targets.resize(kind < 4 ? 1 : (kind < 17 ? 2 : 1 + random_.Below(6)));
      std::ranges::generate(node.targets, target);
      if (MayLeave() && i + 2 < count && random_.Percent(8)) {
        Leave();
      } else {
        Add(node);
      }
    }
    return first + count - 1;
  }

  // As an optimizer would.
  void SkipEmptyNodes(uint32_t first) {
    const uint32_t chance = random_.Pick(std::vector<uint32_t>{0, 60, 100});
    for (uint32_t i = first; i < graph_.size(); ++i) {
      for (uint32_t& target : graph_[i].targets) {
        for (int steps = 0; steps < 4; ++steps) {
          if (target >= first && graph_[target].exit == Exit::kBranch && random_.Percent(chance)) {
            target = graph_[target].targets[0];
          }
        }
      }
    }
  }

  uint32_t Statements(uint32_t end, const Scope& scope) {
    uint32_t entry = Branch(end);
    for (uint32_t count = random_.Below(3) + (scope.break_loop == kNone ? 1 : 0); count > 0 && budget_ > 0; --count) {
      --budget_;
      const uint32_t kind = random_.Below(10);
      entry = Branch(kind < 6 ? If(entry, scope) : (kind < 9 ? Loop(entry) : Switch(entry, scope)));
    }
    return entry;
  }

  // Statements that may end in a jump.
  uint32_t Arm(uint32_t end, const Scope& scope) {
    const uint32_t jump =
        random_.Pick(std::vector{scope.break_loop, scope.continue_loop, scope.break_switch, kNone, kNone});
    if (jump != kNone) return Statements(jump, scope);
    return Statements(MayLeave() && random_.Percent(10) ? Leave() : end, scope);
  }

  uint32_t If(uint32_t merge, const Scope& scope) {
    std::vector<uint32_t> targets = {Arm(merge, scope), random_.Percent(50) ? merge : Arm(merge, scope)};
    // `a && b` and `a || b`, as the graph of an optimizer has them.
    while (random_.Percent(12)) {
      const uint32_t second = Add({.exit = Exit::kConditional, .targets = targets});
      targets[random_.Below(2)] = second;
    }
    return Add({.exit = Exit::kConditional, .targets = targets, .merge = merge});
  }

  uint32_t Loop(uint32_t merge) {
    const uint32_t header = Add({.exit = Exit::kConditional, .merge = merge});
    const bool tests_first = random_.Percent(50);
    const uint32_t latch = tests_first ? Branch(header) : Add({.exit = Exit::kConditional, .targets = {header, merge}});
    const uint32_t body = Statements(latch, {.break_loop = merge, .continue_loop = latch});
    graph_[header].continue_target = latch;
    graph_[header].exit = tests_first ? Exit::kConditional : Exit::kBranch;
    graph_[header].targets = tests_first ? std::vector{body, merge} : std::vector{body};
    return header;
  }

  uint32_t Switch(uint32_t merge, Scope scope) {
    scope.break_switch = merge;
    std::vector<uint32_t> targets;
    for (uint32_t count = 1 + random_.Below(4); count > 0; --count) {
      const uint32_t start = Arm(!targets.empty() && random_.Percent(35) ? targets[0] : merge, scope);
      targets.insert(targets.begin(), random_.Percent(20) ? 2 : 1, start);
    }
    const uint32_t default_target = random_.Percent(50) ? merge : random_.Pick(targets);
    if (random_.Percent(50)) std::erase(targets, default_target);
    targets.insert(targets.begin(), default_target);
    return Add({.exit = Exit::kSwitch, .targets = targets, .merge = merge});
  }

  Random& random_;
  bool may_return_;
  bool may_abort_;
  uint32_t budget_ = 0;
  FlowGraph graph_ = {{}};
};

}  // namespace

FlowGraph RandomGraph(Random& random, bool may_abort) {
  GraphMaker maker(random, true, may_abort);
  return maker.Finish(maker.Region(maker.Add({}), true));
}

FlowGraph RandomGraphWithMeetings(Random& random, bool may_abort) {
  GraphMaker maker(random, false, may_abort);
  uint32_t entry = maker.Add({});
  for (uint32_t count = 1 + random.Below(3); count > 0; --count) {
    const uint32_t meeting = maker.Add({.exit = Exit::kBranch, .targets = {entry}, .is_meeting = true});
    const uint32_t after = std::exchange(entry, maker.Region(meeting, false));
    if (random.Percent(50)) maker[meeting] = {.exit = Exit::kRounds, .targets = {entry, after}, .is_meeting = true};
    maker[meeting].exchanges = !may_abort;
  }
  return maker.Finish(entry);
}

bool ContinuesOutOfTwoSwitches(const FlowGraph& graph) {
  struct Place {
    uint32_t node;
    uint32_t continue_target;  // Of the innermost loop.
    uint32_t switches;         // Those within that loop.
  };
  std::vector<bool> is_placed(graph.size());
  std::vector<Place> work;
  const auto place = [&](const Place& next) {
    if (is_placed[next.node]) return;
    is_placed[next.node] = true;
    work.push_back(next);
  };
  for (place({0, kNone, 0}); !work.empty();) {
    auto [index, continue_target, switches] = work.back();
    work.pop_back();
    const FlowNode& node = graph[index];
    if (node.merge != kNone) {
      place({node.merge, continue_target, switches});
      switches += node.exit == Exit::kSwitch ? 1 : 0;
      if (node.continue_target != kNone) {
        continue_target = node.continue_target;
        switches = 0;
        place({continue_target, continue_target, 0});
      }
    }
    for (const uint32_t target : node.targets) {
      if (target == continue_target && switches >= 2) return true;
      place({target, continue_target, switches});
    }
  }
  return false;
}

}  // namespace spvlegal::test
