#ifndef SPVLEGAL_CORE_TRANSFORM_INITIALIZERS_H_
#define SPVLEGAL_CORE_TRANSFORM_INITIALIZERS_H_

#include <functional>

#include "core/ir/builder.h"
#include "core/ir/module.h"

namespace spvlegal {

// Turns initializers into stores, for variables that cannot keep them.

// At the cursor.
void InitializeByStore(Builder& builder, Inst* variable);

// At the start of the function, for each of its initialized variables that is `chosen`. Returns whether one was.
bool InitializeLocalsByStores(Module& module, const Function& function, const std::function<bool(const Inst*)>& chosen);

// For global variables: calls `store` with the cursor at the start of each entry point, once for those that share a
// function. The caller drops the initializers afterwards.
void AtEachEntryStart(Builder& builder, const std::function<void(EntryPoint&)>& store);

void DropInitializer(Inst* variable);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TRANSFORM_INITIALIZERS_H_
