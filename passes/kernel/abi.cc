#include "passes/kernel/abi.h"

#include <algorithm>
#include <optional>
#include <string>

namespace spvlegal::kernel_abi {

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
  for (const Inst* constant : context.module().pinned) {
    const std::optional<uint32_t> id = constant->DecorationValue(spv::DecorationSpecId);
    if (!id || *id < first || *id - first >= count) continue;
    context.Error(Code::kUnsupported, nullptr,
                  "the module has a specialization constant with id " + std::to_string(*id) +
                      ", which the kernel ABI needs for itself");
  }
}

}  // namespace spvlegal::kernel_abi
