#include "passes/control_flow/merge_check.h"

#include <algorithm>
#include <utility>

#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

constexpr uint32_t kMaxNesting = 1023;

}  // namespace

bool MergeChecker::IsStructured(const Function& function) {
  uint32_t count = 0;
  for (Block* block : function.blocks()) block->set_number(count++);
  claims_.assign(count, {});
  constructs_.assign(1, {});
  steps_.clear();
  Take(function.entry(), Role::kPlain, 0);
  if (Is(function.entry()->merge(), spv::OpLoopMerge)) return false;
  while (!steps_.empty()) {
    const Step step = steps_.back();
    steps_.pop_back();
    Progress& progress = claims_[step.block->number()].progress;
    if (step.is_leaving) {
      progress = Progress::kDone;
      if (step.block->terminator()->op() == spv::OpSwitch && !CheckCaseOrder(step.block)) return false;
    } else if (progress == Progress::kOpen) {
      return false;  // A cycle that is no loop's back edge.
    } else if (progress == Progress::kNew) {
      progress = Progress::kOpen;
      steps_.push_back({step.block, true});
      if (!Visit(step.block)) return false;
    }
  }
  return std::ranges::all_of(constructs_, [](const Construct& construct) {
    return construct.depth <= kMaxNesting && (construct.kind != Kind::kLoop || construct.is_entered_again);
  });
}

uint32_t MergeChecker::Open(Kind kind, uint32_t parent) {
  const auto index = static_cast<uint32_t>(constructs_.size());
  const Construct outer = constructs_[parent];
  constructs_.push_back({.kind = kind,
                         .in_continue = outer.in_continue || kind == Kind::kContinue,
                         .in_own_continue = kind == Kind::kContinue || (outer.in_own_continue && kind != Kind::kLoop),
                         .depth = outer.depth + (kind == Kind::kCase || kind == Kind::kContinue ? 0 : 1),
                         .loop = kind == Kind::kLoop ? index : outer.loop,
                         .breakable = kind == Kind::kLoop || kind == Kind::kSwitch ? index : outer.breakable,
                         .switches = kind == Kind::kLoop ? 0 : outer.switches + (kind == Kind::kSwitch ? 1 : 0)});
  return index;
}

bool MergeChecker::Take(const Inst* block, Role role, uint32_t construct, uint32_t merges) {
  const auto* taken = static_cast<const Block*>(block);
  Claim& claim = claims_[taken->number()];
  if (claim.role != Role::kUnclaimed) return false;
  claim = {.role = role, .construct = construct, .merges = merges};
  steps_.push_back({taken, false});
  return true;
}

bool MergeChecker::Visit(const Block* block) {
  const uint32_t outer = claims_[block->number()].construct;
  const Inst* merge = block->merge();
  const spv::Op exit = block->terminator()->op();
  if (!merge) return CheckBranches(block, outer, false);

  const bool is_loop = merge->op() == spv::OpLoopMerge;
  if (exit != spv::OpBranchConditional && exit != (is_loop ? spv::OpBranch : spv::OpSwitch)) return false;
  const Kind selection = exit == spv::OpSwitch ? Kind::kSwitch : Kind::kIf;
  const uint32_t construct = Open(is_loop ? Kind::kLoop : selection, outer);
  if (!Take(merge->arg(MergeOp::kMergeBlock), Role::kMerge, outer, construct)) return false;
  if (is_loop) return VisitLoop(block, construct);
  return exit == spv::OpSwitch ? VisitSwitch(block, construct) : CheckBranches(block, construct, true);
}

bool MergeChecker::VisitLoop(const Block* header, uint32_t loop) {
  constructs_[loop].header = header;
  const Inst* continue_target = header->merge()->arg(MergeOp::kContinueTarget);
  const uint32_t continuing = Open(Kind::kContinue, loop);
  if (continue_target == header) return CheckBackEdge(header, loop);
  return Take(continue_target, Role::kEntry, continuing) && CheckBranches(header, loop, false);
}

bool MergeChecker::VisitSwitch(const Block* header, uint32_t construct) {
  bool valid = true;
  header->ForEachSuccessor([&](const Block* target) {
    const Claim claim = claims_[target->number()];
    if (claim.role == Role::kUnclaimed) {
      Take(target, Role::kEntry, Open(Kind::kCase, construct));
    } else {
      // Only this switch's own cases are newer than it.
      valid &= claim.merges == construct || claim.construct > construct;
    }
  });
  return valid;
}

bool MergeChecker::CheckBranches(const Block* block, uint32_t construct, bool has_selection_merge) {
  const Inst* exit = block->terminator();
  const Construct& here = constructs_[construct];
  if (exit->op() != spv::OpBranch && exit->op() != spv::OpBranchConditional) {
    return exit->op() != spv::OpSwitch && !here.in_continue;
  }
  const bool is_conditional = exit->op() == spv::OpBranchConditional;
  const Block* first = is_conditional ? ConditionalOp(exit).if_true() : BranchOp(exit).target();
  const Block* second = is_conditional ? ConditionalOp(exit).if_false() : first;
  if (here.kind == Kind::kContinue) {
    const Block* header = constructs_[here.loop].header;
    if (first == header || second == header) return CheckBackEdge(block, here.loop);
  }
  if (!CheckEdge(first, construct)) return false;
  if (first == second) return !is_conditional;
  return CheckEdge(second, construct) && (has_selection_merge || claims_[first->number()].role != Role::kPlain ||
                                          claims_[second->number()].role != Role::kPlain);
}

bool MergeChecker::CheckBackEdge(const Block* block, uint32_t loop) {
  const Block* header = constructs_[loop].header;
  uint32_t back_edges = 0;
  bool valid = !std::exchange(constructs_[loop].is_entered_again, true);
  block->ForEachSuccessor([&](const Block* target) {
    back_edges += target == header ? 1 : 0;
    valid &= target == header || target == header->merge()->arg(MergeOp::kMergeBlock);
  });
  return valid && back_edges == 1;
}

bool MergeChecker::CheckEdge(const Block* target, uint32_t construct) {
  const Claim claim = claims_[target->number()];
  if (claim.role == Role::kUnclaimed) return Take(target, Role::kPlain, construct);
  if (claim.role == Role::kPlain) return false;
  steps_.push_back({target, false});

  Construct& here = constructs_[construct];
  if (claim.role == Role::kMerge) {
    if (claim.merges != here.loop) return claim.merges == construct || claim.merges == here.breakable;
    return !here.in_own_continue;  // Only the back-edge block leaves a continue construct.
  }
  Construct& entered = constructs_[claim.construct];
  if (entered.kind == Kind::kContinue) return entered.loop == here.loop && !here.in_own_continue && here.switches < 2;
  if (here.kind != Kind::kCase || here.breakable != entered.breakable) return false;
  if (here.falls_into) return here.falls_into == target;
  here.falls_into = target;
  return !std::exchange(entered.is_entered_again, true);
}

// A case that falls into another stands directly before it. The default counts only if it also has a literal.
bool MergeChecker::CheckCaseOrder(const Block* header) const {
  const auto falls_into = [&](const Block* target) {
    const Claim& claim = claims_[target->number()];
    return claim.role == Role::kEntry ? constructs_[claim.construct].falls_into : nullptr;
  };
  const Block* default_target = SwitchOp(header->terminator()).default_target();
  uint32_t default_count = 0;
  header->ForEachSuccessor([&](const Block* target) { default_count += target == default_target ? 1 : 0; });

  bool valid = true;
  bool is_default = true;
  const Block* previous = nullptr;
  const Block* expected = nullptr;
  header->ForEachSuccessor([&](const Block* target) {
    if (std::exchange(is_default, false) || std::exchange(previous, target) == target) return;
    valid &= !expected || expected == target;
    expected = falls_into(target);
    if (expected == default_target && default_count == 1) expected = falls_into(default_target);
  });
  return valid && !expected;
}

}  // namespace spvlegal
