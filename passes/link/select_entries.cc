#include "passes/link/select_entries.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <utility>

#include "core/ir/builder.h"
#include "core/ir/stage.h"

namespace spvlegal {
namespace {

std::string ListNames(const Module& module) {
  std::string names;
  for (const EntryPoint& entry : module.entry_points) names += (names.empty() ? "`" : ", `") + entry.name + "`";
  return names;
}

constexpr uint8_t kFragment = 1;
constexpr uint8_t kWorkgroups = 2;

uint8_t KindOf(spv::ExecutionModel model) {
  if (model == spv::ExecutionModelFragment) return kFragment;
  return HasWorkgroups(model) || model == spv::ExecutionModelKernel ? kWorkgroups : 0;
}

// The kind of stage that the mode is for, or 0.
uint8_t KindOf(spv::ExecutionMode mode) {
  switch (mode) {
    case spv::ExecutionModeDepthGreater:
    case spv::ExecutionModeDepthLess:
    case spv::ExecutionModeDepthReplacing:
    case spv::ExecutionModeDepthUnchanged:
    case spv::ExecutionModeEarlyFragmentTests:
    case spv::ExecutionModeOriginLowerLeft:
    case spv::ExecutionModeOriginUpperLeft:
    case spv::ExecutionModePixelCenterInteger: return kFragment;
    case spv::ExecutionModeLocalSize:
    case spv::ExecutionModeLocalSizeId: return kWorkgroups;
    default: return 0;
  }
}

// A mode names a function, so each entry point of a shared one starts with the modes of all.
void DropModesOfOtherStages(Module& module) {
  if (module.entry_points.size() < 2) return;
  InstMap<uint8_t> kinds;
  for (const EntryPoint& entry : module.entry_points) kinds[entry.function] |= KindOf(entry.model);
  for (EntryPoint& entry : module.entry_points) {
    std::erase_if(entry.modes, [&](const ExecutionMode& each) {
      const uint8_t kind = KindOf(each.mode);
      return kind != KindOf(entry.model) && (kinds.Get(entry.function) & kind) != 0;
    });
  }
}

// An OpenCL program need not have a kernel, but a Vulkan module must have an entry point.
void AddIdleEntry(Module& module) {
  Function* function = module.NewFunction(module.VoidType());
  Builder(module).StartFunction(function).Emit(spv::OpReturn, nullptr);
  module.entry_points.push_back({spv::ExecutionModelKernel, function, "no kernel"});
  module.clspv.has_no_kernel = true;
}

}  // namespace

bool SelectEntries(PassContext& context) {
  Module& module = context.module();
  if (module.entry_points.empty() && module.from_kernel && context.options().clspv_reflection) AddIdleEntry(module);
  if (module.entry_points.empty()) {
    context.Error(Code::kNoEntryPoint, nullptr, "the input has no entry point");
    return false;
  }
  DropModesOfOtherStages(module);
  const std::vector<std::string>& wanted = context.options().entry_points;
  for (const std::string& name : wanted) {
    if (std::ranges::count(module.entry_points, name, &EntryPoint::name) != 0) continue;
    context.Error(Code::kNoEntryPoint, nullptr,
                  "there is no entry point `" + name + "`; the input has " + ListNames(module));
  }
  std::erase_if(module.entry_points, [&](const EntryPoint& entry) {
    return !wanted.empty() && std::ranges::count(wanted, entry.name) == 0;
  });
  std::set<std::pair<spv::ExecutionModel, std::string_view>> seen;
  for (const EntryPoint& entry : module.entry_points) {
    if (!seen.emplace(entry.model, entry.name).second) {
      context.Error(Code::kLinkConflict, entry.function, DescribeEntryPoint(entry) + " is defined twice");
    }
    if (!entry.function->entry()) {
      context.Error(Code::kUnresolvedImport, entry.function,
                    DescribeEntryPoint(entry) + " is declared but not defined");
    }
  }
  return true;
}

}  // namespace spvlegal
