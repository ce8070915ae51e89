#include "passes/link/link.h"

#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "passes/link/fit_uses.h"
#include "passes/link/shared_variables.h"
#include "passes/link/symbols.h"
#include "passes/link/type_matcher.h"

namespace spvlegal {

bool Link(PassContext& context) {
  Module& module = context.module();
  const std::vector<Symbol> symbols = FindSymbols(module);
  std::unordered_map<std::string_view, const Symbol*> definitions;
  for (const Symbol& symbol : symbols) {
    if (symbol.strength == Strength::kImport) continue;
    const Symbol*& definition = definitions[symbol.name];
    if (!definition || definition->strength < symbol.strength) {
      definition = &symbol;
    } else if (symbol.strength == Strength::kExport) {
      context.Error(Code::kLinkConflict, symbol.inst, "`" + symbol.name + "` is exported twice");
    }
  }

  TypeMatcher matcher;
  std::vector<std::pair<Inst*, Inst*>> resolved;
  std::vector<const Symbol*> unexported;
  for (const Symbol& symbol : symbols) {
    const auto found = definitions.find(symbol.name);
    if (found == definitions.end() && NeedsNoExport(module, symbol.inst)) unexported.push_back(&symbol);
    if (found == definitions.end() || found->second == &symbol || symbol.strength == Strength::kExport) continue;
    if (const std::string fault = matcher.Compare(symbol.inst, found->second->inst); !fault.empty()) {
      context.Error(Code::kLinkConflict, symbol.inst, "`" + symbol.name + "` does not match its definition: " + fault);
    } else {
      resolved.emplace_back(symbol.inst, found->second->inst);
    }
  }
  const std::vector<const Symbol*> unjoined = JoinImports(context, unexported, matcher, resolved);
  if (resolved.empty() && unjoined.empty()) return false;
  const auto is_replaced = [](Inst* inst) { return inst->Current() != inst; };
  // Functions first, so that a pointer can be followed into the callee.
  for (const auto& [use, definition] : resolved) {
    if (use->op() == spv::OpFunction) use->ReplaceWith(definition);
  }
  std::erase_if(module.functions, is_replaced);
  for (EntryPoint& entry : module.entry_points) entry.function = AsFunction(entry.function->Current());

  std::erase_if(resolved, [](const auto& each) { return each.second->op() == spv::OpFunction; });
  FitAccesses(context, matcher, resolved);
  for (const auto& [use, definition] : resolved) {
    CarryDecorations(module, use, definition);
    use->ReplaceWith(definition);
  }
  MergePushConstants(context);
  std::erase_if(module.variables, is_replaced);
  for (EntryPoint& entry : module.entry_points) {
    for (Inst*& variable : entry.interface) variable = variable->Current();
  }
  FitCalls(context);
  CheckUnjoinedImports(context, unjoined);
  return true;
}

}  // namespace spvlegal
