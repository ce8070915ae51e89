#include "passes/interface/auto_bind.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/interface/resource_tree.h"

namespace spvlegal {
namespace {

class SetBindings {
 public:
  void Take(uint64_t first, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) taken_.insert(first + i);
  }

  uint64_t TakeFree(uint32_t count) {
    while (taken_.contains(lowest_free_)) ++lowest_free_;
    uint64_t first = lowest_free_;
    for (auto next = taken_.lower_bound(first); next != taken_.end() && *next < first + count; ++next)
      first = *next + 1;
    Take(first, count);
    return first;
  }

 private:
  std::set<uint64_t> taken_;
  uint64_t lowest_free_ = 0;
};

// 0 for what is no resource. UniformConstant also holds constant tables.
uint32_t BindingCount(ResourceTree& tree, const Inst* variable) {
  if (tree.IsGroup(variable)) return tree.Build(variable) ? tree.BindingCount() : 1;
  if (!DescriptorKindOf(variable) || variable->Has(spv::DecorationBuiltIn)) return 0;
  return StorageOf(variable) == spv::StorageClassUniformConstant && VariableOp(variable).initializer() ? 0 : 1;
}

}  // namespace

bool AssignBindings(PassContext& context) {
  Module& module = context.module();
  bool changed = false;
  for (Inst* variable : module.variables) {
    if (variable->Has(spv::DecorationBinding) && !variable->Has(spv::DecorationDescriptorSet)) {
      module.Decorate(variable, spv::DecorationDescriptorSet, {Lit(0)});
      changed = true;
    }
  }
  if (!context.options().auto_bind || !module.semantics.host_binds_variables) return changed;

  ResourceTree tree;
  std::map<uint32_t, SetBindings> sets;
  const auto set_of = [](const Inst* variable) {
    return variable->DecorationValue(spv::DecorationDescriptorSet).value_or(0);
  };
  for (const Inst* variable : module.variables) {
    if (const std::optional<uint32_t> binding = variable->DecorationValue(spv::DecorationBinding)) {
      sets[set_of(variable)].Take(*binding, BindingCount(tree, variable));
    }
  }
  for (Inst* variable : module.variables) {
    const uint32_t count = variable->Has(spv::DecorationBinding) ? 0 : BindingCount(tree, variable);
    if (count == 0) continue;
    module.Decorate(variable, spv::DecorationBinding, {Lit(sets[set_of(variable)].TakeFree(count))});
    module.Decorate(variable, spv::DecorationDescriptorSet, {Lit(set_of(variable))});
    changed = true;
  }
  return changed;
}

const Inst* FindUnassignedResource(const Module& module, const PassOptions& options) {
  ResourceTree tree;
  const bool binds = options.auto_bind && module.semantics.host_binds_variables;
  const auto found = std::ranges::find_if(module.variables, [&](const Inst* variable) {
    if (variable->Has(spv::DecorationBinding)) return !variable->Has(spv::DecorationDescriptorSet);
    return binds && BindingCount(tree, variable) != 0;
  });
  return found == module.variables.end() ? nullptr : *found;
}

}  // namespace spvlegal
