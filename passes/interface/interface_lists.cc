#include "passes/interface/interface_lists.h"

#include <string>
#include <utility>
#include <vector>

#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "passes/interface/entry_uses.h"
#include "passes/interface/first_use.h"
#include "passes/interface/stage_tables.h"

namespace spvlegal {
namespace {

bool IsBetweenStages(const Inst* variable) {
  const spv::StorageClass storage = StorageOf(variable);
  return storage == spv::StorageClassInput || storage == spv::StorageClassOutput ||
         storage > spv::StorageClassStorageBuffer;
}

bool HasOutputs(spv::ExecutionModel model) { return model != spv::ExecutionModelGLCompute && !TracesRays(model); }

void CheckStorage(PassContext& context, const EntryPoint& entry, const Inst* variable) {
  const spv::StorageClass storage = StorageOf(variable);
  const bool is_wrong = (storage == spv::StorageClassWorkgroup && !HasWorkgroups(entry.model)) ||
                        (storage == spv::StorageClassOutput && !HasOutputs(entry.model)) ||
                        (!IsStageVariable(variable) && !StageCanHave(entry.model, variable));
  if (!is_wrong) return;
  context.Error(Code::kUnsupported, FirstUse(context, entry, variable),
                "the " + std::string(grammar::EnumerantName(grammar::Kind::kStorageClass, storage)) + " variable `" +
                    DisplayName(variable) + "` cannot be used in " + DescribeEntryPoint(entry));
}

}  // namespace

bool ListInterfaces(PassContext& context) {
  Module& module = context.module();
  // A lone entry point uses all that is alive.
  InstMap<std::vector<Inst*>> mentions;
  if (module.entry_points.size() == 1) {
    mentions[module.entry_points[0].function] = module.variables;
  } else {
    mentions = FindMentions(module);
  }
  InstMap<const EntryPoint*> last_reached_from;
  for (EntryPoint& entry : module.entry_points) {
    std::vector<Inst*> reached;
    const auto reach = [&](Inst* inst) {
      if (std::exchange(last_reached_from[inst], &entry) != &entry) reached.push_back(inst);
    };
    for (Inst* variable : entry.interface) {
      if (IsBetweenStages(variable->Current()) && module.semantics.host_binds_variables) reach(variable->Current());
    }
    reach(entry.function);
    for (size_t done = 0; done < reached.size();) {
      const Inst* inst = reached[done++];
      if (inst->op() != spv::OpFunction) continue;
      for (Inst* named : mentions[inst]) reach(named);
    }
    std::erase_if(reached, [](const Inst* inst) { return inst->op() == spv::OpFunction; });
    entry.interface = std::move(reached);
    for (const Inst* variable : entry.interface) CheckStorage(context, entry, variable);
  }
  return true;
}

}  // namespace spvlegal
