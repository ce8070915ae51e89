#include "passes/kernel/abi.h"

#include <algorithm>
#include <optional>
#include <set>

namespace spvlegal::kernel_abi {

uint32_t SpecIdFor(const Module& module, uint32_t usual_id) {
  const auto moved = module.moved_spec_ids.find(usual_id);
  return moved == module.moved_spec_ids.end() ? usual_id : moved->second;
}

Inst* SpecConstant(Module& module, uint32_t spec_id, uint32_t default_value) {
  const Decoration id = module.NewDecoration(spv::DecorationSpecId, {Lit(spec_id)});
  Inst* constant = module.Intern(spv::OpSpecConstant, module.U32Type(), {Lit(default_value)},
                                 module.NewAttributes({.decorations = {&id, 1}}));
  if (std::ranges::count(module.pinned, constant) == 0) module.pinned.push_back(constant);
  return constant;
}

void Bind(Module& module, Inst* variable, const KernelArgument& argument) {
  module.Decorate(variable, spv::DecorationDescriptorSet, {Lit(argument.set)});
  module.Decorate(variable, spv::DecorationBinding, {Lit(argument.binding)});
}

void ReserveSpecIds(PassContext& context, uint32_t first, uint32_t count) {
  Module& module = context.module();
  std::set<uint32_t> taken;
  for (const Inst* constant : module.pinned) {
    if (const std::optional<uint32_t> id = constant->DecorationValue(spv::DecorationSpecId)) taken.insert(*id);
  }
  for (const auto& [usual_id, moved_id] : module.moved_spec_ids) taken.insert(moved_id);
  uint32_t free_id = std::max(kFirstMovedId, first + count);
  for (uint32_t id = first; id < first + count; ++id) {
    if (!taken.contains(id) || module.moved_spec_ids.contains(id)) continue;
    while (taken.contains(free_id)) ++free_id;
    module.moved_spec_ids[id] = free_id++;
  }
}

}  // namespace spvlegal::kernel_abi
