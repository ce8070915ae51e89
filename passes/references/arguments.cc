#include "passes/references/arguments.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/direct_pointers.h"
#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/builder.h"

namespace spvlegal {

bool PromoteArguments(PassContext& context) {
  Module& module = context.module();
  // Each part becomes a parameter, and a function can have only so many.
  constexpr uint64_t kMaxBytes = 192;
  TypeContains holds_reference(IsReference);
  TypeContains has_open_length(IsOpenArray);
  const auto is_candidate = [&](const Inst* parameter) {
    if (!IsLogicalPointer(parameter->type())) return false;
    Inst* type = Pointee(parameter->type());
    return holds_reference(type) && !has_open_length(type) && context.layout().Size(type) <= kMaxBytes;
  };
  const auto has_candidate = [&](const Function* function) {
    return function->entry() && std::ranges::any_of(function->parameters(), is_candidate);
  };
  // In a kernel even a plain access chain may leave its array.
  if (module.from_kernel || std::ranges::none_of(module.functions, has_candidate)) return false;

  const DirectPointers direct(module, [](const Inst*) { return true; });
  const CallGraph& calls = context.call_graph();
  Builder b(module);
  std::vector<std::pair<Inst*, Inst*>> replacements;
  std::vector<Inst*> parameters;
  for (Function* function : module.functions) {
    if (!has_candidate(function)) continue;
    parameters.assign(function->parameters().begin(), function->parameters().end());
    for (uint32_t i = 0; i < parameters.size(); ++i) {
      Inst* old = parameters[i];
      if (!is_candidate(old) || !direct.IsDirect(old) || direct.IsWrittenByCallee(old)) continue;
      parameters[i] = module.NewInst(spv::OpFunctionParameter, Pointee(old->type()));
      Inst* copy = b.AtStart(function->entry()).Local(parameters[i]->type());
      b.Store(copy, parameters[i]);
      replacements.emplace_back(old, copy);
      for (Inst* call : calls.CallsTo(function)) call->set_operand(i + 1, b.Before(call).Load(call->arg(i + 1)));
    }
    module.SetParameters(function, parameters);
  }
  for (const auto& [old, copy] : replacements) old->ReplaceWith(copy);
  return !replacements.empty();
}

}  // namespace spvlegal
