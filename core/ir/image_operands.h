#ifndef SPVLEGAL_CORE_IR_IMAGE_OPERANDS_H_
#define SPVLEGAL_CORE_IR_IMAGE_OPERANDS_H_

#include <bit>
#include <cstdint>

#include "core/ir/inst.h"

namespace spvlegal {

// The other gathers compare depths.
inline bool GathersComponent(spv::Op op) { return op == spv::OpImageGather || op == spv::OpImageSparseGather; }

inline bool IsGather(spv::Op op) {
  return GathersComponent(op) || op == spv::OpImageDrefGather || op == spv::OpImageSparseDrefGather;
}

// Where an image instruction has its offset. The three kinds are neighbours in the mask, so they stand in one place.
inline uint32_t ImageOffsetPosition(const Inst* inst, uint32_t mask_position) {
  const uint32_t before = inst->literal(mask_position) & (spv::ImageOperandsConstOffsetMask - 1U);
  // Bias and Lod have one operand each, and Grad has two.
  return mask_position + 1 + std::popcount(before) + std::popcount(before & spv::ImageOperandsGradMask);
}

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_IMAGE_OPERANDS_H_
