#include "passes/interface/entry_uses.h"

#include <algorithm>
#include <utility>

namespace spvlegal {
namespace {

bool IsGlobalVariable(const Inst* inst) { return !inst->parent() && inst->op() == spv::OpVariable; }

}  // namespace

InstMap<std::vector<Inst*>> FindMentions(const Module& module) {
  InstMap<std::vector<Inst*>> mentions;
  InstMap<const Function*> last_mentioned_in;
  for (const Function* function : module.functions) {
    std::vector<Inst*>& named = mentions[function];
    function->ForEachInst([&](const Inst* inst) {
      for (const Operand& operand : inst->operands()) {
        if (!operand.is_id() || !(IsGlobalVariable(operand.id()) || operand.id()->op() == spv::OpFunction)) continue;
        if (std::exchange(last_mentioned_in[operand.id()], function) != function) named.push_back(operand.id());
      }
    });
  }
  return mentions;
}

void EntryUses::Survey() {
  if (std::exchange(is_surveyed_, true)) return;
  InstMap<std::vector<Inst*>> mentions = FindMentions(module_);
  InstMap<const EntryPoint*> last_reached_from;
  for (const EntryPoint& entry : module_.entry_points) {
    std::vector<const Inst*> work = {entry.function};
    while (!work.empty()) {
      const Inst* function = work.back();
      work.pop_back();
      for (const Inst* named : mentions[function]) {
        if (std::exchange(last_reached_from[named], &entry) == &entry) continue;
        if (named->op() == spv::OpFunction) {
          work.push_back(named);
          continue;
        }
        uses_.insert(PairKey(entry.function, named));
        if (std::ranges::count(stages_[named], entry.model) == 0) stages_[named].push_back(entry.model);
      }
    }
  }
}

bool EntryUses::IsIdle(const EntryPoint& entry, const Inst* variable) {
  Survey();
  return !uses_.contains(PairKey(entry.function, variable));
}

bool EntryUses::IsBorrowed(const EntryPoint& entry, const Inst* variable) {
  return IsIdle(entry, variable) && stages_.contains(variable);
}

bool EntryUses::IsOfOtherStages(spv::ExecutionModel model, const Inst* variable) {
  Survey();
  const auto found = stages_.find(variable);
  return found != stages_.end() && std::ranges::count(found->second, model) == 0;
}

}  // namespace spvlegal
