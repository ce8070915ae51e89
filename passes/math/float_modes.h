#ifndef SPVLEGAL_PASSES_MATH_FLOAT_MODES_H_
#define SPVLEGAL_PASSES_MATH_FLOAT_MODES_H_

#include <array>

#include "core/pass/pass_context.h"

namespace spvlegal {

// What a kernel's fast-math flags allow for each float instruction: its own, else the default of all the entry points
// that reach it, else nothing. `--fast-math` allows all.
class FloatModes {
 public:
  explicit FloatModes(PassContext& context);

  bool MayContract(const Inst* inst) const { return Allows(inst, spv::FPFastMathModeAllowContractMask); }
  // This is all that Vulkan does to an instruction without NoContraction.
  bool MayReorder(const Inst* inst) const {
    return MayContract(inst) && Allows(inst, spv::FPFastMathModeAllowReassocMask);
  }
  bool MayApproximate(const Inst* inst) const { return Allows(inst, spv::FPFastMathModeAllowTransformMask); }
  bool IgnoresSpecialValues(const Inst* inst) const;

 private:
  // The flags that are not given, for halves, floats and doubles.
  using Denied = std::array<uint32_t, 3>;

  bool Allows(const Inst* inst, uint32_t flags) const;

  bool allows_all_;
  InstMap<Denied> denied_;  // By function.
  InstMap<bool> has_default_;
};

inline bool IsFloatComparison(spv::Op op) { return op >= spv::OpFOrdEqual && op <= spv::OpFUnordGreaterThanEqual; }

// The width of the float that an instruction makes, or else of the one that it starts from. 0 if there is none.
uint32_t FloatWidthOf(const Inst* inst);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_MATH_FLOAT_MODES_H_
