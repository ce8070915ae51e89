#include "passes/target/unlisted_rules.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <string>

#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

struct IndexingCapabilities {
  spv::Capability dynamic;
  spv::Capability non_uniform;
};

std::optional<IndexingCapabilities> CapabilitiesToIndex(DescriptorKind kind) {
  switch (kind) {
    case DescriptorKind::kSampler:
    case DescriptorKind::kCombinedImageSampler:
    case DescriptorKind::kSampledImage:
      return {{spv::CapabilitySampledImageArrayDynamicIndexing, spv::CapabilitySampledImageArrayNonUniformIndexing}};
    case DescriptorKind::kStorageImage:
      return {{spv::CapabilityStorageImageArrayDynamicIndexing, spv::CapabilityStorageImageArrayNonUniformIndexing}};
    case DescriptorKind::kUniformTexelBuffer:
      return {{spv::CapabilityUniformTexelBufferArrayDynamicIndexing,
               spv::CapabilityUniformTexelBufferArrayNonUniformIndexing}};
    case DescriptorKind::kStorageTexelBuffer:
      return {{spv::CapabilityStorageTexelBufferArrayDynamicIndexing,
               spv::CapabilityStorageTexelBufferArrayNonUniformIndexing}};
    case DescriptorKind::kUniformBuffer:
      return {{spv::CapabilityUniformBufferArrayDynamicIndexing, spv::CapabilityUniformBufferArrayNonUniformIndexing}};
    case DescriptorKind::kStorageBuffer:
      return {{spv::CapabilityStorageBufferArrayDynamicIndexing, spv::CapabilityStorageBufferArrayNonUniformIndexing}};
    case DescriptorKind::kInputAttachment:
      return {
          {spv::CapabilityInputAttachmentArrayDynamicIndexing, spv::CapabilityInputAttachmentArrayNonUniformIndexing}};
    default: return std::nullopt;
  }
}

// Kernels may also use floats and pointers in specialization constants.
bool ShadersCanSpecialize(spv::Op op) {
  const bool is_integer_arithmetic = op == spv::OpSNegate || op == spv::OpIAdd || op == spv::OpISub ||
                                     op == spv::OpIMul || op == spv::OpUDiv || op == spv::OpSDiv ||
                                     (op >= spv::OpUMod && op <= spv::OpSMod);
  return is_integer_arithmetic || (op >= spv::OpUConvert && op <= spv::OpQuantizeToF16) ||
         (op >= spv::OpLogicalEqual && op <= spv::OpSLessThanEqual) ||
         (op >= spv::OpShiftRightLogical && op <= spv::OpNot) || op == spv::OpVectorShuffle ||
         op == spv::OpCompositeExtract || op == spv::OpCompositeInsert || op == spv::OpCooperativeMatrixLengthKHR ||
         op == spv::OpCooperativeMatrixLengthNV;
}

bool IsSubgroupOperation(spv::Op op) {
  return (op >= spv::OpGroupNonUniformElect && op <= spv::OpGroupNonUniformQuadSwap) ||
         op == spv::OpGroupNonUniformRotateKHR;
}

bool IsDeclaration(const Inst* inst) { return inst->op() == spv::OpVariable || inst->op() == spv::OpFunctionParameter; }

}  // namespace

void UnlistedRules::Refuse(const Inst* where, const std::string& what) {
  context_.Error(Code::kUnsupported, where, what + " has no Vulkan form");
}

void UnlistedRules::VisitGlobal(const Inst* global, const Inst* where) {
  switch (global->op()) {
    case spv::OpTypeInt:
    case spv::OpTypeFloat: return VisitNumberType(global, where);
    case spv::OpTypeVector:
      if (Lanes(global) > 4 && !context_.module().Declares(spv::CapabilityLongVectorEXT)) {
        Refuse(where, "a vector of " + std::to_string(Lanes(global)) + " components");
      }
      return;
    case spv::OpTypeImage: return VisitImageType(global, where);
    case spv::OpTypePointer:
      if (StorageOf(global) == spv::StorageClassCrossWorkgroup) Refuse(where, "the storage class CrossWorkgroup");
      if (IsDeviceAddress(global) && has_pointer_(Pointee(global)))
        Refuse(where, "a logical pointer behind a device address");
      return;
    case spv::OpVariable: return VisitVariable(global, where);
    case spv::OpSpecConstantOp: return VisitSpecConstantOp(global, where);
    case spv::OpExtInstImport:
      if (global->name().starts_with("SPV_AMD_")) requirements_.NeedExtension(global->name(), where);
      if (global->name().starts_with("NonSemantic.") && context_.module().version < SpirvVersion(6)) {
        requirements_.NeedExtension("SPV_KHR_non_semantic_info", where);
      }
      return;
    default: return;
  }
}

void UnlistedRules::VisitNumberType(const Inst* type, const Inst* where) {
  // The grammar covers floats of other encodings.
  if (IsFloat(type) && type->size() > 1) return;
  const uint32_t width = BitWidth(type);
  if (width == 64) requirements_.Need(IsInt(type) ? spv::CapabilityInt64 : spv::CapabilityFloat64, where);
  if (!std::has_single_bit(width) || width > 64 || width < (IsInt(type) ? 8 : 16)) {
    Refuse(where, (IsInt(type) ? "an integer of " : "a float of ") + std::to_string(width) + " bits");
  }
}

void UnlistedRules::VisitImageType(const Inst* type, const Inst* where) {
  const ImageType image(type);
  if (type->literal(5) == 0 || !IsScalar(image.sampled_type)) Refuse(where, "an image of unknown use or texel type");
  if (IsInt(image.sampled_type) && BitWidth(image.sampled_type) == 64) {
    requirements_.Need(spv::CapabilityInt64ImageEXT, where);
  }
  if (image.dim == spv::DimCube && image.arrayed) {
    requirements_.Need(image.is_storage ? spv::CapabilityImageCubeArray : spv::CapabilitySampledCubeArray, where);
  }
  if (!image.is_storage) return;
  if (image.dim == spv::Dim1D) requirements_.Need(spv::CapabilityImage1D, where);
  if (image.dim == spv::DimBuffer) requirements_.Need(spv::CapabilityImageBuffer, where);
  if (image.multisampled) requirements_.Need(spv::CapabilityStorageImageMultisample, where);
  if (image.multisampled && image.arrayed) requirements_.Need(spv::CapabilityImageMSArray, where);
}

void UnlistedRules::VisitVariable(const Inst* variable, const Inst* where) {
  Inst* pointee = Pointee(variable->type());
  if (DescriptorKindOf(variable) && IsRuntimeArray(pointee)) {
    requirements_.Need(spv::CapabilityRuntimeDescriptorArray, where);
  }
  if (StorageOf(variable) == spv::StorageClassUniformConstant &&
      (IsScalar(InnermostElement(pointee)) || IsComposite(InnermostElement(pointee)))) {
    Refuse(where, "the uniform `" + DisplayName(variable) + "`, which is in no buffer,");
  }
}

void UnlistedRules::VisitSpecConstantOp(const Inst* constant, const Inst* where) {
  const auto op = static_cast<spv::Op>(constant->literal(0));
  if (!ShadersCanSpecialize(op)) Refuse(where, std::string(grammar::OpName(op)) + " on specialization constants");
}

bool UnlistedRules::AppliesTo(spv::Op op) {
  return grammar::ClassOf(op) == grammar::OpClass::kAtomic || op == spv::OpExtInst || op == spv::OpImageRead ||
         op == spv::OpImageSparseRead || op == spv::OpImageWrite || op == spv::OpFunctionCall ||
         op == spv::OpPtrEqual || op == spv::OpPtrNotEqual || IsSubgroupOperation(op) ||
         (op >= spv::OpGroupAll && op <= spv::OpGroupSMax) || (op >= spv::OpSDot && op <= spv::OpSUDotAccSat);
}

void UnlistedRules::VisitCode(const Inst* inst) {
  const spv::Op op = inst->op();
  if (op == spv::OpExtInst) {
    VisitExtInst(inst);
  } else if (op == spv::OpImageRead || op == spv::OpImageSparseRead || op == spv::OpImageWrite) {
    const ImageType image(inst->arg(0)->type());
    if (!image.is_storage || image.format != spv::ImageFormatUnknown) return;
    requirements_.Need(op == spv::OpImageWrite ? spv::CapabilityStorageImageWriteWithoutFormat
                                               : spv::CapabilityStorageImageReadWithoutFormat,
                       inst);
  } else if (op == spv::OpFunctionCall) {
    for (uint32_t i = 1; i < inst->size(); ++i) {
      const Inst* argument = inst->arg(i);
      if (!IsLogicalPointer(argument->type())) continue;
      const spv::StorageClass storage = StorageOf(argument->type());
      const bool is_plain = IsDeclaration(argument) || storage == spv::StorageClassUniformConstant;
      if (!is_plain || storage == spv::StorageClassStorageBuffer) NeedVariablePointers(argument, inst);
    }
  } else if (op == spv::OpPtrEqual || op == spv::OpPtrNotEqual) {
    NeedVariablePointers(inst->arg(0), inst);
  } else if (IsSubgroupOperation(op)) {
    if (!IsSpecConstant(inst->arg(0)) && ConstantBits(inst->arg(0)) != uint64_t{spv::ScopeSubgroup}) {
      Refuse(inst, std::string(grammar::OpName(op)) + " at a scope other than Subgroup");
    }
    const bool is_arithmetic = op >= spv::OpGroupNonUniformIAdd && op <= spv::OpGroupNonUniformLogicalXor;
    if (is_arithmetic && inst->literal(1) <= spv::GroupOperationExclusiveScan) {
      requirements_.Need(spv::CapabilityGroupNonUniformArithmetic, inst);
    }
    const bool has_cluster =
        inst->size() > 3 && (op == spv::OpGroupNonUniformRotateKHR ||
                             (is_arithmetic && inst->literal(1) <= spv::GroupOperationClusteredReduce));
    if (has_cluster && (!IsConstant(inst->arg(3)) || inst->arg(3)->op() == spv::OpUndef)) {
      Refuse(inst, "a cluster size that is no constant");
    }
  } else if (op >= spv::OpGroupAll && op <= spv::OpGroupSMax) {
    // Only one vendor's extension has these, so they stay only in a shader that asked for it.
    if (std::ranges::count(context_.module().extensions, "SPV_AMD_shader_ballot") == 0) {
      Refuse(inst, std::string(grammar::OpName(op)));
    }
    requirements_.NeedExtension("SPV_AMD_shader_ballot", inst);
  } else if (op >= spv::OpSDot && op <= spv::OpSUDotAccSat) {
    const Inst* type = inst->arg(0)->type();
    const bool is_4x8 = Lanes(type) == 4 && BitWidth(type) == 8;
    const spv::Capability for_vectors =
        is_4x8 ? spv::CapabilityDotProductInput4x8Bit : spv::CapabilityDotProductInputAll;
    requirements_.Need(IsVector(type) ? for_vectors : spv::CapabilityDotProductInput4x8BitPacked, inst);
  } else {
    VisitAtomic(inst);
  }
}

void UnlistedRules::VisitAtomic(const Inst* atomic) {
  if (!IsPointer(atomic->arg(0)->type())) return;
  const Inst* type = Pointee(atomic->arg(0)->type());
  if (IsInt(type) && BitWidth(type) == 64) requirements_.Need(spv::CapabilityInt64Atomics, atomic);
  if (IsInt(type) && BitWidth(type) < 32) Refuse(atomic, "an atomic operation on an integer of less than 32 bits");
  if (!IsFloat(type)) return;
  constexpr spv::Capability kAdd[] = {spv::CapabilityAtomicFloat16AddEXT, spv::CapabilityAtomicFloat32AddEXT,
                                      spv::CapabilityAtomicFloat64AddEXT};
  constexpr spv::Capability kMinMax[] = {spv::CapabilityAtomicFloat16MinMaxEXT, spv::CapabilityAtomicFloat32MinMaxEXT,
                                         spv::CapabilityAtomicFloat64MinMaxEXT};
  const uint32_t by_width = std::min(BitWidth(type) / 32, 2U);
  if (atomic->op() == spv::OpAtomicFAddEXT) requirements_.Need(kAdd[by_width], atomic);
  if (atomic->op() == spv::OpAtomicFMinEXT || atomic->op() == spv::OpAtomicFMaxEXT) {
    requirements_.Need(kMinMax[by_width], atomic);
  }
}

void UnlistedRules::VisitExtInst(const Inst* inst) {
  const std::string_view set = inst->arg(0)->name();
  const uint32_t number = inst->literal(1);
  if (set == "GLSL.std.450") {
    if (number >= GLSLstd450InterpolateAtCentroid && number <= GLSLstd450InterpolateAtOffset) {
      requirements_.Need(spv::CapabilityInterpolationFunction, inst);
      if (StorageOf(inst->arg(2)->type()) != spv::StorageClassInput) Refuse(inst, "interpolating what is no input");
    }
  } else if (set == "OpenCL.std") {
    Refuse(inst, "this use of OpenCL's `" + std::string(grammar::OpenClInstructionName(number)) + "`");
  } else if (!set.starts_with("NonSemantic.") && !set.starts_with("SPV_AMD_")) {
    Refuse(inst, "instruction " + std::to_string(number) + " of the set `" + std::string(set) + "`");
  }
}

void UnlistedRules::VisitPointer(const Inst* pointer, const Inst* where) {
  switch (pointer->op()) {
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain: return VisitDescriptorIndex(pointer);
    case spv::OpBitcast:
    case spv::OpConvertUToPtr: return Refuse(where, "a cast to a logical pointer");
    case spv::OpConstantNull:
    case spv::OpFunction:
    case spv::OpLoad:
    case spv::OpPhi:
    case spv::OpPtrAccessChain:
    case spv::OpSelect:
    case spv::OpUndef: return NeedVariablePointers(pointer, where);
    default: return;
  }
}

void UnlistedRules::VisitDescriptorIndex(const Inst* chain) {
  const Inst* base = chain->arg(0);
  if (base->parent() || base->op() != spv::OpVariable || chain->size() < 2) return;
  if (!IsArray(Pointee(base->type())) || IsConstant(chain->arg(1))) return;
  const std::optional<IndexingCapabilities> needed =
      CapabilitiesToIndex(DescriptorKindOf(base).value_or(DescriptorKind::kOther));
  if (!needed) return;
  const bool is_non_uniform = chain->Has(spv::DecorationNonUniform) || chain->arg(1)->Has(spv::DecorationNonUniform);
  requirements_.Need(is_non_uniform ? needed->non_uniform : needed->dynamic, chain);
}

// They are never added, only kept.
void UnlistedRules::NeedVariablePointers(const Inst* pointer, const Inst* where) {
  const Module& module = context_.module();
  const spv::StorageClass storage = StorageOf(pointer->type());
  const bool in_buffer = storage == spv::StorageClassStorageBuffer;
  if ((in_buffer || storage == spv::StorageClassWorkgroup) && module.Declares(spv::CapabilityVariablePointers)) {
    requirements_.Need(spv::CapabilityVariablePointers, where);
  } else if (in_buffer && module.Declares(spv::CapabilityVariablePointersStorageBuffer)) {
    requirements_.Need(spv::CapabilityVariablePointersStorageBuffer, where);
  } else {
    Refuse(where, "this use of a pointer from " + std::string(grammar::OpName(pointer->op())));
  }
}

}  // namespace spvlegal
