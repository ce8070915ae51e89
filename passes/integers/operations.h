// What each integer instruction computes, for one lane, in terms of limbs.
#ifndef SPVLEGAL_PASSES_INTEGERS_OPERATIONS_H_
#define SPVLEGAL_PASSES_INTEGERS_OPERATIONS_H_

#include <vector>

#include "passes/integers/limbs.h"
#include "passes/integers/routines.h"

namespace spvlegal {

// An operand or a result: an integer as limbs, or any other scalar as it is.
struct Scalar {
  Number number;
  Inst* other = nullptr;
};

// The number of a GLSL.std.450 instruction, or 0.
uint32_t GlslNumber(const Inst* inst);

// Whether ComputeLane knows the instruction.
bool IsLimbOperation(const Inst* inst);

// Whether the instruction gives sizes of an image, which fit a word whatever their type.
bool IsImageQuery(const Inst* inst);

// Whether Vulkan has the instruction for 32-bit integers only.
bool IsWordOnly(const Inst* inst);

// `operands` has an entry, maybe an empty one, for each operand of `inst`. Gives two results for extended arithmetic.
std::vector<Scalar> ComputeLane(Limbs& limbs, Routines& routines, const Inst* inst,
                                const std::vector<Scalar>& operands);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_OPERATIONS_H_
