#include "passes/link/symbols.h"

#include <optional>
#include <utility>

#include "core/ir/query.h"

namespace spvlegal {

std::vector<Symbol> FindSymbols(const Module& module) {
  std::vector<Symbol> symbols;
  const auto add = [&](Inst* inst, bool is_defined) {
    std::optional<Linkage> linkage = LinkageOf(inst);
    if (!linkage || inst->Has(spv::DecorationBuiltIn)) return;
    Strength strength = linkage->type == spv::LinkageTypeExport ? Strength::kExport : Strength::kShared;
    if (!is_defined || linkage->type == spv::LinkageTypeImport) strength = Strength::kImport;
    symbols.push_back({std::move(linkage->symbol), inst, strength});
  };
  for (Inst* variable : module.variables) add(variable, true);
  for (Function* function : module.functions) add(function, function->entry() != nullptr);
  return symbols;
}

}  // namespace spvlegal
