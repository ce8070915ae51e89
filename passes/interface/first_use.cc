#include "passes/interface/first_use.h"

#include <algorithm>

#include "core/analysis/call_graph.h"
#include "core/analysis/uses.h"

namespace spvlegal {

const Inst* FirstUse(PassContext& context, const EntryPoint& entry, const Inst* variable) {
  const std::span<Inst* const> users = context.uses()[variable];
  if (context.module().entry_points.size() == 1) return users.empty() ? variable : users.front();
  InstMap<bool> is_reached;
  for (const Function* function : context.call_graph().CallTree(entry.function)) is_reached[function] = true;
  const auto found = std::ranges::find_if(users, [&](const Inst* user) { return is_reached.Get(user->function()); });
  return found == users.end() ? variable : *found;
}

}  // namespace spvlegal
