#include "passes/kernel/clspv/range.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "passes/kernel/work_item.h"
#include "spirv/unified1/NonSemanticClspvReflection.h"

namespace spvlegal {
namespace {

struct RangeConstant {
  spv::BuiltIn built_in;
  std::string_view name;
  uint32_t instruction;
};

constexpr RangeConstant kConstants[] = {
    {spv::BuiltInGlobalInvocationId, "region_offset", NonSemanticClspvReflectionPushConstantRegionOffset},
    {spv::BuiltInWorkgroupId, "region_group_offset", NonSemanticClspvReflectionPushConstantRegionGroupOffset},
    {spv::BuiltInGlobalSize, "global_size", NonSemanticClspvReflectionPushConstantGlobalSize},
    {spv::BuiltInNumWorkgroups, "num_workgroups", NonSemanticClspvReflectionPushConstantNumWorkgroups},
    {spv::BuiltInEnqueuedWorkgroupSize, "enqueued_local_size", NonSemanticClspvReflectionPushConstantEnqueuedLocalSize},
    {spv::BuiltInGlobalOffset, "global_offset", NonSemanticClspvReflectionPushConstantGlobalOffset},
};

const RangeConstant* Find(spv::BuiltIn built_in) {
  const RangeConstant* found = std::ranges::find(kConstants, built_in, &RangeConstant::built_in);
  return found == std::end(kConstants) ? nullptr : found;
}

std::vector<spv::BuiltIn> ConstantsFor(spv::BuiltIn built_in) {
  if (built_in == spv::BuiltInGlobalLinearId)
    return {spv::BuiltInGlobalInvocationId, spv::BuiltInGlobalOffset, spv::BuiltInGlobalSize};
  if (built_in == spv::BuiltInNumEnqueuedSubgroups) return {spv::BuiltInEnqueuedWorkgroupSize};
  if (Find(built_in)) return {built_in};
  return {};
}

}  // namespace

void PlaceRangeConstants(Module& module) {
  std::map<spv::BuiltIn, uint32_t>& offsets = module.clspv.range_offsets;
  for (const Inst* variable : module.variables) {
    const std::optional<spv::BuiltIn> built_in = WorkItemBuiltInOf(variable);
    for (const spv::BuiltIn each : ConstantsFor(built_in.value_or(spv::BuiltInMax))) offsets[each] = 0;
  }
  // With facts about images, clvk's push-constant range is right only if the module has some constant at offset 0.
  if (offsets.empty() && module.Mentions(spv::OpTypeImage)) offsets[spv::BuiltInGlobalInvocationId] = 0;
  uint32_t count = 0;
  for (auto& [built_in, offset] : offsets) offset = kRangeConstantBytes * count++;
}

std::string_view RangeConstantName(spv::BuiltIn built_in) { return Find(built_in)->name; }

uint32_t RangeConstantInstruction(spv::BuiltIn built_in) { return Find(built_in)->instruction; }

Inst* RangeLoader::Load(Builder& builder, spv::BuiltIn built_in) {
  Inst*& variable = variables_[built_in];
  if (!variable) {
    variable = module_.NewVariable(spv::StorageClassPrivate, module_.VectorType(module_.U32Type(), 3));
    module_.SetName(variable, RangeConstantName(built_in));
  }
  return builder.Load(variable);
}

void RangeLoader::Fill(const EntryPoint& entry) {
  if (variables_.empty()) return;
  const auto block = std::ranges::find_if(entry.interface, [](const Inst* variable) {
    return StorageOf(variable) == spv::StorageClassPushConstant && !IsBlock(Pointee(variable->type()));
  });
  if (block == entry.interface.end()) {
    if (context_.failed()) return;
    return context_.Error(Code::kUnsupported, entry.function,
                          DescribeEntryPoint(entry) + " is no kernel, so clspv's hosts cannot tell it its range");
  }
  Builder builder(module_);
  builder.AtStart(entry.function->entry());
  for (const auto& [built_in, variable] : variables_) {
    Inst* member = module_.U32(module_.clspv.range_offsets.at(built_in) / kRangeConstantBytes);
    std::vector<Operand> axes;
    axes.reserve(3);
    for (uint32_t axis = 0; axis < 3; ++axis) {
      axes.emplace_back(builder.Load(builder.AccessChain(*block, {member, module_.U32(axis)})));
    }
    builder.Store(variable, builder.Construct(Pointee(variable->type()), axes));
  }
}

}  // namespace spvlegal
