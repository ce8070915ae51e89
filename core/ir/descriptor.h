#ifndef SPVLEGAL_CORE_IR_DESCRIPTOR_H_
#define SPVLEGAL_CORE_IR_DESCRIPTOR_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/ir/inst.h"

namespace spvlegal {

// Vulkan's descriptor types.
enum class DescriptorKind : uint8_t {
  kSampler,
  kCombinedImageSampler,
  kSampledImage,
  kStorageImage,
  kUniformTexelBuffer,
  kStorageTexelBuffer,
  kUniformBuffer,
  kStorageBuffer,
  kInputAttachment,
  kAccelerationStructure,
  kOther,  // That of a vendor's extension.
};

// None for a variable that is no descriptor or array of them. Buffers must be wrapped in their blocks already.
std::optional<DescriptorKind> DescriptorKindOf(const Inst* variable);

constexpr bool IsWritable(DescriptorKind kind) {
  return kind == DescriptorKind::kStorageBuffer || kind == DescriptorKind::kStorageImage ||
         kind == DescriptorKind::kStorageTexelBuffer;
}

// "storage buffer", for messages.
std::string_view DescriptorKindName(DescriptorKind kind);

// A buffer variable of array type. Before the pointer stage that may also be one buffer that lacks its block.
bool MayBeBufferArray(const Inst* variable);

// The element below all levels of array, or the type itself.
Inst* InnermostElement(Inst* type);

// The operands of OpTypeImage.
struct ImageType {
  explicit ImageType(const Inst* type)
      : sampled_type(type->arg(0)),
        dim(static_cast<spv::Dim>(type->literal(1))),
        arrayed(type->literal(3) != 0),
        multisampled(type->literal(4) != 0),
        has_known_use(type->literal(5) != 0),
        is_storage(type->literal(5) == 2 && dim != spv::DimSubpassData),
        format(static_cast<spv::ImageFormat>(type->literal(6))) {}

  Inst* sampled_type;
  spv::Dim dim;
  bool arrayed;
  bool multisampled;
  bool has_known_use;  // Whether it says if it is sampled.
  bool is_storage;
  spv::ImageFormat format;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_DESCRIPTOR_H_
