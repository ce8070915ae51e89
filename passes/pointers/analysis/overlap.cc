#include "passes/pointers/analysis/overlap.h"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "core/analysis/uses.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/pointers/analysis/entry_roots.h"

namespace spvlegal {
namespace {

bool RelatesAddresses(const Inst* inst) {
  const spv::Op op = inst->op();
  if (op == spv::OpPtrDiff) return !inst->Has(kWithinOneVariable);
  return op == spv::OpPtrEqual || op == spv::OpPtrNotEqual || op == spv::OpISub ||
         (op >= spv::OpIEqual && op <= spv::OpSLessThanEqual);
}

class OverlapCheck {
 public:
  OverlapCheck(PassContext& context, PointsTo& points_to, EntryPoint& entry)
      : context_(context), points_to_(points_to) {
    for (KernelArgument& argument : entry.kernel_arguments) {
      if (argument.kind == KernelArgument::Kind::kBuffer && argument.variable != 0 && !argument.is_restrict)
        arguments_[argument.variable] = &argument;
    }
  }

  void Run(const Instance* entry) {
    if (arguments_.size() < 2) return;
    for (const Instance* instance : InstanceTree(entry)) {
      instance->copy->ForEachInst([&](const Inst* inst) {
        if (RelatesAddresses(inst))
          Check(inst, points_to_.FactOf(*instance, BinaryOp(inst).left()),
                points_to_.FactOf(*instance, BinaryOp(inst).right()));
      });
    }
  }

 private:
  std::vector<KernelArgument*> ArgumentsOf(RootSet set) {
    std::vector<KernelArgument*> arguments;
    for (const RootId root : points_to_.roots.Members(set)) {
      const auto found = arguments_.find(points_to_.roots[root].variable->index());
      if (found != arguments_.end()) arguments.push_back(found->second);
    }
    return arguments;
  }

  static std::string Describe(const KernelArgument& argument) {
    return argument.name.empty() ? std::to_string(argument.ordinal) : "`" + argument.name + "`";
  }

  static void Note(KernelArgument& argument, const KernelArgument& other) {
    if (&argument != &other && std::ranges::count(argument.compared_with, other.ordinal) == 0)
      argument.compared_with.push_back(other.ordinal);
  }

  // LLVM makes `c || b == a` of `(c ? a : b) == a`, and guards a vectorized loop with `is_short || to - from < 16`.
  // The source does not certainly relate the two in either.
  bool IsOneOfSeveralReasons(const Inst* inst) {
    if (!uses_) uses_.emplace(context_.module());
    const auto only_user = [&](const Inst* value) {
      return (*uses_)[value].size() == 1 ? (*uses_)[value][0] : nullptr;
    };
    if (inst->op() == spv::OpISub) {
      inst = only_user(inst);
      if (!Is(inst, spv::OpULessThan) || !IsConstant(BinaryOp(inst).right())) return false;
    } else if (inst->op() != spv::OpPtrEqual && inst->op() != spv::OpPtrNotEqual && inst->op() != spv::OpIEqual &&
               inst->op() != spv::OpINotEqual) {
      return false;
    }
    const Inst* user = only_user(inst);
    if (inst->op() == spv::OpPtrNotEqual || inst->op() == spv::OpINotEqual) return Is(user, spv::OpLogicalAnd);
    return Is(user, spv::OpLogicalOr) || (Is(user, spv::OpSelect) && SelectOp(user).if_false() == inst &&
                                          ConstantBits(SelectOp(user).if_true()) == 1U);
  }

  void Check(const Inst* inst, const Fact& first, const Fact& second) {
    if (first.roots == 0 || second.roots == 0 || first.is_derived || second.is_derived) return;
    if (noted_.contains({first.roots, second.roots})) return;
    const std::vector<KernelArgument*> left = ArgumentsOf(first.roots);
    const std::vector<KernelArgument*> right = ArgumentsOf(second.roots);
    const size_t roots = points_to_.roots.Members(points_to_.roots.Union(first.roots, second.roots)).size();
    if (!left.empty() && !right.empty() && left.size() + right.size() == roots &&
        std::ranges::find_first_of(left, right) == left.end() && !IsOneOfSeveralReasons(inst)) {
      return context_.Error(Code::kMayOverlap, inst,
                            "this relates the addresses of the arguments " + Describe(*left[0]) + " and " +
                                Describe(*right[0]) + ", and a shader cannot learn whether they overlap");
    }
    if (roots != left.size() + right.size()) noted_.emplace(first.roots, second.roots);
    for (KernelArgument* one : left) {
      for (KernelArgument* other : right) {
        Note(*one, *other);
        Note(*other, *one);
      }
    }
  }

  PassContext& context_;
  PointsTo& points_to_;
  std::optional<Uses> uses_;
  std::unordered_map<uint32_t, KernelArgument*> arguments_;  // Those that may overlap, by their variable.
  std::set<std::pair<RootSet, RootSet>> noted_;
};

}  // namespace

void CheckOverlap(PassContext& context, PointsTo& points_to) {
  std::vector<EntryPoint>& entries = context.module().entry_points;
  for (size_t i = 0; i < entries.size(); ++i)
    OverlapCheck(context, points_to, entries[i]).Run(points_to.entry_instances[i]);
}

}  // namespace spvlegal
