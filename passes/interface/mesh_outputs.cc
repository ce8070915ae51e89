#include "passes/interface/mesh_outputs.h"

#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "core/analysis/call_graph.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/retype.h"

namespace spvlegal {
namespace {

bool IsInOutput(const Inst* pointer) {
  return IsPointer(pointer->type()) && StorageOf(pointer->type()) == spv::StorageClassOutput;
}

bool Derives(const Inst* inst) { return IsAccessChain(inst->op()) || inst->op() == spv::OpCopyObject; }

class Shadower {
 public:
  explicit Shadower(PassContext& context) : context_(context), module_(context.module()), b_(module_) {}

  bool Run() {
    const std::vector<Function*> functions = MeshFunctions();
    for (const Function* function : functions) function->ForEachInst([&](Inst* inst) { FindRead(inst); });
    if (!any_read_) return false;
    for (const Function* function : functions) function->ForEachInst([&](Inst* inst) { Mirror(inst); });
    // Barriers have to order the plain accesses to the copies, as the older model promises.
    module_.memory_model = spv::MemoryModelGLSL450;
    return true;
  }

 private:
  std::vector<Function*> MeshFunctions() {
    InstMap<bool> is_reached;
    for (const EntryPoint& entry : module_.entry_points) {
      is_reached[entry.function] |= entry.model == spv::ExecutionModelMeshEXT;
    }
    std::vector<Function*> functions;
    const CallGraph& calls = context_.call_graph();
    for (Function* function : std::views::reverse(calls.callees_first())) {
      if (!is_reached.Get(function)) continue;
      functions.push_back(function);
      for (const Inst* call : calls.CallsIn(function)) is_reached[Callee(call)] = true;
    }
    return functions;
  }

  void FindRead(const Inst* inst) {
    if (inst->op() != spv::OpLoad || !IsInOutput(AccessedPointer(inst))) return;
    Inst* variable = AccessedPointer(inst);
    while (Derives(variable)) variable = SourceOf(variable);
    if (variable->op() != spv::OpVariable || shadows_.Get(variable)) return;
    context_.Remark(inst, "workgroup memory: a mesh shader reads its output, which needs a copy");
    const VariableOp output(variable);
    Inst* shadow = module_.NewVariable(spv::StorageClassWorkgroup, output.pointee(), output.initializer());
    SetPointee(module_, shadow, Plain(output.pointee()));
    if (!variable->name().empty()) module_.SetName(shadow, std::string(variable->name()) + ".copy");
    shadows_[variable] = shadow;
    any_read_ = true;
  }

  // Without built-ins and locations.
  Inst* Plain(Inst* type) {
    if (!IsAggregate(type)) return type;
    if (Inst* known = plain_.Get(type)) return known;
    Inst* plain = WithParts(module_, type, nullptr, [&](Inst* part) { return Plain(part); });
    return plain_[type] = plain;
  }

  void Mirror(Inst* inst) {
    if (inst->op() == spv::OpControlBarrier) return OrderCopies(inst, ControlBarrierOp::kSemantics);
    if (inst->op() == spv::OpMemoryBarrier) return OrderCopies(inst, MemoryBarrierOp::kSemantics);
    if (!Derives(inst) && inst->op() != spv::OpLoad && inst->op() != spv::OpStore) return;
    Inst* shadow = shadows_.Get(SourceOf(inst));
    if (!shadow) return;
    b_.Before(inst);
    if (inst->op() == spv::OpLoad) {
      b_.Replace(inst, b_.Reshape(inst->type(), b_.Load(shadow)));
    } else if (inst->op() == spv::OpStore) {
      b_.Store(shadow, b_.Reshape(Pointee(shadow->type()), StoreOp(inst).value()));
    } else {
      Inst* part = IsAccessChain(inst->op()) ? b_.AccessChain(shadow, ChainOp(inst).indices()) : shadow;
      shadows_[inst] = part;
    }
  }

  void OrderCopies(Inst* barrier, uint32_t position) {
    const uint64_t semantics = ConstantBits(barrier->arg(position)).value_or(0);
    if ((semantics & spv::MemorySemanticsOutputMemoryMask) == 0) return;
    barrier->set_operand(position, module_.U32(semantics | spv::MemorySemanticsWorkgroupMemoryMask));
  }

  PassContext& context_;
  Module& module_;
  Builder b_;
  InstMap<Inst*> shadows_;  // Of variables, and of the pointers into them.
  InstMap<Inst*> plain_;
  bool any_read_ = false;
};

}  // namespace

bool ShadowMeshOutputs(PassContext& context) {
  const auto& entries = context.module().entry_points;
  return std::ranges::count(entries, spv::ExecutionModelMeshEXT, &EntryPoint::model) != 0 && Shadower(context).Run();
}

}  // namespace spvlegal
