#include "passes/interface/idle_variables.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "core/ir/descriptor.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "passes/interface/entry_uses.h"
#include "passes/interface/stage_tables.h"

namespace spvlegal {
namespace {

// An entry point has at most one variable of these.
bool IsSingle(spv::StorageClass storage) {
  return storage == spv::StorageClassIncomingRayPayloadKHR || storage == spv::StorageClassHitAttributeKHR ||
         storage == spv::StorageClassIncomingCallableDataKHR || storage == spv::StorageClassTaskPayloadWorkgroupEXT;
}

}  // namespace

bool UnlistForeignVariables(PassContext& context) {
  Module& module = context.module();
  EntryUses uses(module);
  const bool mixes_stages = std::ranges::any_of(
      module.entry_points, [&](const EntryPoint& entry) { return entry.model != module.entry_points[0].model; });
  bool changed = false;
  for (EntryPoint& entry : module.entry_points) {
    std::map<spv::StorageClass, uint32_t> counts;
    for (const Inst* variable : entry.interface) ++counts[StorageOf(variable)];
    changed |= 0 != std::erase_if(entry.interface, [&](const Inst* variable) {
                 if (!StageCanHave(entry.model, variable)) return uses.IsIdle(entry, variable);
                 if (IsSingle(StorageOf(variable))) {
                   return counts[StorageOf(variable)] > 1 && uses.IsBorrowed(entry, variable);
                 }
                 // An initializer writes an output for each stage that lists it.
                 return mixes_stages && IsStageVariable(variable) && !VariableOp(variable).initializer() &&
                        uses.IsOfOtherStages(entry.model, variable);
               });
  }
  return changed;
}

bool UnlistUnusedInputs(PassContext& context) {
  Module& module = context.module();
  EntryUses uses(module);
  InstMap<bool> is_listed;
  bool changed = false;
  for (EntryPoint& entry : module.entry_points) {
    if (context.options().drop_unused_inputs) {
      changed |= 0 != std::erase_if(entry.interface, [&](const Inst* variable) {
                   return StorageOf(variable) == spv::StorageClassInput && uses.IsIdle(entry, variable);
                 });
    }
    for (const Inst* variable : entry.interface) is_listed[variable] = true;
  }
  return changed || std::ranges::any_of(module.variables, [&](const Inst* variable) {
           return IsStageVariable(variable) && !is_listed.Get(variable);
         });
}

}  // namespace spvlegal
