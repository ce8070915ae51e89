#include "passes/simplify/memory/locals.h"

#include <algorithm>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/constant_folder.h"
#include "passes/simplify/memory/known_memory.h"

namespace spvlegal {
namespace {

bool IsVariableOf(spv::StorageClass storage, const Inst* inst) {
  return inst->op() == spv::OpVariable && StorageOf(inst) == storage;
}

bool IsLocal(Inst* pointer) { return IsVariableOf(spv::StorageClassFunction, BaseOf(pointer)); }

bool HasConstantPath(const Inst* chain) {
  return std::ranges::all_of(ChainOp(chain).indices(),
                             [](Operand index) { return ConstantBits(index.id()).has_value(); });
}

void AccessVectorWhole(Builder& b, Inst* access) {
  const Inst* chain = AccessedPointer(access);
  if (!IsAccessChain(chain->op()) || ChainOp(chain).indices().empty() || !IsLocal(ChainOp(chain).base())) return;
  Inst* vector_type = TypeAfterIndices(chain, chain->size() - 1);
  if (!IsVector(vector_type) || ElementType(vector_type) != AccessedType(access)) return;
  // An array that is indexed at run time stays in memory.
  const std::span<const Operand> path = ChainOp(chain).indices().first(ChainOp(chain).indices().size() - 1);
  if (std::ranges::any_of(path, [](Operand index) { return !ConstantBits(index.id()); })) return;
  Inst* index = ChainOp(chain).indices().back().id();
  const std::optional<uint64_t> lane = ConstantBits(index);
  if (MemoryOperandsOf(access).flags != 0 || lane >= Lanes(vector_type)) return;
  Inst* pointer = b.Before(access).AccessChain(ChainOp(chain).base(), path);
  Inst* vector = b.Load(pointer);
  if (access->op() == spv::OpLoad) {
    return b.Replace(access, lane ? b.Extract(vector, static_cast<uint32_t>(*lane))
                                  : b.Emit(spv::OpVectorExtractDynamic, access->type(), {vector, index}));
  }
  Inst* value = StoreOp(access).value();
  b.Store(pointer, lane ? b.Emit(spv::OpCompositeInsert, vector_type, {value, vector, Lit(*lane)})
                        : b.Emit(spv::OpVectorInsertDynamic, vector_type, {vector, value, index}));
  access->Erase();
}

}  // namespace

bool LocalizePrivates(Module& module) {
  struct Use {
    const Function* function = nullptr;
    bool stays = false;
  };
  const auto is_private = [](const Inst* inst) { return IsVariableOf(spv::StorageClassPrivate, inst); };
  if (std::ranges::none_of(module.variables, is_private)) return false;
  InstMap<Use> uses;
  InstMap<bool> is_entry;
  for (const EntryPoint& entry : module.entry_points) is_entry[entry.function] = true;
  std::vector<Inst*> chains;
  module.ForEachInst([&](Inst* inst) {
    const spv::Op op = inst->op();
    if (op == spv::OpFunctionCall) is_entry[Callee(inst)] = false;
    for (uint32_t i = 0; i < inst->size(); ++i) {
      if (!inst->operands()[i].is_id() || !IsPointer(inst->arg(i)->type())) continue;
      const Inst* base = BaseOf(inst->arg(i));
      if (!is_private(base)) continue;
      if (IsAccessChain(op)) chains.push_back(inst);
      const bool is_plain = IsAccessChain(op) ? HasConstantPath(inst) : op == spv::OpLoad || op == spv::OpStore;
      Use& use = uses[base];
      use.stays |= i != 0 || !is_plain || (use.function && use.function != inst->function());
      use.function = inst->function();
    }
  });
  const auto moves = [&](const Inst* variable) {
    const Use use = uses.Get(variable);
    return use.function && !use.stays && is_entry.Get(use.function);
  };
  const auto retype = [&](Inst* pointer) {
    pointer->set_type(module.PointerType(spv::StorageClassFunction, Pointee(pointer->type())));
  };
  for (Inst* chain : chains) {
    if (moves(BaseOf(chain))) retype(chain);
  }
  ConstantFolder folder(module);
  for (Inst* variable : module.variables) {
    if (!moves(variable)) continue;
    // HLSL starts a static at zero, and glslang leaves that to the driver.
    if (Inst* type = Pointee(variable->type()); !VariableOp(variable).initializer() && folder.IsPlain(type))
      module.AppendOperands(variable, {module.Null(type)});
    retype(variable);
    variable->set_operand(VariableOp::kStorage, Lit(spv::StorageClassFunction));
    Block* entry = uses.Get(variable).function->entry();
    entry->Insert(variable, entry->first());
  }
  for (EntryPoint& entry : module.entry_points) std::erase_if(entry.interface, moves);
  return std::erase_if(module.variables, moves) != 0;
}

void AccessLocalsWhole(Module& module, const Function& function) {
  Builder b(module);
  function.ForEachInst([&](Inst* inst) {
    if (inst->op() == spv::OpLoad || inst->op() == spv::OpStore) return AccessVectorWhole(b, inst);
    if (inst->op() != spv::OpCopyMemory) return;
    const CopyOp copy(inst);
    if (!IsPointer(copy.source()->type()) || !IsPointer(copy.target()->type())) return;
    if (Pointee(copy.source()->type()) != Pointee(copy.target()->type())) return;
    if (!IsLocal(copy.target()) && !IsLocal(copy.source())) return;
    Inst* value = b.Before(inst).Load(copy.source());
    SplitCopy(module, inst, value, value);
  });
}

}  // namespace spvlegal
