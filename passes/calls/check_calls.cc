#include "passes/calls/check_calls.h"

#include <algorithm>
#include <string>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/analysis/uses.h"
#include "core/ir/builder.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// Keeps many long cycles from taking quadratic time.
constexpr size_t kNamesInCycle = 64;

std::string Quoted(const Inst* inst) { return "`" + DisplayName(inst) + "`"; }

std::string DescribeCycle(const CallGraph& calls, const Inst* call) {
  const Function* head = Callee(call);
  std::vector<const Function*> members;
  const Function* function = call->function();
  for (; function != head && members.size() < kNamesInCycle; function = calls.ReachedBy(function)->function()) {
    members.push_back(function);
  }
  if (members.empty()) return Quoted(head) + " calls itself";
  std::string text = Quoted(head) + (function == head ? " calls " : " reaches ");
  for (auto each = members.rbegin(); each != members.rend(); ++each) text += Quoted(*each) + ", which calls ";
  return text + Quoted(head);
}

std::string DescribeImport(const Inst* inst) {
  const std::optional<Linkage> linkage = LinkageOf(inst);
  const bool has_two_names = linkage && linkage->symbol != DisplayName(inst);
  return Quoted(inst) + (has_two_names ? " (`" + linkage->symbol + "`)" : "") + " is declared, but no input defines it";
}

bool IsErrorFunction(const Function* function) {
  const std::optional<Linkage> linkage = LinkageOf(function);
  const std::string symbol = linkage ? linkage->symbol : std::string(function->name());
  return symbol == "__spvlegal_error" || symbol.starts_with("_Z16__spvlegal_error");
}

// Front ends also write `extern` for resources, built-ins and stage variables.
bool LacksDefinition(const Inst* variable) {
  const std::optional<Linkage> linkage = LinkageOf(variable);
  if (!linkage || linkage->type != spv::LinkageTypeImport || variable->Has(spv::DecorationBuiltIn)) return false;
  switch (StorageOf(variable)) {
    case spv::StorageClassCrossWorkgroup:
    case spv::StorageClassGeneric:
    case spv::StorageClassPrivate: return !VariableOp(variable).initializer();
    case spv::StorageClassUniformConstant:
      return !VariableOp(variable).initializer() && !variable->Has(spv::DecorationBinding) &&
             !IsHandle(InnermostElement(Pointee(variable->type())));
    default: return false;
  }
}

// The arguments stay in use, and the result becomes undefined.
void ReplaceCall(Module& module, Inst* call, spv::Op op) {
  std::vector<Operand> arguments;
  for (const Operand& operand : call->operands()) {
    if (operand.id()->op() != spv::OpFunction) arguments.push_back(operand);
  }
  Builder(module).Before(call).Emit(op, nullptr, arguments);
  call->ReplaceWith(module.Undef(call->type()));
}

void CheckVariables(PassContext& context) {
  for (const Inst* variable : context.module().variables) {
    if (!LacksDefinition(variable)) continue;
    const std::span<Inst* const> users = context.uses()[variable];
    context.Error(Code::kUnresolvedImport, users.empty() ? variable : users.front(),
                  "the variable " + DescribeImport(variable));
  }
}

}  // namespace

bool CheckCalls(PassContext& context) {
  Module& module = context.module();
  CheckVariables(context);
  const CallGraph& calls = context.call_graph();
  std::vector<Inst*> refused;
  std::vector<Inst*> deferred;
  for (Inst* call : calls.recursive_calls()) {
    context.Error(Code::kRecursion, call, "recursion needs `--max-recursion`: " + DescribeCycle(calls, call));
    refused.push_back(call);
  }
  for (const Function* function : module.functions) {
    if (function->entry()) continue;
    if (IsErrorFunction(function)) {
      std::ranges::copy(calls.CallsTo(function), std::back_inserter(deferred));
      continue;
    }
    for (Inst* call : calls.CallsTo(function)) {
      context.Error(Code::kUnresolvedImport, call, "the function " + DescribeImport(function));
      refused.push_back(call);
    }
  }
  if (module.Mentions(spv::OpFunctionPointerCallINTEL)) {
    module.ForEachInst([&](Inst* inst) {
      if (inst->op() != spv::OpFunctionPointerCallINTEL) return;
      context.Error(Code::kUnsupported, inst, "a call through a function pointer has no known target");
      refused.push_back(inst);
    });
  }
  for (Inst* call : refused) ReplaceCall(module, call, kOpRefusedCall);
  for (Inst* call : deferred) ReplaceCall(module, call, kOpDeferredError);
  return !refused.empty() || !deferred.empty();
}

}  // namespace spvlegal
