#include "passes/pointers/resolve/specialize.h"

#include <utility>

#include "core/ir/function_copier.h"

namespace spvlegal {

std::vector<Instance*> Specialize(Module& module, PointsTo& points_to) {
  FunctionCopier copier(module, [&](const Inst* original, const Inst* copy) {
    if (const uint32_t number = points_to.numbers.Get(original)) points_to.numbers[copy] = number;
  });
  InstMap<bool> is_taken;
  std::vector<Instance*> reached;
  const auto reach = [&](Instance* instance) {
    if (!instance || instance->copy) return;
    Function* original = instance->function;
    instance->copy = std::exchange(is_taken[original], true) ? copier.Copy(original) : original;
    reached.push_back(instance);
  };
  for (Instance* entry : points_to.entry_instances) reach(entry);
  for (size_t done = 0; done < reached.size();) {
    for (Instance* callee : reached[done++]->callees) reach(callee);
  }
  return reached;
}

}  // namespace spvlegal
