#include "passes/pointers/analysis/entry_roots.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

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

namespace {

// While all call trees together have no more facts, each entry point can have its own copies.
constexpr size_t kFewFacts = 8192;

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

// Entry points can share copies of functions if they name the same roots, as far as these reach shared code or memory.
// `groups` starts with each alone.
std::vector<uint32_t> GroupEntries(PointsTo& points_to, std::vector<uint32_t> groups) {
  std::vector<std::vector<RootId>> named;
  std::unordered_map<const Function*, const Instance*> only_entries;  // Null for a function that several reach.
  size_t facts = 0;
  for (const Instance* entry : points_to.entry_instances) {
    const std::vector<const Instance*> tree = InstanceTree(entry);
    named.push_back(NamedRoots(points_to, tree));
    for (const Instance* instance : tree) {
      facts += instance->facts.size();
      const Instance*& only = only_entries.try_emplace(instance->function, entry).first->second;
      if (only != entry) only = nullptr;
    }
  }
  if (facts <= kFewFacts) return groups;

  std::vector<bool> is_shared(points_to.roots.size());
  std::unordered_set<RootSet> seen;
  for (const Instance& instance : points_to.instances) {
    if (only_entries[instance.function]) continue;
    for (const Fact& fact : instance.facts) {
      if (!seen.insert(fact.roots).second) continue;
      for (const RootId root : points_to.roots.Members(fact.roots)) is_shared[root] = true;
    }
  }
  std::map<std::vector<RootId>, uint32_t> firsts;
  for (size_t i = 0; i < groups.size(); ++i) {
    std::erase_if(named[i], [&](RootId root) { return !is_shared[root] && !points_to.roots[root].escapes; });
    groups[i] = firsts.try_emplace(std::move(named[i]), groups[i]).first->second;
  }
  return groups;
}

}  // namespace

void SeparateEntries(PointsTo& points_to, const std::function<void(std::span<const uint32_t>)>& analyze) {
  if (!MixesEntries(points_to)) return;
  const auto start_over = [&](std::span<const uint32_t> groups) {
    points_to.instances.clear();
    points_to.entry_instances.clear();
    analyze(groups);
  };
  // Two entry points may be one function, which has one instance.
  std::vector<uint32_t> alone;
  alone.reserve(points_to.entry_instances.size());
  for (const Instance* entry : points_to.entry_instances) alone.push_back(entry->function->index() + 1);
  const std::vector<uint32_t> groups = GroupEntries(points_to, alone);
  start_over(groups);
  if (groups != alone && MixesEntries(points_to)) start_over(alone);
}

}  // namespace spvlegal
