#include "core/transform/initializers.h"

#include <utility>

#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {

void InitializeByStore(Builder& builder, Inst* variable) {
  builder.Store(variable, VariableOp(variable).initializer());
  DropInitializer(variable);
}

bool InitializeLocalsByStores(Module& module, const Function& function,
                              const std::function<bool(const Inst*)>& chosen) {
  bool found = false;
  for (Inst* inst = function.entry() ? function.entry()->first() : nullptr; Is(inst, spv::OpVariable);
       inst = inst->next()) {
    if (!VariableOp(inst).initializer() || !chosen(inst)) continue;
    InitializeByStore(Builder(module).AtStart(function.entry()), inst);
    found = true;
  }
  return found;
}

void AtEachEntryStart(Builder& builder, const std::function<void(EntryPoint&)>& store) {
  InstMap<bool> is_done;
  for (EntryPoint& entry : builder.module().entry_points) {
    if (std::exchange(is_done[entry.function], true)) continue;
    builder.AtStart(entry.function->entry());
    store(entry);
  }
}

void DropInitializer(Inst* variable) { variable->Truncate(VariableOp::kInitializer); }

}  // namespace spvlegal
