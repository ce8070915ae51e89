#include "passes/target/unlisted_needs.h"

#include <algorithm>
#include <optional>

#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/target/variable_pointers.h"
#include "passes/target/vulkan_features.h"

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

}  // namespace

void UnlistedNeeds::VisitGlobal(const Inst* global, const Inst* where) {
  switch (global->op()) {
    case spv::OpTypeInt:
    case spv::OpTypeFloat:
      if (BitWidth(global) == 64)
        requirements_.Need(IsInt(global) ? spv::CapabilityInt64 : spv::CapabilityFloat64, where);
      return;
    case spv::OpTypeImage: return VisitImageType(global, where);
    case spv::OpVariable:
      if (DescriptorKindOf(global) && IsRuntimeArray(VariableOp(global).pointee())) {
        requirements_.Need(spv::CapabilityRuntimeDescriptorArray, where);
      }
      return;
    case spv::OpExtInstImport:
      if (global->name().starts_with("SPV_AMD_")) requirements_.NeedExtension(global->name(), where);
      if (global->name().starts_with("NonSemantic.") && module_.version < SpirvVersion(6)) {
        requirements_.NeedExtension("SPV_KHR_non_semantic_info", where);
      }
      return;
    default: return;
  }
}

void UnlistedNeeds::VisitImageType(const Inst* type, const Inst* where) {
  const ImageType image(type);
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

void UnlistedNeeds::VisitInst(const Inst* inst, const Inst* where) {
  // They are never added, only kept.
  ForEachVariablePointer(inst, [&](const Inst* pointer) {
    if (const auto capability = DeclaredCapabilityFor(module_, pointer)) requirements_.Need(*capability, where);
  });
  switch (inst->op()) {
    case spv::OpLoad:
    case spv::OpStore: return;
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain: return VisitDescriptorIndex(inst);
    case spv::OpExtInst:
      if (IsInterpolation(inst)) requirements_.Need(spv::CapabilityInterpolationFunction, inst);
      return;
    case spv::OpImageRead:
    case spv::OpImageSparseRead:
    case spv::OpImageWrite: return VisitImageAccess(inst);
    case spv::OpSDot:
    case spv::OpSDotAccSat:
    case spv::OpSUDot:
    case spv::OpSUDotAccSat:
    case spv::OpUDot:
    case spv::OpUDotAccSat: return VisitDotProduct(inst);
    default: break;
  }
  const grammar::OpClass op_class = grammar::ClassOf(inst->op());
  if (op_class == grammar::OpClass::kAtomic) VisitAtomic(inst);
  if (op_class == grammar::OpClass::kGroup) VisitGroupOperation(inst);
}

void UnlistedNeeds::VisitImageAccess(const Inst* access) {
  const ImageType image(ImageOp(access).image()->type());
  if (!image.is_storage || image.format != spv::ImageFormatUnknown) return;
  requirements_.Need(access->op() == spv::OpImageWrite ? spv::CapabilityStorageImageWriteWithoutFormat
                                                       : spv::CapabilityStorageImageReadWithoutFormat,
                     access);
}

void UnlistedNeeds::VisitGroupOperation(const Inst* inst) {
  if (IsSubgroupArithmetic(inst->op()) && GroupOp(inst).operation() <= spv::GroupOperationExclusiveScan) {
    requirements_.Need(spv::CapabilityGroupNonUniformArithmetic, inst);
  }
  if (IsUniformGroupOperation(inst->op()) && std::ranges::count(module_.extensions, kBallotExtension) != 0) {
    requirements_.NeedExtension(kBallotExtension, inst);
  }
}

void UnlistedNeeds::VisitDotProduct(const Inst* inst) {
  const Inst* type = BinaryOp(inst).left()->type();
  const bool is_4x8 = Lanes(type) == 4 && BitWidth(type) == 8;
  const spv::Capability for_vectors = is_4x8 ? spv::CapabilityDotProductInput4x8Bit : spv::CapabilityDotProductInputAll;
  requirements_.Need(IsVector(type) ? for_vectors : spv::CapabilityDotProductInput4x8BitPacked, inst);
}

void UnlistedNeeds::VisitAtomic(const Inst* atomic) {
  if (!IsPointer(AccessedPointer(atomic)->type())) return;
  const Inst* type = Pointee(AccessedPointer(atomic)->type());
  if (IsInt(type) && BitWidth(type) == 64) requirements_.Need(spv::CapabilityInt64Atomics, atomic);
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

void UnlistedNeeds::VisitDescriptorIndex(const Inst* chain) {
  const Inst* base = ChainOp(chain).base();
  if (base->parent() || base->op() != spv::OpVariable || chain->size() <= ChainOp::kFirstIndex) return;
  if (!IsArray(Pointee(base->type())) || IsConstant(chain->arg(ChainOp::kFirstIndex))) return;
  const std::optional<IndexingCapabilities> needed =
      CapabilitiesToIndex(DescriptorKindOf(base).value_or(DescriptorKind::kOther));
  if (!needed) return;
  const bool is_non_uniform =
      chain->Has(spv::DecorationNonUniform) || chain->arg(ChainOp::kFirstIndex)->Has(spv::DecorationNonUniform);
  requirements_.Need(is_non_uniform ? needed->non_uniform : needed->dynamic, chain);
}

}  // namespace spvlegal
