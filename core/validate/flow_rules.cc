#include "core/validate/flow_rules.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace spvlegal {
namespace {

constexpr uint32_t kMaxNesting = 1023;

bool IsLoop(const Outline::Block& block) { return block.continue_target != kNoNode; }
bool IsSelection(const Outline::Block& block) { return block.merge != kNoNode && !IsLoop(block); }
bool IsReached(const DominatorTree& tree, uint32_t block) { return tree.Dominates(0, block); }

// The branches, and an edge from each header to its merge block and its continue target.
Graph StructuralEdges(const Outline& outline) {
  std::vector<Edge> edges;
  for (uint32_t number = 0; number < outline.blocks.size(); ++number) {
    const Outline::Block& block = outline.blocks[number];
    if (block.merge != kNoNode) edges.emplace_back(number, block.merge);
    if (IsLoop(block)) edges.emplace_back(number, block.continue_target);
    for (const uint32_t target : outline.branches[number]) edges.emplace_back(number, target);
  }
  return {outline.branches.size(), edges};
}

// A walk of the structural dominator tree gives each block its innermost construct. A branch is then judged by the
// constructs at its two ends alone. This shares nothing with the structurizer's own check, which it has to test.
class StructureCheck {
 public:
  explicit StructureCheck(const Outline& outline)
      : outline_(outline),
        edges_(StructuralEdges(outline)),
        tree_(edges_, edges_.Reversed()),
        places_(outline.blocks.size()) {}

  bool Run() {
    uint32_t position = 0;
    for (const uint32_t block : edges_.ReversePostOrder(0)) places_[block].position = position++;
    const auto holds_for_all = [&](bool (StructureCheck::*check)(uint32_t)) {
      return std::ranges::all_of(tree_.preorder(), [&](uint32_t block) { return (this->*check)(block); });
    };
    return IsDeadCodePlain() && holds_for_all(&StructureCheck::Place) && holds_for_all(&StructureCheck::CheckExit) &&
           holds_for_all(&StructureCheck::CheckHeader);
  }

 private:
  enum class Kind : uint8_t { kFunction, kIf, kSwitch, kCase, kLoop, kContinue };
  enum class Role : uint8_t { kPlain, kMerge, kContinueTarget, kCase };

  struct Construct {
    Kind kind = Kind::kFunction;
    bool in_continue = false;      // Of any loop.
    bool in_own_continue = false;  // Of the innermost loop.
    // By their headers.
    uint32_t header = kNoNode;
    uint32_t loop = kNoNode;
    uint32_t breakable = kNoNode;
    uint32_t falls_into = kNoNode;  // Of a case.
  };
  // A block with a role has it for its parent in the tree.
  struct BlockPlace {
    Role role = Role::kPlain;
    uint32_t position = 0;        // In reverse post-order.
    uint32_t home = 0;            // The innermost construct that holds it, other than its own.
    uint32_t inner = 0;           // The one that its branches start in.
    uint32_t latch = kNoNode;     // Of a loop header.
    bool is_fallen_into = false;  // Of a case.
  };

  // Dead blocks are exempt from most rules, but not their cycles, nor what their merge instructions name.
  bool IsDeadCodePlain() const {
    for (uint32_t block = 0; block < places_.size(); ++block) {
      if (IsReached(tree_, block)) continue;
      const auto may_close_cycle = [&](uint32_t target) { return target <= block && !IsReached(tree_, target); };
      if (outline_.blocks[block].merge != kNoNode || std::ranges::any_of(edges_[block], may_close_cycle)) return false;
    }
    return true;
  }

  uint32_t Open(Kind kind, uint32_t header, uint32_t parent) {
    const Construct outer = constructs_[parent];
    constructs_.push_back({.kind = kind,
                           .in_continue = outer.in_continue || kind == Kind::kContinue,
                           .in_own_continue = kind == Kind::kContinue || (outer.in_own_continue && kind != Kind::kLoop),
                           .header = header,
                           .loop = kind == Kind::kLoop ? header : outer.loop,
                           .breakable = kind == Kind::kLoop || kind == Kind::kSwitch ? header : outer.breakable});
    return static_cast<uint32_t>(constructs_.size() - 1);
  }

  bool Claim(uint32_t block, Role role, uint32_t header, uint32_t home) {
    places_[block].home = home;
    return tree_.parent(block) == header && std::exchange(places_[block].role, role) == Role::kPlain;
  }

  bool Place(uint32_t number) {
    const Outline::Block& block = outline_.blocks[number];
    BlockPlace& place = places_[number];
    if (place.role == Role::kPlain && number != 0) place.home = places_[tree_.parent(number)].inner;
    place.inner = place.home;
    if (block.merge == kNoNode) return block.exit != spv::OpSwitch;
    if (block.exit != spv::OpBranchConditional && block.exit != (IsLoop(block) ? spv::OpBranch : spv::OpSwitch)) {
      return false;
    }
    if (!Claim(block.merge, Role::kMerge, number, place.home)) return false;
    if (IsLoop(block)) {
      place.inner = Open(Kind::kLoop, number, place.home);
      const uint32_t continuing = Open(Kind::kContinue, number, place.inner);
      if (block.continue_target != number)
        return Claim(block.continue_target, Role::kContinueTarget, number, continuing);
      // The merge edge bypasses any other block, which could then not post-dominate the continue target.
      place.inner = continuing;
      return std::ranges::count(outline_.branches[number], number) != 0;
    }
    place.inner = Open(block.exit == spv::OpSwitch ? Kind::kSwitch : Kind::kIf, number, place.home);
    return block.exit != spv::OpSwitch || std::ranges::all_of(outline_.branches[number], [&](uint32_t target) {
             const bool is_claimed = places_[target].role != Role::kPlain && tree_.parent(target) == number;
             return is_claimed || Claim(target, Role::kCase, number, Open(Kind::kCase, number, place.inner));
           });
  }

  bool CheckExit(uint32_t number) {
    const Outline::Block& block = outline_.blocks[number];
    const std::span<const uint32_t> targets = outline_.branches[number];
    const Construct& here = constructs_[places_[number].inner];
    // The back edge has to post-dominate the continue target.
    if (targets.empty()) return !here.in_continue;
    if (block.exit == spv::OpSwitch) return true;
    if (here.kind == Kind::kContinue && std::ranges::count(targets, here.loop) != 0) {
      const auto is_way_on = [&](uint32_t to) { return to == here.loop || to == outline_.blocks[here.loop].merge; };
      return std::exchange(places_[here.loop].latch, number) == kNoNode && std::ranges::all_of(targets, is_way_on);
    }
    if (!std::ranges::all_of(targets, [&](uint32_t target) { return CheckBranch(number, target); })) return false;
    return IsSelection(block) || targets.front() == targets.back() ||
           std::ranges::any_of(targets, [&](uint32_t target) { return IsNamedBefore(target, number); });
  }

  // Whether a header or a conditional branch above `source` has `target` as an operand.
  bool IsNamedBefore(uint32_t target, uint32_t source) const {
    const uint32_t parent = tree_.parent(target);
    return places_[target].role != Role::kPlain ||
           (parent != source && outline_.blocks[parent].exit == spv::OpBranchConditional &&
            std::ranges::count(outline_.branches[parent], target) != 0);
  }

  bool CheckBranch(uint32_t source, uint32_t target) {
    BlockPlace& place = places_[target];
    if (place.position <= places_[source].position) return false;
    Construct& here = constructs_[places_[source].inner];
    const uint32_t header = tree_.parent(target);
    switch (place.role) {
      case Role::kPlain: return place.home == places_[source].inner;
      case Role::kMerge:
        return header == here.loop ? !here.in_own_continue : header == here.header || header == here.breakable;
      case Role::kContinueTarget: return header == here.loop && !here.in_own_continue;
      case Role::kCase: break;
    }
    if (here.kind != Kind::kCase || here.header != header) return false;
    if (here.falls_into != kNoNode) return here.falls_into == target;
    here.falls_into = target;
    return !std::exchange(place.is_fallen_into, true);
  }

  bool CheckHeader(uint32_t number) {
    if (IsLoop(outline_.blocks[number])) return number != 0 && places_[number].latch != kNoNode;
    if (outline_.blocks[number].exit != spv::OpSwitch) return true;
    // A case stands directly before the one that it falls into. A default without a literal has no place.
    const auto falls_into = [&](uint32_t target) {
      return places_[target].role == Role::kCase ? constructs_[places_[target].home].falls_into : kNoNode;
    };
    const uint32_t default_target = outline_.branches[number].front();
    const std::span<const uint32_t> cases = outline_.branches[number].subspan(1);
    const bool skips_default = std::ranges::count(cases, default_target) == 0;
    for (size_t i = 0; i < cases.size(); ++i) {
      const uint32_t next = i + 1 < cases.size() ? cases[i + 1] : kNoNode;
      uint32_t expected = falls_into(cases[i]);
      if (expected == default_target && skips_default) expected = falls_into(default_target);
      if (expected != kNoNode && next != cases[i] && next != expected) return false;
    }
    return true;
  }

  const Outline& outline_;
  Graph edges_;
  DominatorTree tree_;
  std::vector<BlockPlace> places_;
  std::vector<Construct> constructs_ = {{}};
};

// Counts as spirv-val does, along the dominators of the real branches. Needs a structured function.
bool NestsWithinLimit(const Outline& outline, const DominatorTree& tree) {
  std::vector<uint32_t> depths(outline.blocks.size(), kNoNode);
  depths[0] = 0;
  for (const uint32_t number : tree.preorder()) {
    const Outline::Block& block = outline.blocks[number];
    const uint32_t parent = tree.parent(number);
    const bool is_own_continue = block.continue_target == number;
    if (is_own_continue || depths[number] == kNoNode) {
      depths[number] = depths[parent] + (is_own_continue || outline.blocks[parent].merge != kNoNode ? 1 : 0);
    }
    if (depths[number] > kMaxNesting) return false;
    if (block.merge != kNoNode) depths[block.merge] = depths[number];
    if (IsLoop(block) && !is_own_continue) depths[block.continue_target] = depths[number] + 1;
  }
  return true;
}

}  // namespace

bool ObeysFlowRules(const Outline& outline) {
  const DominatorTree tree(outline.branches, outline.branches.Reversed());
  const auto follows_dominator = [&](uint32_t block) { return block == 0 || tree.parent(block) < block; };
  const auto is_dominated = [&](const Outline::Use& use) {
    return !IsReached(tree, use.user) || !IsReached(tree, use.place) ||
           (use.definition != kNoNode && tree.Dominates(use.definition, use.place));
  };
  return std::ranges::all_of(tree.preorder(), follows_dominator) && std::ranges::all_of(outline.uses, is_dominated) &&
         StructureCheck(outline).Run() && NestsWithinLimit(outline, tree);
}

bool LacksMerges(const Outline& outline) {
  const Graph edges = StructuralEdges(outline);
  const Graph sources = edges.Reversed();
  const DominatorTree tree(edges, sources);
  // By block: the topmost one that has it as an operand of anything but OpBranch, if that dominates the others.
  std::vector<uint32_t> first_namers(outline.blocks.size(), kNoNode);
  std::vector<bool> is_contested(outline.blocks.size());
  for (const uint32_t block : tree.preorder()) {
    if (outline.blocks[block].exit == spv::OpBranch && outline.blocks[block].merge == kNoNode) continue;
    for (const uint32_t target : edges[block]) {
      if (first_namers[target] == kNoNode) first_namers[target] = block;
      if (!tree.Dominates(first_namers[target], block)) is_contested[target] = true;
    }
  }
  return std::ranges::any_of(tree.preorder(), [&](uint32_t number) {
    const Outline::Block& block = outline.blocks[number];
    const std::span<const uint32_t> targets = outline.branches[number];
    const auto closes_bare_loop = [&](uint32_t to) {
      return tree.Dominates(to, number) && !IsLoop(outline.blocks[to]);
    };
    if (std::ranges::any_of(targets, closes_bare_loop)) return true;
    if (block.merge != kNoNode || block.exit == spv::OpBranch || targets.empty()) return false;
    const auto is_new = [&](uint32_t to) { return first_namers[to] == number && !is_contested[to]; };
    return block.exit == spv::OpSwitch || (targets.front() != targets.back() && std::ranges::all_of(targets, is_new));
  });
}

}  // namespace spvlegal
