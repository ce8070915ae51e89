#include "core/ir/workgroup_size.h"

#include <algorithm>
#include <span>

namespace spvlegal {
namespace {

Inst* InternPinned(Module& module, spv::Op op, Inst* type, Operands operands, const Decoration& decoration) {
  Attributes attributes;
  attributes.decorations = std::span(&decoration, 1);
  Inst* constant = module.Intern(op, type, operands, module.NewAttributes(attributes));
  if (std::ranges::count(module.pinned, constant) == 0) module.pinned.push_back(constant);
  return constant;
}

Inst* FindPinned(const Module& module, spv::Decoration kind, uint32_t value) {
  const auto found =
      std::ranges::find_if(module.pinned, [&](const Inst* inst) { return inst->DecorationValue(kind) == value; });
  return found == module.pinned.end() ? nullptr : *found;
}

}  // namespace

Inst* FindSpecConstant(const Module& module, uint32_t spec_id) {
  return FindPinned(module, spv::DecorationSpecId, spec_id);
}

Inst* FindWorkgroupSize(const Module& module) {
  return FindPinned(module, spv::DecorationBuiltIn, spv::BuiltInWorkgroupSize);
}

Inst* WorkgroupSizeAxis(Module& module, uint32_t axis) {
  return InternPinned(module, spv::OpSpecConstant, module.U32Type(), {Lit(1)},
                      module.NewDecoration(spv::DecorationSpecId, {Lit(axis)}));
}

Inst* PinWorkgroupSize(Module& module, Operands axes) {
  return InternPinned(module, spv::OpSpecConstantComposite, module.VectorType(axes[0].id()->type(), 3), axes,
                      module.NewDecoration(spv::DecorationBuiltIn, {Lit(spv::BuiltInWorkgroupSize)}));
}

Inst* SpecializableWorkgroupSize(Module& module) {
  if (Inst* existing = FindWorkgroupSize(module)) return existing;
  return PinWorkgroupSize(module,
                          {WorkgroupSizeAxis(module, 0), WorkgroupSizeAxis(module, 1), WorkgroupSizeAxis(module, 2)});
}

}  // namespace spvlegal
