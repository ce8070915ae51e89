#include "driver/unused_code.h"

#include "core/analysis/call_graph.h"
#include "core/analysis/graph.h"
#include "core/analysis/type_predicate.h"
#include "core/binary/reader.h"
#include "core/binary/writer.h"
#include "core/ir/effects.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "core/transform/signature.h"
#include "driver/undefined_outputs.h"

namespace spvlegal {
namespace {

// HLSL has float1, float1x4 and int2x2.
bool IsImpossibleType(const Inst* type) {
  if (IsVector(type)) return Lanes(type) < 2;
  return IsMatrix(type) && (type->literal(1) < 2 || !IsFloat(ScalarOf(ElementType(type))));
}

// Whether only the module's own loads can tell what is stored in it.
bool IsOwnMemory(const Inst* variable) {
  if (!IsPointer(variable->type()) || variable->Has(spv::DecorationVolatile) || LinkageOf(variable)) return false;
  return StorageOf(variable) == spv::StorageClassFunction || StorageOf(variable) == spv::StorageClassPrivate ||
         (StorageOf(variable) == spv::StorageClassWorkgroup && !IsBlock(Pointee(variable->type())));
}

// Two inputs turn sample shading on by being listed.
bool IsInertBuiltIn(const Inst* variable) {
  const std::optional<uint32_t> built_in = variable->DecorationValue(spv::DecorationBuiltIn);
  return built_in && IsStageVariable(variable) && !VariableOp(variable).initializer() &&
         !variable->Has(spv::DecorationSample) && built_in != spv::BuiltInSampleId &&
         built_in != spv::BuiltInSamplePosition;
}

// Facts about instructions are the nodes of a graph, in which each leads to those that follow from it.
class Needs {
 public:
  explicit Needs(const Module& module) : holds_(kFacts * (size_t{module.inst_count()} + 1)) {
    for (const Inst* global : module.interned()) UseOperands(kAlways, global);
    for (const Inst* note : module.pinned) UseOperands(kAlways, note);
    for (const EntryPoint& entry : module.entry_points) Use(kAlways, entry.function);
    for (const Inst* variable : module.variables) VisitGlobalVariable(variable);
    for (const Function* function : module.functions) VisitFunction(function);
    // They may never return.
    const CallGraph calls(module);
    for (const Inst* call : calls.recursive_calls()) Imply(kAlways, Acts(Callee(call)));
    for (const uint32_t node : Graph(static_cast<uint32_t>(holds_.size()), edges_).ReversePostOrder(kAlways)) {
      holds_[node] = true;
    }
  }

  bool Keeps(const Inst* inst) const { return holds_[Kept(inst)]; }
  bool KeepsResult(const Function* function) const { return holds_[Read(function)]; }

 private:
  static constexpr uint32_t kFacts = 3;
  static constexpr uint32_t kAlways = 0;
  static uint32_t Kept(const Inst* inst) { return kFacts * (inst->index() + 1); }
  // Its value is used. For a pointer: what is stored through it may be seen. For a function: its result is used.
  static uint32_t Read(const Inst* inst) { return Kept(inst) + 1; }
  // A call to it does something.
  static uint32_t Acts(const Function* function) { return Kept(function) + 2; }

  void Imply(uint32_t cause, uint32_t effect) { edges_.emplace_back(cause, effect); }

  void ShareMemory(const Inst* a, const Inst* b) {
    Imply(Read(a), Read(b));
    Imply(Read(b), Read(a));
  }

  void Use(uint32_t cause, Inst* value) {
    Imply(cause, Kept(value));
    Imply(cause, Read(value));
    if (value->op() != spv::OpFunction) return;
    for (Inst* parameter : AsFunction(value)->parameters()) Use(cause, parameter);
  }

  void UseOperands(uint32_t cause, const Inst* inst) {
    for (const Operand& operand : inst->operands()) {
      if (operand.is_id()) Use(cause, operand.id());
    }
  }

  void UseDecorations(const Inst* inst) {
    for (const Decoration& decoration : inst->decorations()) {
      for (const Operand& operand : decoration.operands) {
        if (operand.is_id()) Use(Kept(inst), operand.id());
      }
    }
  }

  // Others stay, so that the bindings and locations that are assigned do not move.
  void VisitGlobalVariable(const Inst* variable) {
    UseOperands(Kept(variable), variable);
    UseDecorations(variable);
    if (IsOwnMemory(variable)) return;
    Imply(kAlways, Read(variable));
    const bool is_impossible = IsPointer(variable->type()) && is_impossible_(Pointee(variable->type()));
    if (!is_impossible && !IsInertBuiltIn(variable)) Imply(kAlways, Kept(variable));
  }

  void VisitFunction(const Function* function) {
    if (!function->entry()) {
      for (Inst* parameter : function->parameters()) Use(Kept(function), parameter);
      Imply(kAlways, Read(function));
      Imply(kAlways, Acts(function));
    }
    for (const Block* block : function->blocks()) {
      is_passed_[block] = true;
      for (const Inst* inst : block->insts()) Visit(inst, function);
      // It may loop for ever.
      block->ForEachSuccessor([&](const Block* next) {
        if (is_passed_.Get(next)) Imply(kAlways, Acts(function));
      });
    }
  }

  void Visit(const Inst* inst, const Function* function) {
    UseDecorations(inst);
    switch (inst->op()) {
      case spv::OpFunctionCall: return VisitCall(inst, function);
      case spv::OpStore: return VisitStore(inst, function);
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
        ShareMemory(inst, ChainOp(inst).base());
        Imply(Kept(inst), Kept(ChainOp(inst).base()));
        for (const Operand& index : ChainOp(inst).indices()) Use(Kept(inst), index.id());
        return;
      case spv::OpReturnValue: Imply(Kept(function), Kept(inst)); return UseOperands(Read(function), inst);
      case spv::OpBranch:
      case spv::OpBranchConditional:
      case spv::OpSwitch:
      case spv::OpSelectionMerge:
      case spv::OpLoopMerge:
      case spv::OpReturn: Imply(Kept(function), Kept(inst)); break;
      default:
        // A pointer of unknown origin may lead anywhere.
        if (IsAnyPointer(inst->type()) && inst->op() != spv::OpVariable) Imply(kAlways, Read(inst));
        if (!HasEffects(inst)) break;
        Imply(kAlways, Acts(function));
        Imply(Kept(function), Kept(inst));
    }
    UseOperands(Kept(inst), inst);
  }

  void VisitStore(const Inst* store, const Function* function) {
    const Inst* pointer = StoreOp(store).pointer();
    // A device address that is no variable's is the host's.
    if (StoreOp(store).has_mask() || !IsLogicalPointer(pointer->type()) || IsConstant(pointer)) {
      Imply(kAlways, Read(pointer));
    }
    Imply(Read(pointer), Kept(store));
    Imply(Kept(store), Acts(function));
    UseOperands(Kept(store), store);
  }

  void VisitCall(const Inst* call, const Function* caller) {
    Function* callee = Callee(call);
    Imply(Acts(callee), Kept(call));
    Imply(Acts(callee), Acts(caller));
    Imply(Kept(call), Kept(callee));
    Imply(Read(call), Read(callee));
    if (IsAnyPointer(call->type())) Imply(kAlways, Read(call));
    if (CallOp(call).arguments().size() != callee->parameters().size()) return UseOperands(Kept(call), call);
    uint32_t index = 0;
    for (const Inst* parameter : callee->parameters()) {
      const Inst* argument = CallOp(call).argument(index++);
      Imply(Kept(parameter), Kept(argument));
      Imply(Read(parameter), Read(argument));
      if (IsAnyPointer(argument->type())) Imply(Read(argument), Read(parameter));
    }
  }

  std::vector<bool> holds_;
  std::vector<Edge> edges_;
  InstMap<bool> is_passed_;
  TypeContains is_impossible_{IsImpossibleType};
};

class Pruner {
 public:
  explicit Pruner(Module& module) : module_(module), needs_(module) {}

  bool Run() {
    const auto goes = [&](const Inst* inst) { return !needs_.Keeps(inst); };
    changed_ |= std::erase_if(module_.functions, goes) + std::erase_if(module_.variables, goes) != 0;
    for (EntryPoint& entry : module_.entry_points) std::erase_if(entry.interface, goes);
    module_.ForEachInst([&](Inst* inst) { Prune(inst); });
    for (Function* function : module_.functions) {
      changed_ |= RemoveParameters(module_, function, goes);
      if (!needs_.KeepsResult(function)) function->set_type(module_.VoidType());
    }
    return changed_;
  }

 private:
  void Prune(Inst* inst) {
    if (!needs_.Keeps(inst)) {
      inst->Erase();
      changed_ = true;
    } else if (inst->op() == spv::OpReturnValue && !needs_.KeepsResult(inst->function())) {
      module_.Rewrite(inst, spv::OpReturn, {});
      changed_ = true;
    } else if (inst->op() == spv::OpFunctionCall) {
      PruneCall(inst);
    }
  }

  void PruneCall(Inst* call) {
    const std::span<Inst* const> parameters = Callee(call)->parameters();
    if (!needs_.KeepsResult(Callee(call))) call->set_type(module_.VoidType());
    if (CallOp(call).arguments().size() != parameters.size()) return;
    ReplaceArguments(module_, call, [&](Inst* argument, uint32_t index, std::vector<Operand>& operands) {
      if (needs_.Keeps(parameters[index])) operands.emplace_back(argument);
    });
  }

  Module& module_;
  Needs needs_;
  bool changed_ = false;
};

}  // namespace

std::optional<std::vector<uint32_t>> WithoutUnusedCode(const std::vector<uint32_t>& words,
                                                       std::span<const std::string> wanted_entries) {
  try {
    Module module;
    ReadLiveCode(std::span(&words, 1), wanted_entries, module);
    const bool is_plain_shader = !module.from_kernel && !module.from_rust_gpu && !module.from_zig &&
                                 !module.values_are_bytes && !module.MentionsZombies();
    if (!is_plain_shader) return std::nullopt;
    const bool had_undefined_outputs = EraseUndefinedOutputs(module);
    if (Pruner(module).Run() || had_undefined_outputs) return WriteModule(module);
  } catch (const FatalError&) {
    // It is not even well formed, which the first try has reported.
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace spvlegal
