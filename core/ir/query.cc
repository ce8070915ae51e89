#include "core/ir/query.h"

#include <algorithm>

#include "core/diagnostics/diagnostic.h"
#include "core/grammar/grammar.h"
#include "core/grammar/recent.h"
#include "core/ir/demangle.h"
#include "core/ir/module.h"
#include "core/ir/views.h"
#include "core/limits.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {

std::optional<uint64_t> PartCount(const Inst* composite_type) {
  switch (composite_type->op()) {
    case spv::OpTypeStruct: return composite_type->size();
    case spv::OpTypeArray: return ConstantBits(composite_type->arg(1));
    case spv::OpTypeVector:
    case spv::OpTypeMatrix: return composite_type->literal(1);
    default: return std::nullopt;
  }
}

void RefuseParts(std::string_view what) {
  throw FatalError(Code::kLimit, std::string(what) + " is past the limit of " + std::to_string(limits::kValueParts) +
                                     " parts, or has no fixed length");
}

uint32_t PartsToCopy(const Inst* composite_type, std::string_view what) {
  const uint64_t count = PartCount(composite_type).value_or(UINT64_MAX);
  if (count > limits::kValueParts) RefuseParts(what);
  return static_cast<uint32_t>(count);
}

bool IsType(const Inst* inst) { return grammar::ClassOf(inst->op()) == grammar::OpClass::kType; }

bool IsConstant(const Inst* inst) {
  return !inst->parent() && (inst->op() == spv::OpUndef || grammar::ClassOf(inst->op()) == grammar::OpClass::kConstant);
}

bool IsSpecConstant(const Inst* inst) {
  return (inst->op() >= spv::OpSpecConstantTrue && inst->op() <= spv::OpSpecConstantOp) ||
         inst->op() == spv::OpSpecConstantCompositeReplicateEXT;
}

std::optional<uint64_t> ConstantBits(const Inst* inst) {
  const spv::Op op = inst->op();
  if (op < spv::OpConstantTrue || op > spv::OpConstant || !inst->zombie().empty()) return std::nullopt;
  if (op != spv::OpConstant) return op == spv::OpConstantTrue ? 1 : 0;
  if (inst->size() > 2) return std::nullopt;
  const uint64_t high = inst->size() == 2 ? inst->literal(1) : 0;
  return ((high << 32) | inst->literal(0)) & LowBits(BitWidth(inst->type()));
}

std::optional<int64_t> SignedConstant(const Inst* inst) {
  const std::optional<uint64_t> bits = ConstantBits(inst);
  if (!bits || !IsInt(inst->type())) return std::nullopt;
  return SignExtend(*bits, BitWidth(inst->type()));
}

bool HasAttribute(const Inst* parameter, spv::FunctionParameterAttribute attribute) {
  return std::ranges::any_of(parameter->decorations(), [&](const Decoration& decoration) {
    return decoration.kind == spv::DecorationFuncParamAttr &&
           decoration.operands[0].literal() == static_cast<uint32_t>(attribute);
  });
}

bool IsCopiedByCallee(const Inst* parameter) {
  return IsPointer(parameter->type()) && HasAttribute(parameter, spv::FunctionParameterAttributeByVal);
}

bool IsAtomic(spv::Op op) { return grammar::ClassOf(op) == grammar::OpClass::kAtomic; }

bool IsTerminator(spv::Op op) {
  switch (op) {
    case spv::OpBranch:
    case spv::OpBranchConditional:
    case spv::OpSwitch:
    case spv::OpKill:
    case spv::OpReturn:
    case spv::OpReturnValue:
    case spv::OpUnreachable:
    case spv::OpTerminateInvocation:
    case spv::OpIgnoreIntersectionKHR:
    case spv::OpTerminateRayKHR:
    case spv::OpEmitMeshTasksEXT: return true;
    default: return op == recent::kOpAbortKhr;
  }
}

Inst* TypeAfterIndices(const Inst* chain, uint32_t end) {
  if (!IsPointer(chain->arg(0)->type())) return nullptr;
  Inst* type = Pointee(chain->arg(0)->type());
  for (uint32_t i = IsPtrAccessChain(chain->op()) ? 2 : 1; i < end; ++i) {
    const uint64_t index = ConstantBits(chain->arg(i)).value_or(UINT64_MAX);
    if (!IsComposite(type) || (IsStruct(type) && index >= type->size())) return nullptr;
    type = PartType(type, index);
  }
  return type;
}

bool IsInterpolation(const Inst* inst) {
  if (inst->op() != spv::OpExtInst) return false;
  const ExtInstOp call(inst);
  return call.number() >= GLSLstd450InterpolateAtCentroid && call.number() <= GLSLstd450InterpolateAtOffset &&
         call.set_name() == "GLSL.std.450";
}

bool TakesNoContraction(spv::Op op, Inst* type) {
  switch (op) {
    case spv::OpConvertFToS:
    case spv::OpConvertFToU:
    case spv::OpConvertSToF:
    case spv::OpConvertUToF:
    case spv::OpDot:
    case spv::OpFAdd:
    case spv::OpFConvert:
    case spv::OpFDiv:
    case spv::OpFMul:
    case spv::OpFNegate:
    case spv::OpFSub:
    case spv::OpVectorTimesScalar: return true;
    case spv::OpExtInst: return IsFloat(ScalarOf(type));
    default: return false;
  }
}

uint32_t AlignedOperand(const Inst* inst, uint32_t position) {
  const bool aligned = position < inst->size() && (inst->literal(position) & spv::MemoryAccessAlignedMask) != 0;
  return aligned ? inst->literal(position + 1) : 0;
}

std::optional<Linkage> LinkageOf(const Inst* inst) {
  const Decoration* decoration = inst->FindDecoration(spv::DecorationLinkageAttributes);
  if (!decoration) return std::nullopt;
  return Linkage{DecodeString(decoration->operands),
                 static_cast<spv::LinkageType>(decoration->operands.back().literal())};
}

std::string DisplayName(const Inst* inst) {
  if (!inst->name().empty()) return Demangled(inst->name());
  if (const std::optional<Linkage> linkage = LinkageOf(inst)) return Demangled(linkage->symbol);
  // A block variable often has no name of its own.
  if (inst->op() == spv::OpVariable && !Pointee(inst->type())->name().empty()) {
    return std::string(Pointee(inst->type())->name());
  }
  return inst->op() == spv::OpFunction ? "<unnamed function>" : "<unnamed>";
}

}  // namespace spvlegal
