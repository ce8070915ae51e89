#include "passes/simplify/memory/local_writes.h"

#include <utility>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/constant_folder.h"
#include "passes/simplify/memory/known_memory.h"

namespace spvlegal {

LocalWrites::LocalWrites(const Module& module) {
  std::vector<const Inst*> calls;
  module.ForEachInst([&](const Inst* inst) { Visit(inst, calls); });
  // From each parameter that may be written to what is passed for it.
  InstMap<std::vector<const Inst*>> arguments;
  std::vector<const Inst*> written;
  for (const Inst* call : calls) {
    const std::span<Inst* const> parameters = Callee(call)->parameters();
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (!IsPointer(parameters[i]->type())) continue;
      if (arguments[parameters[i]].empty() && (IsStored(parameters[i]) || !AreAllKnown(parameters[i])))
        written.push_back(parameters[i]);
      arguments[parameters[i]].push_back(BaseOf(CallOp(call).argument(i)));
    }
  }
  while (!written.empty()) {
    const std::vector<const Inst*> passed = std::move(arguments[written.back()]);
    written.pop_back();
    for (const Inst* base : passed) {
      if (!std::exchange(bases_[base].escapes, true) && base->op() == spv::OpFunctionParameter) written.push_back(base);
    }
  }
}

void LocalWrites::Visit(const Inst* inst, std::vector<const Inst*>& calls) {
  const spv::Op op = inst->op();
  if (op == spv::OpLoad || IsAccessChain(op)) return;
  if (op == spv::OpFunctionCall && Callee(inst)->entry()) return calls.push_back(inst);
  if (op == spv::OpStore) {
    uint32_t& last = bases_[BaseOf(AccessedPointer(inst))].last;
    links_.push_back({inst, std::exchange(last, static_cast<uint32_t>(links_.size()))});
  }
  for (const Operand& operand : inst->operands().subspan(op == spv::OpStore ? StoreOp::kValue : 0)) {
    if (operand.is_id() && IsPointer(operand.id()->type())) bases_[BaseOf(operand.id())].escapes = true;
  }
}

// Before its one store it is undefined, and so may hold that value too.
Inst* LocalWrites::OnlyValue(const Inst* variable) const {
  if (variable->op() != spv::OpVariable || StorageOf(variable) != spv::StorageClassPrivate) return nullptr;
  Inst* only = VariableOp(variable).initializer();
  const bool agree = AreAllKnown(variable) && AllStores(variable, [&](const Inst* store) {
                       if (!only) only = StoreOp(store).value();
                       return AccessedPointer(store) == variable && StoreOp(store).value() == only;
                     });
  return agree && only && IsKnownConstant(only) && only->type() == Pointee(variable->type()) ? only : nullptr;
}

}  // namespace spvlegal
