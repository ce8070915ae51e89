#include "core/ir/effects.h"

#include <algorithm>

#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal {
namespace {

constexpr Effects kNone = {};
constexpr Effects kPartial = {.may_fault = true};
constexpr Effects kRead = {.reads = true, .may_fault = true};
constexpr Effects kDerivative = {.is_convergent = true, .takes_derivatives = true};
constexpr Effects kSample = {.reads = true, .is_convergent = true, .takes_derivatives = true, .may_fault = true};
constexpr Effects kAnything = {.reads = true, .is_observable = true, .may_fault = true};
constexpr Effects kCollective = {.reads = true, .is_observable = true, .is_convergent = true, .may_fault = true};

bool IsMathOnValues(const Inst* inst) {
  const ExtInstOp call(inst);
  const bool is_math =
      call.set_name() == "GLSL.std.450" || (call.set_name() == "OpenCL.std" && call.number() != OpenCLLIB::Printf);
  return is_math && std::ranges::none_of(call.arguments(), [](Operand operand) {
           return operand.is_id() && IsPointer(operand.id()->type());
         });
}

}  // namespace

Effects EffectsOf(spv::Op op) {
  switch (op) {
    case spv::OpAccessChain:
    case spv::OpImageTexelPointer:
    case spv::OpInBoundsAccessChain:
    case spv::OpInBoundsPtrAccessChain:
    case spv::OpPhi:
    case spv::OpPtrAccessChain:
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpUndef:
    case spv::OpVariable: return kNone;

    case spv::OpArrayLength:  // The buffer may not be bound.
    case spv::OpPtrDiff:
    case spv::OpSDiv:
    case spv::OpSMod:
    case spv::OpSRem:
    case spv::OpUDiv:
    case spv::OpUMod:
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic: return kPartial;

    case spv::OpImageQueryLod:
    case spv::OpImageSampleDrefImplicitLod:
    case spv::OpImageSampleImplicitLod:
    case spv::OpImageSampleProjDrefImplicitLod:
    case spv::OpImageSampleProjImplicitLod:
    case spv::OpImageSparseSampleDrefImplicitLod:
    case spv::OpImageSparseSampleImplicitLod: return kSample;

    case spv::OpBeginInvocationInterlockEXT:
    case spv::OpCooperativeMatrixLoadKHR:
    case spv::OpCooperativeMatrixStoreKHR:
    case spv::OpEmitMeshTasksEXT:
    case spv::OpEndInvocationInterlockEXT:
    case spv::OpSetMeshOutputsEXT: return kCollective;
    case spv::OpCooperativeMatrixMulAddKHR: return {.is_convergent = true};

    case spv::OpImageWrite:
    case spv::OpMemoryBarrier: return kAnything;
    default: break;
  }
  switch (grammar::ClassOf(op)) {
    case grammar::OpClass::kComputation: return kNone;
    case grammar::OpClass::kDerivative: return kDerivative;
    case grammar::OpClass::kImage: return kRead;
    case grammar::OpClass::kBarrier:
    case grammar::OpClass::kGroup: return kCollective;
    default: return kAnything;
  }
}

Effects EffectsOf(const Inst* inst) {
  if (inst->op() == spv::OpLoad) return LoadOp(inst).is_volatile() ? kAnything : kRead;
  if (inst->op() == spv::OpExtInst) return IsMathOnValues(inst) ? kNone : kAnything;
  Effects effects = EffectsOf(inst->op());
  effects.is_observable |= !inst->type();
  return effects;
}

}  // namespace spvlegal
