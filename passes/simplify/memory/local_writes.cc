#include "passes/simplify/memory/local_writes.h"

#include <algorithm>
#include <utility>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/constant_folder.h"
#include "passes/simplify/memory/known_memory.h"

namespace spvlegal {

LocalWrites::LocalWrites(const Module& module) {
  std::vector<const Inst*> calls;
  module.ForEachInst([&](const Inst* inst) { Visit(inst, calls); });
  FindFirstStores(module);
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

void LocalWrites::FindFirstStores(const Module& module) {
  const auto is_static = [&](const Inst* variable) { return StorageOf(variable) == spv::StorageClassPrivate; };
  if (std::ranges::none_of(module.variables, is_static)) return;
  InstMap<bool> is_seen;  // A variable that was used, or a function that was called.
  std::vector<const Function*> called;
  const auto see = [&](const Inst* inst) {
    if (inst->op() == spv::OpLoad) is_seen[BaseOf(AccessedPointer(inst))] = true;
    if (inst->op() != spv::OpFunctionCall) return;
    if (!std::exchange(is_seen[Callee(inst)], true)) called.push_back(Callee(inst));
    for (const Operand& argument : inst->operands().subspan(1)) is_seen[BaseOf(argument.id())] = true;
  };
  for (const EntryPoint& entry : module.entry_points) {
    const Block* always_reached = entry.function->entry();
    for (const Block* block : entry.function->blocks()) {
      for (const Inst* inst : block->insts()) {
        if (block == always_reached && inst->op() == spv::OpStore && !is_seen.Get(AccessedPointer(inst)))
          bases_[AccessedPointer(inst)].is_set_first = true;
        for (see(inst); !called.empty();) {
          const Function* function = called.back();
          called.pop_back();
          function->ForEachInst(see);
        }
      }
      if (block != always_reached) continue;
      if (block->merge()) {
        always_reached = MergeOp(block->merge()).merge_block();
      } else if (block->terminator()->op() == spv::OpBranch) {
        always_reached = BranchOp(block->terminator()).target();
      }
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

// Before its first store it is undefined, and so may hold any value. But HLSL starts a static at zero, and glslang
// leaves that to the driver, so a flag that is only ever raised is no constant.
Inst* LocalWrites::OnlyValue(const Inst* variable) const {
  if (variable->op() != spv::OpVariable || StorageOf(variable) != spv::StorageClassPrivate) return nullptr;
  Inst* only = VariableOp(variable).initializer();
  if (!only && !bases_.Get(variable).is_set_first) return nullptr;
  const bool agree = AreAllKnown(variable) && AllStores(variable, [&](const Inst* store) {
                       if (!only) only = StoreOp(store).value();
                       return AccessedPointer(store) == variable && StoreOp(store).value() == only;
                     });
  return agree && only && IsKnownConstant(only) && only->type() == Pointee(variable->type()) ? only : nullptr;
}

}  // namespace spvlegal
