#include "driver/undefined_outputs.h"

#include <cstdint>
#include <vector>

#include "core/analysis/graph.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// Which values may be defined. For a pointer it is about its memory, and for a function about its result.
class Definitions {
 public:
  explicit Definitions(const Module& module) : source_(module.inst_count()), is_defined_(source_ + 1) {
    for (const Function* function : module.functions) {
      if (!function->entry()) Define(function);
      function->ForEachInst([&](const Inst* inst) { Visit(inst); });
    }
    for (const Inst* global : module.interned()) Escape(global);
    for (const Inst* variable : module.variables) Escape(variable);
    for (const EntryPoint& entry : module.entry_points) DefineParameters(entry.function);
    for (const uint32_t node : Graph(source_ + 1, edges_).ReversePostOrder(source_)) is_defined_[node] = true;
  }

  bool MayBeDefined(const Inst* value) const { return is_defined_[value->index()]; }

 private:
  void Flow(const Inst* from, const Inst* to) { edges_.emplace_back(from->index(), to->index()); }
  void Define(const Inst* inst) { edges_.emplace_back(source_, inst->index()); }

  void DefineParameters(const Function* function) {
    for (const Inst* parameter : function->parameters()) Define(parameter);
  }

  // Of an instruction that is not followed: it may write through its pointers, and call its functions.
  void Escape(const Inst* inst) {
    Define(inst);
    for (const Operand& operand : inst->operands()) {
      if (!operand.is_id()) continue;
      if (operand.id()->op() == spv::OpFunction) DefineParameters(AsFunction(operand.id()));
      if (IsAnyPointer(operand.id()->type())) Define(operand.id());
    }
  }

  void Visit(const Inst* inst) {
    const spv::Op op = inst->op();
    if (op == spv::OpVariable && !VariableOp(inst).initializer()) return;
    if (IsAccessChain(op)) {
      Flow(ChainOp(inst).base(), inst);
      Flow(inst, ChainOp(inst).base());
    } else if (op == spv::OpFunctionCall && Callee(inst)->entry() &&
               CallOp(inst).arguments().size() == Callee(inst)->parameters().size()) {
      VisitCall(inst);
    } else if (op == spv::OpStore && !IsAnyPointer(StoreOp(inst).value()->type())) {
      Flow(StoreOp(inst).value(), StoreOp(inst).pointer());
    } else if (op == spv::OpReturnValue) {
      Flow(SourceOf(inst), inst->function());
      if (IsAnyPointer(SourceOf(inst)->type())) Escape(inst);
    } else if ((op == spv::OpLoad || op == spv::OpCompositeExtract) && !IsAnyPointer(inst->type())) {
      Flow(SourceOf(inst), inst);
    } else {
      Escape(inst);
    }
  }

  void VisitCall(const Inst* call) {
    Flow(Callee(call), call);
    uint32_t index = 0;
    for (const Inst* parameter : Callee(call)->parameters()) {
      const Inst* argument = CallOp(call).argument(index++);
      Flow(argument, parameter);
      if (IsAnyPointer(argument->type())) Flow(parameter, argument);
    }
  }

  uint32_t source_;  // The node that leads to all that is defined.
  std::vector<bool> is_defined_;
  std::vector<Edge> edges_;
};

}  // namespace

bool EraseUndefinedOutputs(Module& module) {
  const Definitions definitions(module);
  TypeContains has_data([](const Inst* type) { return !IsAggregate(type); });
  bool changed = false;
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() != spv::OpStore) return;
    const StoreOp store(inst);
    const Inst* address = store.pointer()->type();
    if (!IsPointer(address) || StorageOf(address) != spv::StorageClassOutput) return;
    if (definitions.MayBeDefined(store.value()) && has_data(store.value()->type())) return;
    inst->Erase();
    changed = true;
  });
  return changed;
}

}  // namespace spvlegal
