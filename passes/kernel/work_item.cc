#include "passes/kernel/work_item.h"

#include <string_view>

#include "core/grammar/grammar.h"
#include "core/ir/query.h"

namespace spvlegal {

uint32_t WorkItemLanes(spv::BuiltIn built_in) {
  switch (built_in) {
    case spv::BuiltInWorkDim:
    case spv::BuiltInGlobalLinearId:
    case spv::BuiltInLocalInvocationIndex:
    case spv::BuiltInSubgroupSize:
    case spv::BuiltInSubgroupMaxSize:
    case spv::BuiltInNumSubgroups:
    case spv::BuiltInNumEnqueuedSubgroups:
    case spv::BuiltInSubgroupId:
    case spv::BuiltInSubgroupLocalInvocationId: return 1;
    case spv::BuiltInNumWorkgroups:
    case spv::BuiltInWorkgroupSize:
    case spv::BuiltInEnqueuedWorkgroupSize:
    case spv::BuiltInWorkgroupId:
    case spv::BuiltInLocalInvocationId:
    case spv::BuiltInGlobalInvocationId:
    case spv::BuiltInGlobalSize:
    case spv::BuiltInGlobalOffset: return 3;
    case spv::BuiltInSubgroupEqMask:
    case spv::BuiltInSubgroupGeMask:
    case spv::BuiltInSubgroupGtMask:
    case spv::BuiltInSubgroupLeMask:
    case spv::BuiltInSubgroupLtMask: return 4;
    default: return 0;
  }
}

std::optional<spv::BuiltIn> WorkItemBuiltInOf(const Inst* variable) {
  std::optional<uint32_t> value = variable->DecorationValue(spv::DecorationBuiltIn);
  constexpr std::string_view kPrefix = "__spirv_BuiltIn";
  if (const std::optional<Linkage> linkage = LinkageOf(variable);
      !value && linkage && linkage->symbol.starts_with(kPrefix)) {
    const std::string_view name = std::string_view(linkage->symbol).substr(kPrefix.size());
    if (const grammar::Entry* entry = grammar::FindEnumerant(grammar::Kind::kBuiltIn, name)) value = entry->value;
  }
  if (!value || WorkItemLanes(static_cast<spv::BuiltIn>(*value)) == 0) return std::nullopt;
  return static_cast<spv::BuiltIn>(*value);
}

Inst* AxisOf(Builder& builder, spv::BuiltIn built_in, Inst* vector, Inst* axis) {
  Module& module = builder.module();
  const bool is_size = built_in == spv::BuiltInGlobalSize || built_in == spv::BuiltInWorkgroupSize ||
                       built_in == spv::BuiltInEnqueuedWorkgroupSize || built_in == spv::BuiltInNumWorkgroups;
  Inst* value = module.U32(is_size ? 1 : 0);
  for (uint32_t i = 0; i < Lanes(vector->type()); ++i) {
    Inst* is_this = builder.Compare(spv::OpIEqual, axis, module.Int(axis->type(), i));
    if (is_this != module.Bool(false)) value = builder.Select(is_this, builder.Extract(vector, i), value);
  }
  return value;
}

Inst* Volume(Builder& builder, Inst* size) {
  Inst* volume = builder.Extract(size, 0);
  for (uint32_t axis = 1; axis < 3; ++axis) volume = builder.Binary(spv::OpIMul, volume, builder.Extract(size, axis));
  return volume;
}

Inst* LinearId(Builder& builder, Inst* id, Inst* size) {
  if (!IsVector(id->type())) return id;
  uint32_t axis = Lanes(id->type()) - 1;
  Inst* linear = builder.Extract(id, axis);
  while (axis-- > 0) {
    Inst* scaled = builder.Binary(spv::OpIMul, linear, builder.Extract(size, axis));
    linear = builder.Binary(spv::OpIAdd, scaled, builder.Extract(id, axis));
  }
  return linear;
}

Inst* WorkgroupBarrier(Builder& builder, uint32_t storage) {
  Module& module = builder.module();
  Inst* scope = module.U32(spv::ScopeWorkgroup);
  return builder.Emit(spv::OpControlBarrier, nullptr,
                      {scope, scope, module.U32(storage | spv::MemorySemanticsAcquireReleaseMask)});
}

Inst* BuiltInLoader::Load(Builder& builder, spv::BuiltIn built_in) {
  Module& module = builder.module();
  Inst*& variable = variables_[built_in];
  if (!variable) {
    variable = module.NewVariable(spv::StorageClassInput, module.VectorType(module.U32Type(), WorkItemLanes(built_in)));
    module.Decorate(variable, spv::DecorationBuiltIn, {Lit(built_in)});
  }
  return builder.Load(variable);
}

}  // namespace spvlegal
