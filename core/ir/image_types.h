#ifndef SPVLEGAL_CORE_IR_IMAGE_TYPES_H_
#define SPVLEGAL_CORE_IR_IMAGE_TYPES_H_

#include "core/ir/descriptor.h"
#include "core/ir/query.h"

namespace spvlegal {

// Of two image types: all but their texels, their format and Depth.
inline bool HaveSameShape(const Inst* a, const Inst* b) {
  const ImageType x(a);
  const ImageType y(b);
  return x.dim == y.dim && x.arrayed == y.arrayed && x.multisampled == y.multisampled && x.has_known_use &&
         y.has_known_use && x.is_storage == y.is_storage;
}

// Whether two types of images, or of sampled images, differ at most in their format and in Depth. HLSL states neither
// for a local or a parameter, so its compilers guess. Those of the resource hold.
inline bool AreAlikeImages(const Inst* a, const Inst* b) {
  if (a == b) return true;
  if (Is(a, spv::OpTypeSampledImage) && Is(b, spv::OpTypeSampledImage)) {
    a = ElementType(a);
    b = ElementType(b);
  }
  return Is(a, spv::OpTypeImage) && Is(b, spv::OpTypeImage) && ElementType(a) == ElementType(b) && HaveSameShape(a, b);
}

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_IMAGE_TYPES_H_
