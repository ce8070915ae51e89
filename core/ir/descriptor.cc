#include "core/ir/descriptor.h"

#include "core/ir/query.h"

namespace spvlegal {
namespace {

DescriptorKind KindOfImage(const ImageType& image, DescriptorKind if_sampled) {
  if (image.dim == spv::DimSubpassData) return DescriptorKind::kInputAttachment;
  if (image.dim == spv::DimBuffer) {
    return image.is_storage ? DescriptorKind::kStorageTexelBuffer : DescriptorKind::kUniformTexelBuffer;
  }
  return image.is_storage ? DescriptorKind::kStorageImage : if_sampled;
}

DescriptorKind KindOfHandle(const Inst* type) {
  switch (type->op()) {
    case spv::OpTypeSampler: return DescriptorKind::kSampler;
    case spv::OpTypeImage: return KindOfImage(ImageType(type), DescriptorKind::kSampledImage);
    case spv::OpTypeSampledImage: return KindOfImage(ImageType(type->arg(0)), DescriptorKind::kCombinedImageSampler);
    case spv::OpTypeAccelerationStructureKHR: return DescriptorKind::kAccelerationStructure;
    default: return DescriptorKind::kOther;
  }
}

}  // namespace

std::optional<DescriptorKind> DescriptorKindOf(const Inst* variable) {
  const Inst* element = InnermostElement(Pointee(variable->type()));
  switch (StorageOf(variable)) {
    case spv::StorageClassStorageBuffer: return DescriptorKind::kStorageBuffer;
    case spv::StorageClassUniform:
      return element->Has(spv::DecorationBufferBlock) ? DescriptorKind::kStorageBuffer : DescriptorKind::kUniformBuffer;
    case spv::StorageClassUniformConstant: return KindOfHandle(element);
    default: return std::nullopt;
  }
}

std::string_view DescriptorKindName(DescriptorKind kind) {
  switch (kind) {
    case DescriptorKind::kSampler: return "sampler";
    case DescriptorKind::kCombinedImageSampler: return "combined image sampler";
    case DescriptorKind::kSampledImage: return "sampled image";
    case DescriptorKind::kStorageImage: return "storage image";
    case DescriptorKind::kUniformTexelBuffer: return "uniform texel buffer";
    case DescriptorKind::kStorageTexelBuffer: return "storage texel buffer";
    case DescriptorKind::kUniformBuffer: return "uniform buffer";
    case DescriptorKind::kStorageBuffer: return "storage buffer";
    case DescriptorKind::kInputAttachment: return "input attachment";
    case DescriptorKind::kAccelerationStructure: return "acceleration structure";
    case DescriptorKind::kOther: break;
  }
  return "resource";
}

bool MayBeBufferArray(const Inst* variable) {
  const spv::StorageClass storage = StorageOf(variable);
  return (storage == spv::StorageClassStorageBuffer || storage == spv::StorageClassUniform) &&
         IsArray(Pointee(variable->type()));
}

Inst* InnermostElement(Inst* type) {
  while (IsArray(type)) type = type->arg(0);
  return type;
}

}  // namespace spvlegal
