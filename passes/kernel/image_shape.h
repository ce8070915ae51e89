#ifndef SPVLEGAL_PASSES_KERNEL_IMAGE_SHAPE_H_
#define SPVLEGAL_PASSES_KERNEL_IMAGE_SHAPE_H_

#include <cstdint>

#include "core/ir/inst.h"

namespace spvlegal {

// The operands of an OpTypeImage of the OpenCL flavour.
struct ImageShape {
  explicit ImageShape(const Inst* type)
      : dim(static_cast<spv::Dim>(type->literal(1))),
        axes(dim == spv::Dim1D || dim == spv::DimBuffer ? 1 : 2 + static_cast<uint32_t>(dim == spv::Dim3D)),
        is_arrayed(type->literal(3) != 0),
        is_multisampled(type->literal(4) != 0),
        access(type->size() > 7 ? static_cast<spv::AccessQualifier>(type->literal(7)) : spv::AccessQualifierReadOnly) {}

  // Of a coordinate or a size.
  uint32_t lanes() const { return axes + (is_arrayed ? 1 : 0); }
  // The others are storage images.
  bool is_sampled() const { return access == spv::AccessQualifierReadOnly; }
  bool has_levels() const { return is_sampled() && dim != spv::DimBuffer && !is_multisampled; }

  spv::Dim dim;
  uint32_t axes;
  bool is_arrayed;
  bool is_multisampled;
  spv::AccessQualifier access;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_IMAGE_SHAPE_H_
