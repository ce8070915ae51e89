#ifndef SPVLEGAL_PASSES_KERNEL_IMAGE_SHAPE_H_
#define SPVLEGAL_PASSES_KERNEL_IMAGE_SHAPE_H_

#include <cstdint>

#include "core/ir/descriptor.h"
#include "core/ir/inst.h"

namespace spvlegal {

// The operands of an OpTypeImage of the OpenCL flavour.
struct ImageShape {
  static constexpr uint32_t kAccessOperand = 7;

  explicit ImageShape(const Inst* type)
      : dim(ImageType(type).dim),
        axes(dim == spv::Dim1D || dim == spv::DimBuffer ? 1 : 2 + static_cast<uint32_t>(dim == spv::Dim3D)),
        is_arrayed(ImageType(type).arrayed),
        is_multisampled(ImageType(type).multisampled),
        access(type->size() > kAccessOperand ? static_cast<spv::AccessQualifier>(type->literal(kAccessOperand))
                                             : spv::AccessQualifierReadOnly) {}

  // Of a coordinate or a size.
  uint32_t lanes() const { return axes + (is_arrayed ? 1 : 0); }
  // The others are storage images.
  bool is_sampled() const { return access == spv::AccessQualifierReadOnly; }
  bool has_levels() const { return is_sampled() && dim != spv::DimBuffer && !is_multisampled; }
  // Vulkan takes coordinates in texels only for plain 1D and 2D images.
  bool needs_normalized() const { return is_arrayed || axes == 3; }

  spv::Dim dim;
  uint32_t axes;
  bool is_arrayed;
  bool is_multisampled;
  spv::AccessQualifier access;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_IMAGE_SHAPE_H_
