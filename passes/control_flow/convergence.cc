#include "passes/control_flow/convergence.h"

#include "core/analysis/call_graph.h"
#include "core/grammar/grammar.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

bool IsConvergent(spv::Op op) {
  switch (op) {
    case spv::OpImageSampleImplicitLod:
    case spv::OpImageSampleDrefImplicitLod:
    case spv::OpImageSampleProjImplicitLod:
    case spv::OpImageSampleProjDrefImplicitLod:
    case spv::OpImageSparseSampleImplicitLod:
    case spv::OpImageSparseSampleDrefImplicitLod:
    case spv::OpImageQueryLod:
    case spv::OpCooperativeMatrixLoadKHR:
    case spv::OpCooperativeMatrixStoreKHR:
    case spv::OpCooperativeMatrixMulAddKHR:
    case spv::OpSetMeshOutputsEXT:
    case spv::OpEmitMeshTasksEXT:
    case spv::OpBeginInvocationInterlockEXT:
    case spv::OpEndInvocationInterlockEXT: return true;
    case spv::OpMemoryBarrier: return false;
    default: break;
  }
  const grammar::OpClass op_class = grammar::ClassOf(op);
  return op_class == grammar::OpClass::kDerivative || op_class == grammar::OpClass::kBarrier ||
         op_class == grammar::OpClass::kGroup;
}

}  // namespace

Convergence::Convergence(PassContext& context) {
  for (const grammar::Entry& entry : grammar::AllOps()) {
    const auto op = static_cast<spv::Op>(entry.value);
    in_module_ = in_module_ || (context.module().Mentions(op) && IsConvergent(op));
  }
  if (!in_module_) return;
  for (const Function* function : context.call_graph().callees_first()) {
    bool matters = false;
    for (const Block* block : function->blocks()) matters = matters || Matters(block);
    in_function_[function] = matters;
  }
}

bool Convergence::Matters(const Block* block) const {
  if (!in_module_) return false;
  for (const Inst* inst = block->first(); inst; inst = inst->next()) {
    if (inst->op() == spv::OpFunctionCall ? in_function_.Get(inst->arg(0)) : IsConvergent(inst->op())) return true;
  }
  return false;
}

}  // namespace spvlegal
