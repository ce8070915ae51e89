// The rules that hold for an input, but that the passes do not keep to between themselves or cannot break.
#include "core/grammar/grammar.h"
#include "core/grammar/recent.h"
#include "core/ir/query.h"
#include "core/verify/type_checker.h"
#include "core/verify/violation.h"

namespace spvlegal::verify {
namespace {

bool IsGroupArithmetic(spv::Op op) {
  return (op >= spv::OpGroupIAdd && op <= spv::OpGroupSMax) ||
         (op >= spv::OpGroupNonUniformIAdd && op <= spv::OpGroupNonUniformLogicalXor) ||
         (op >= spv::OpGroupIMulKHR && op <= spv::OpGroupLogicalXorKHR);
}

bool UsesRayQuery(spv::Op op) {
  return (op >= spv::OpRayQueryInitializeKHR && op <= spv::OpRayQueryGetIntersectionTypeKHR) ||
         (op >= spv::OpRayQueryGetRayTMinKHR && op <= spv::OpRayQueryGetIntersectionWorldToObjectKHR);
}

bool IsUntypedChain(spv::Op op) {
  return op == spv::OpUntypedAccessChainKHR || op == spv::OpUntypedInBoundsAccessChainKHR || IsUntypedStep(op);
}

bool MayYieldPointer(spv::Op op) {
  return op <= spv::OpPtrDiff || op == spv::OpRawAccessChainNV || op == spv::OpAllocateNodePayloadsAMDX ||
         IsHeapPointer(op) || op == spv::OpFunctionPointerCallINTEL || op == recent::kOpPoisonKhr;
}

bool DifferAtMostInSign(Inst* a, Inst* b) {
  return IsInt(ScalarOf(a)) && IsInt(ScalarOf(b)) && BitWidth(a) == BitWidth(b) && Lanes(a) == Lanes(b);
}

// Group operations, and what later versions and extensions have added.
void CheckLaterOpcode(const Operation& operation) {
  const spv::Op op = operation.op;
  Require(op < spv::OpImageSparseSampleProjImplicitLod || op > spv::OpImageSparseSampleProjDrefExplicitLod,
          "its opcode is reserved");
  Require(!IsLogicalPointer(operation.type) || MayYieldPointer(op), "its result cannot be a pointer");
  const grammar::Entry* entry = grammar::FindOp(op);
  if (entry && !entry->operands().empty() && entry->operands()[0].kind == grammar::Kind::kIdScope) {
    const Inst* scope = operation.TypeOf(0);
    if (!IsInt(scope) || BitWidth(scope) != 32) FailType("the scope", scope, "an integer of 32 bits");
  }
  if (IsGroupArithmetic(op)) {
    Require(operation.operands[1].literal() <= spv::GroupOperationExclusiveScan || operation.size() == 4,
            "its operation needs a cluster size or a ballot");
  } else if (UsesRayQuery(op)) {
    const Inst* query = operation.TypeOf(0);
    if (!IsPointer(query) || !Is(Pointee(query), spv::OpTypeRayQueryKHR))
      FailType("operand 1", query, "a pointer to a ray query");
  } else if (op == spv::OpConvertUToAccelerationStructureKHR) {
    Inst* address = operation.TypeOf(0);
    if (!IsInt(ScalarOf(address)) || BitWidth(address) * Lanes(address) != 64)
      FailType("the address", address, "64 bits of integers");
    Require(Is(operation.type, spv::OpTypeAccelerationStructureKHR), "its result is no acceleration structure");
  } else if (Is(operation.type, spv::OpTypeUntypedPointerKHR) && IsUntypedChain(op)) {
    const bool steps = IsUntypedStep(op);
    Require(!steps || StorageOf(operation.type) != spv::StorageClassUniformConstant,
            "a pointer into a descriptor heap cannot step");
    const Inst* base = operation.arg(1);
    if (!IsAnyPointer(base->type())) FailType("the base", base->type(), "a pointer");
    Require(base->op() != spv::OpVariable || StorageOf(base) == StorageOf(operation.type),
            "its base is of another storage class");
    Require(IsType(operation.arg(0)), "it names no type to index");
    WalkIndices(operation, operation.arg(0), 2, steps);
  } else if (op == spv::OpBufferPointerEXT && Is(operation.type, spv::OpTypeUntypedPointerKHR)) {
    Require(StorageOf(operation.type) == spv::StorageClassUniform ||
                StorageOf(operation.type) == spv::StorageClassStorageBuffer,
            "its result does not point into a buffer");
    Require(IsAnyPointer(operation.TypeOf(0)) && StorageOf(operation.TypeOf(0)) == spv::StorageClassUniformConstant,
            "its operand does not point into a descriptor heap");
  } else if (op == spv::OpExtInstWithForwardRefsKHR) {
    Require(operation.arg(0)->op() == spv::OpExtInstImport, "it names no instruction set");
  }
}

}  // namespace

void TypeChecker::CheckInputRules(const Operation& operation) {
  const spv::Op op = operation.op;
  if (op == spv::OpCopyMemory || op == spv::OpCopyMemorySized) {
    const CopyOperands operands = CopyOperandsOf(operation.inst);
    CheckMemoryOperands(operands.target);
    CheckMemoryOperands(operands.source);
  }
  if (op == spv::OpUDiv || op == spv::OpUMod) {
    if (IsSigned(ScalarOf(operation.type))) FailType("the result", operation.type, "unsigned");
    RequireType("operand 1", operation.TypeOf(0), operation.type);
    RequireType("operand 2", operation.TypeOf(1), operation.type);
  } else if (op >= spv::OpUConvert && op <= spv::OpFConvert && !operation.inst->block()) {
    // In code the mend pass takes this for a cast.
    Require(op == spv::OpFConvert ? operation.type != operation.TypeOf(0)
                                  : BitWidth(operation.type) != BitWidth(operation.TypeOf(0)),
            "it converts to the same width");
  } else if (op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor) {
    const Inst* value_type = op == spv::OpAtomicStore ? operation.TypeOf(3) : operation.type;
    // clang takes floats for integers here.
    if (!from_kernel_) RequireType("the value", value_type, Pointee(operation.TypeOf(0)));
    const bool compares = op == spv::OpAtomicCompareExchange || op == spv::OpAtomicCompareExchangeWeak;
    for (uint32_t i = compares ? 4 : 3; i < operation.size(); ++i)
      RequireType("the value", operation.TypeOf(i), value_type);
  } else if (!from_kernel_ && op == spv::OpCopyMemory) {
    Inst* source = Pointee(operation.TypeOf(1));
    Inst* target = Pointee(operation.TypeOf(0));
    if (!DifferAtMostInSign(source, target)) RequireType("the source", source, target);
    if (!IsDataType(target)) FailType("the target", target, "data");
  } else if (op == spv::OpVectorTimesScalar) {
    if (!IsVector(operation.type)) FailType("the result", operation.type, "a vector");
  } else if (op == spv::OpCompositeConstructReplicateEXT) {
    CheckParts(operation);
  } else if (op == spv::OpGroupAsyncCopy) {
    for (const Inst* element : {Pointee(operation.TypeOf(1)), Pointee(operation.TypeOf(2))}) {
      if (!IsDataType(element)) FailType("an element", element, "data");
    }
  } else if (op == spv::OpImageTexelPointer) {
    const Inst* address = operation.TypeOf(0);
    if (!IsPointer(address) || !Is(Pointee(address), spv::OpTypeImage))
      FailType("operand 1", address, "a pointer to an image");
    Require(IsLogicalPointer(operation.type), "a texel has no device address");
    RequireType("the texel", Pointee(operation.type), Pointee(address)->arg(0));
  } else if (op >= spv::OpGroupAll) {
    CheckLaterOpcode(operation);
  }
}

}  // namespace spvlegal::verify
