#ifndef SPVLEGAL_CORE_IR_STAGE_H_
#define SPVLEGAL_CORE_IR_STAGE_H_

#include <string>

#include "core/grammar/grammar.h"
#include "core/ir/descriptor.h"
#include "core/ir/module.h"
#include "core/ir/query.h"

namespace spvlegal {

// Compute, task and mesh shaders.
inline bool HasWorkgroups(spv::ExecutionModel model) {
  return model == spv::ExecutionModelGLCompute || model == spv::ExecutionModelTaskEXT ||
         model == spv::ExecutionModelMeshEXT || model == spv::ExecutionModelTaskNV ||
         model == spv::ExecutionModelMeshNV;
}

inline bool HasWorkgroupScope(spv::ExecutionModel model) {
  return HasWorkgroups(model) || model == spv::ExecutionModelTessellationControl;
}

// Whether an operand of OpSetMeshOutputsEXT, 0 for the vertices or 1 for the primitives, is a constant past what the
// entry point declares.
inline bool IsPastMeshLimit(const EntryPoint& entry, const Inst* set_outputs, uint32_t operand) {
  if (entry.model != spv::ExecutionModelMeshEXT) return false;
  const ExecutionMode* limit =
      entry.FindMode(operand == 0 ? spv::ExecutionModeOutputVertices : spv::ExecutionModeOutputPrimitivesEXT);
  return limit && ConstantBits(set_outputs->operands()[operand].id()) > limit->operands.front().literal();
}

inline bool TracesRays(spv::ExecutionModel model) {
  return model >= spv::ExecutionModelRayGenerationKHR && model <= spv::ExecutionModelCallableKHR;
}

inline bool IsStageVariable(const Inst* inst) {
  return inst->op() == spv::OpVariable &&
         (StorageOf(inst) == spv::StorageClassInput || StorageOf(inst) == spv::StorageClassOutput);
}

// Of a variable: it is a built-in, or a block of them.
inline bool IsBuiltIn(const Inst* variable) {
  return variable->Has(spv::DecorationBuiltIn) ||
         InnermostElement(Pointee(variable->type()))->Has(spv::DecorationBuiltIn, 0);
}

// "the Vertex entry point `main`", for messages.
inline std::string DescribeEntryPoint(const EntryPoint& entry) {
  return "the " + std::string(grammar::EnumerantName(grammar::Kind::kExecutionModel, entry.model)) + " entry point `" +
         entry.name + "`";
}

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_STAGE_H_
