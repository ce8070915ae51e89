// Questions about types, constants and instructions.
#ifndef SPVLEGAL_CORE_IR_QUERY_H_
#define SPVLEGAL_CORE_IR_QUERY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/ir/inst.h"

namespace spvlegal {

constexpr uint64_t LowBits(uint32_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

constexpr int64_t SignExtend(uint64_t bits, uint32_t width) {
  return width >= 64 ? static_cast<int64_t>(bits) : static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

// Types. The predicates take null, the type of an instruction without a result.
inline bool Is(const Inst* inst, spv::Op op) { return inst && inst->op() == op; }
inline bool IsVoid(const Inst* type) { return Is(type, spv::OpTypeVoid); }
inline bool IsBool(const Inst* type) { return Is(type, spv::OpTypeBool); }
inline bool IsInt(const Inst* type) { return Is(type, spv::OpTypeInt); }
inline bool IsFloat(const Inst* type) { return Is(type, spv::OpTypeFloat); }
inline bool IsScalar(const Inst* type) { return IsInt(type) || IsFloat(type) || IsBool(type); }
inline bool IsVector(const Inst* type) { return Is(type, spv::OpTypeVector); }
inline bool IsMatrix(const Inst* type) { return Is(type, spv::OpTypeMatrix); }
inline bool IsStruct(const Inst* type) { return Is(type, spv::OpTypeStruct); }
inline bool IsRuntimeArray(const Inst* type) { return Is(type, spv::OpTypeRuntimeArray); }
// Sized or not.
inline bool IsArray(const Inst* type) { return Is(type, spv::OpTypeArray) || IsRuntimeArray(type); }
inline bool IsAggregate(const Inst* type) { return IsStruct(type) || IsArray(type); }
inline bool IsComposite(const Inst* type) { return IsAggregate(type) || IsVector(type) || IsMatrix(type); }
inline bool IsBlock(const Inst* type) {
  return type && (type->Has(spv::DecorationBlock) || type->Has(spv::DecorationBufferBlock));
}
// Whether an aggregate says where its own parts are.
inline bool HasOwnLayout(const Inst* type) {
  return IsAggregate(type) && (type->Has(spv::DecorationOffset, 0) || type->Has(spv::DecorationArrayStride));
}
inline bool IsPointer(const Inst* type) { return Is(type, spv::OpTypePointer); }
inline bool IsAnyPointer(const Inst* type) { return IsPointer(type) || Is(type, spv::OpTypeUntypedPointerKHR); }
inline bool IsSigned(const Inst* type) { return IsInt(type) && type->literal(1) != 0; }

// An image, a sampler, a sampled image or an acceleration structure.
inline bool IsHandle(const Inst* type) {
  return Is(type, spv::OpTypeImage) || Is(type, spv::OpTypeSampler) || Is(type, spv::OpTypeSampledImage) ||
         Is(type, spv::OpTypeAccelerationStructureKHR);
}

inline Inst* Pointee(const Inst* pointer_type) { return pointer_type->arg(1); }
// Of a pointer type or of a variable. In relaxed input only a variable's is reliable.
inline spv::StorageClass StorageOf(const Inst* inst) { return static_cast<spv::StorageClass>(inst->literal(0)); }
// Any pointer but a buffer device address, which is plain data.
inline bool IsLogicalPointer(const Inst* type) {
  return IsPointer(type) && StorageOf(type) != spv::StorageClassPhysicalStorageBuffer;
}
inline bool IsDeviceAddress(const Inst* type) { return IsPointer(type) && !IsLogicalPointer(type); }

// Of an array, a vector or a matrix; also the image of a sampled image.
inline Inst* ElementType(const Inst* type) { return type->arg(0); }
// Null for a runtime array.
inline Inst* ArrayLength(const Inst* array_type) { return IsRuntimeArray(array_type) ? nullptr : array_type->arg(1); }
inline Inst* ScalarOf(Inst* type) { return IsVector(type) ? type->arg(0) : type; }
inline uint32_t Lanes(const Inst* type) { return IsVector(type) ? type->literal(1) : 1; }
// Of an integer or float type, or of a vector's component.
inline uint32_t BitWidth(const Inst* type) { return (IsVector(type) ? type->arg(0) : type)->literal(0); }

// The number of members, elements, columns or lanes. None for runtime arrays and specializable lengths.
std::optional<uint64_t> PartCount(const Inst* composite_type);
inline bool IsSpecializableArray(const Inst* type) { return Is(type, spv::OpTypeArray) && !PartCount(type); }
inline bool IsOpenArray(const Inst* type) { return IsRuntimeArray(type) || IsSpecializableArray(type); }
inline Inst* PartType(const Inst* composite_type, uint64_t index) {
  return composite_type->arg(IsStruct(composite_type) ? static_cast<uint32_t>(index) : 0);
}
// Ends the run: `what` has more than limits::kValueParts.
[[noreturn]] void RefuseParts(std::string_view what);
// PartCount() of a value that has to be taken apart. Refuses too many, and an unknown number.
uint32_t PartsToCopy(const Inst* composite_type,
                     std::string_view what = "an array that has to be copied element by element");

// Constants.
bool IsType(const Inst* inst);
// Specialization constants and a module-level OpUndef included.
bool IsConstant(const Inst* inst);
bool IsSpecConstant(const Inst* inst);
// It names one constant for all its parts.
inline bool IsReplicated(const Inst* inst) {
  return inst->op() == spv::OpConstantCompositeReplicateEXT || inst->op() == spv::OpSpecConstantCompositeReplicateEXT;
}
// A composite constant whose operands are its parts, which ListedPart() gives.
inline bool ListsParts(const Inst* inst) {
  return inst->op() == spv::OpConstantComposite || inst->op() == spv::OpSpecConstantComposite || IsReplicated(inst);
}
inline Inst* ListedPart(const Inst* constant, uint32_t index) {
  return constant->arg(IsReplicated(constant) ? 0 : index);
}
// The bits of a scalar constant of up to 64 bits, zero-extended; a bool gives 0 or 1. None if it is specializable,
// or a zombie, which must not be folded away.
std::optional<uint64_t> ConstantBits(const Inst* inst);
std::optional<int64_t> SignedConstant(const Inst* inst);

// Parameters.
bool HasAttribute(const Inst* parameter, spv::FunctionParameterAttribute attribute);
// A pointer that is marked ByVal.
bool IsCopiedByCallee(const Inst* parameter);

// Instructions.
bool IsAtomic(spv::Op op);
bool IsTerminator(spv::Op op);
inline bool IsAccessChain(spv::Op op) { return op == spv::OpAccessChain || op == spv::OpInBoundsAccessChain; }
inline bool IsPtrAccessChain(spv::Op op) { return op == spv::OpPtrAccessChain || op == spv::OpInBoundsPtrAccessChain; }
// What a chain's operands before `end` lead to. Null if they do not follow the type of its base.
Inst* TypeAfterIndices(const Inst* chain, uint32_t end);
// These stay only in a module with descriptor heaps.
inline bool IsUntypedStep(spv::Op op) {
  return op == spv::OpUntypedPtrAccessChainKHR || op == spv::OpUntypedInBoundsPtrAccessChainKHR;
}
inline bool IsHeapPointer(spv::Op op) { return op == spv::OpBufferPointerEXT || op == kOpHeapCast; }
inline Function* Callee(const Inst* call) { return AsFunction(call->arg(0)); }
// One of GLSL's InterpolateAt functions.
bool IsInterpolation(const Inst* inst);
// Whether a driver may merge the instruction with its neighbours, unless it is NoContraction.
bool TakesNoContraction(spv::Op op, Inst* type);
// The Aligned operand of a memory-access mask that starts at `position`, or 0.
uint32_t AlignedOperand(const Inst* inst, uint32_t position);

struct Linkage {
  std::string symbol;
  spv::LinkageType type;
};
std::optional<Linkage> LinkageOf(const Inst* inst);

// The name, else the linkage symbol, else a word for what it is. For messages.
std::string DisplayName(const Inst* inst);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_QUERY_H_
