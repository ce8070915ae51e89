#include "passes/link/symbols.h"

#include <optional>
#include <utility>

#include "core/ir/query.h"

namespace spvlegal {
namespace {

// The LLVM translators export their helpers from each module that needs one, and DPC++ writes two editions of a device
// library beside a kernel. Any copy will do.
bool IsCompilersOwn(const std::string& symbol) {
  return symbol.starts_with("spirv.llvm_") || symbol.starts_with("__devicelib_");
}

}  // namespace

std::vector<Symbol> FindSymbols(const Module& module) {
  std::vector<Symbol> symbols;
  const auto add = [&](Inst* inst, bool is_defined) {
    std::optional<Linkage> linkage = LinkageOf(inst);
    if (!linkage || inst->Has(spv::DecorationBuiltIn)) return;
    const bool is_unique = linkage->type == spv::LinkageTypeExport && !IsCompilersOwn(linkage->symbol);
    Strength strength = is_unique ? Strength::kExport : Strength::kShared;
    if (!is_defined || linkage->type == spv::LinkageTypeImport) strength = Strength::kImport;
    symbols.push_back({std::move(linkage->symbol), inst, strength});
  };
  for (Inst* variable : module.variables) add(variable, true);
  for (Function* function : module.functions) add(function, function->entry() != nullptr);
  return symbols;
}

}  // namespace spvlegal
