#include "passes/references/arguments.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/direct_pointers.h"
#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/builder.h"
#include "core/transform/signature.h"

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
  // In C even a plain access chain may leave its array.
  if (module.semantics.has_c_memory || std::ranges::none_of(module.functions, has_candidate)) return false;

  const DirectPointers direct(module, [](const Inst*) { return true; });
  const CallGraph& calls = context.call_graph();
  Builder b(module);
  std::vector<std::pair<Inst*, Inst*>> replacements;
  const auto is_only_read = [&](const Inst* parameter) {
    return is_candidate(parameter) && direct.IsDirect(parameter) && !direct.IsWrittenByCallee(parameter);
  };
  for (Function* function : module.functions) {
    if (!function->entry()) continue;
    ReplaceParameters(module, function, is_only_read, [&](Inst* old, uint32_t index, NewParameters& parameters) {
      Inst* value = parameters.Add(Pointee(old->type()));
      Inst* copy = b.AtStart(function->entry()).Local(value->type());
      b.Store(copy, value);
      replacements.emplace_back(old, copy);
      for (Inst* call : calls.CallsTo(function)) {
        call->set_operand(CallOp::kFirstArgument + index, b.Before(call).Load(CallOp(call).argument(index)));
      }
    });
  }
  for (const auto& [old, copy] : replacements) old->ReplaceWith(copy);
  return !replacements.empty();
}

}  // namespace spvlegal
