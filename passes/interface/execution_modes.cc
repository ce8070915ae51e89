#include "passes/interface/execution_modes.h"

#include <algorithm>
#include <string>
#include <vector>

#include "core/ir/function_copier.h"
#include "core/ir/stage.h"
#include "core/ir/workgroup_size.h"
#include "passes/interface/first_use.h"

namespace spvlegal {
namespace {

// Null unless the entry point's code uses that built-in.
const Inst* FindUse(PassContext& context, const EntryPoint& entry, spv::BuiltIn built_in) {
  for (const Inst* variable : entry.interface) {
    if (variable->DecorationValue(spv::DecorationBuiltIn) != built_in) continue;
    if (const Inst* use = FirstUse(context, entry, variable); use != variable) return use;
  }
  return nullptr;
}

void CompleteFragmentModes(PassContext& context, EntryPoint& entry) {
  const size_t removed = std::erase_if(entry.modes, [](const ExecutionMode& each) {
    return each.mode == spv::ExecutionModeOriginLowerLeft || each.mode == spv::ExecutionModePixelCenterInteger;
  });
  if (const Inst* use = removed != 0 ? FindUse(context, entry, spv::BuiltInFragCoord) : nullptr) {
    context.Error(Code::kUnsupported, use, "FragCoord with OriginLowerLeft or PixelCenterInteger has no Vulkan form");
  }
  if (!entry.FindMode(spv::ExecutionModeOriginUpperLeft))
    entry.modes.push_back({spv::ExecutionModeOriginUpperLeft, {}});
  if (!entry.FindMode(spv::ExecutionModeDepthReplacing) && FindUse(context, entry, spv::BuiltInFragDepth)) {
    entry.modes.push_back({spv::ExecutionModeDepthReplacing, {}});
  }
}

bool HasSize(const EntryPoint& entry) {
  return entry.FindMode(spv::ExecutionModeLocalSize) || entry.FindMode(spv::ExecutionModeLocalSizeId);
}

void LetHostChooseSize(PassContext& context, const std::vector<EntryPoint*>& without_size) {
  Module& module = context.module();
  const EntryPoint& first = *without_size.front();
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const Inst* taken = FindSpecConstant(module, axis);
    if (!taken || taken == WorkgroupSizeAxis(module, axis)) continue;
    return context.Error(Code::kUnsupported, first.function,
                         DescribeEntryPoint(first) + " has no workgroup size, and specialization constant " +
                             std::to_string(axis) + " is taken; give one with --workgroup-size");
  }
  if (std::ranges::none_of(module.entry_points, HasSize)) {
    SpecializableWorkgroupSize(module);
  } else if (context.options().target.vulkan_minor < 3) {
    context.Error(Code::kTargetLacks, first.function,
                  "before Vulkan 1.3, " + DescribeEntryPoint(first) +
                      " cannot leave its workgroup size to the host beside entry points that have one; " +
                      "use --workgroup-size, --entry or --target-env vulkan1.3");
  } else {
    for (EntryPoint* entry : without_size) {
      entry->modes.push_back(
          {spv::ExecutionModeLocalSizeId,
           {WorkgroupSizeAxis(module, 0), WorkgroupSizeAxis(module, 1), WorkgroupSizeAxis(module, 2)}});
    }
  }
}

// Execution modes belong to the function, so entry points that need different ones cannot share it.
void SeparateSharedFunctions(Module& module) {
  InstMap<const EntryPoint*> firsts;
  FunctionCopier copier(module, [](const Inst*, const Inst*) {});
  for (EntryPoint& entry : module.entry_points) {
    const EntryPoint*& first = firsts[entry.function];
    if (!first) first = &entry;
    if (std::ranges::equal(first->modes, entry.modes, {}, &ExecutionMode::mode, &ExecutionMode::mode)) continue;
    entry.function = copier.Copy(entry.function);
  }
}

}  // namespace

bool CompleteExecutionModes(PassContext& context) {
  Module& module = context.module();
  const auto& given = context.options().workgroup_size;
  std::vector<EntryPoint*> without_size;
  for (EntryPoint& entry : module.entry_points) {
    if (entry.model == spv::ExecutionModelFragment) CompleteFragmentModes(context, entry);
    if (!HasWorkgroups(entry.model) || HasSize(entry) || FindWorkgroupSize(module)) continue;
    if (given) {
      entry.modes.push_back({spv::ExecutionModeLocalSize, {Lit((*given)[0]), Lit((*given)[1]), Lit((*given)[2])}});
    } else {
      without_size.push_back(&entry);
    }
  }
  if (!without_size.empty()) LetHostChooseSize(context, without_size);
  SeparateSharedFunctions(module);
  return true;
}

}  // namespace spvlegal
