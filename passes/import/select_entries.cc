#include "passes/import/select_entries.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "core/ir/stage.h"

namespace spvlegal {
namespace {

std::string ListNames(const Module& module) {
  std::string names;
  for (const EntryPoint& entry : module.entry_points) names += (names.empty() ? "`" : ", `") + entry.name + "`";
  return names;
}

}  // namespace

bool SelectEntries(PassContext& context) {
  Module& module = context.module();
  if (module.entry_points.empty()) {
    context.Error(Code::kNoEntryPoint, nullptr, "the input has no entry point");
    return false;
  }
  const std::vector<std::string>& wanted = context.options().entry_points;
  for (const std::string& name : wanted) {
    if (std::ranges::count(module.entry_points, name, &EntryPoint::name) != 0) continue;
    context.Error(Code::kNoEntryPoint, nullptr,
                  "there is no entry point `" + name + "`; the input has " + ListNames(module));
  }
  const size_t removed = std::erase_if(module.entry_points, [&](const EntryPoint& entry) {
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
  return removed != 0;
}

}  // namespace spvlegal
