#include "passes/pointers/analysis/entry_roots.h"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace spvlegal {

std::vector<const Instance*> InstanceTree(const Instance* entry) {
  std::vector<const Instance*> tree = {entry};
  std::unordered_set<const Instance*> seen = {entry};
  for (size_t done = 0; done < tree.size(); ++done) {
    for (const Instance* callee : tree[done]->callees) {
      if (callee && seen.insert(callee).second) tree.push_back(callee);
    }
  }
  return tree;
}

std::vector<RootId> NamedRoots(PointsTo& points_to, std::span<const Instance* const> instances) {
  std::set<RootId> named;
  std::unordered_set<const Function*> seen;
  for (const Instance* instance : instances) {
    if (!seen.insert(instance->function).second) continue;
    instance->function->ForEachInst([&](const Inst* inst) {
      for (const Operand& operand : inst->operands()) {
        if (operand.is_id() && points_to.indirect_variables.Get(operand.id()))
          named.insert(points_to.roots.Of(operand.id()));
      }
    });
  }
  return {named.begin(), named.end()};
}

bool MixesEntries(PointsTo& points_to) {
  if (points_to.entry_instances.size() < 2) return false;
  return std::ranges::any_of(points_to.entry_instances, [&](const Instance* entry) {
    const std::vector<const Instance*> tree = InstanceTree(entry);
    const std::vector<RootId> named = NamedRoots(points_to, tree);
    const auto is_foreign = [&](RootId root) {
      return root != points_to.roots.device() && !points_to.roots[root].owner &&
             !std::ranges::binary_search(named, root);
    };
    std::unordered_set<RootSet> seen = {0};
    return std::ranges::any_of(tree, [&](const Instance* instance) {
      return std::ranges::any_of(instance->facts, [&](const Fact& fact) {
        return seen.insert(fact.roots).second && std::ranges::any_of(points_to.roots.Members(fact.roots), is_foreign);
      });
    });
  });
}

}  // namespace spvlegal
