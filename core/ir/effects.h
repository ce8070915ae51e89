#ifndef SPVLEGAL_CORE_IR_EFFECTS_H_
#define SPVLEGAL_CORE_IR_EFFECTS_H_

#include "core/ir/inst.h"

namespace spvlegal {

// What an instruction does besides computing its result from its operands. One that has none of these can be moved,
// repeated or merged with its like.
struct Effects {
  // Its result depends on memory or an image.
  bool reads = false;
  // It has to run even if its result is unused. So does each instruction that we know nothing of.
  bool is_observable = false;
  // Its result depends on which invocations run it together.
  bool is_convergent = false;
  // Those have to be the four of a quad.
  bool takes_derivatives = false;
  // It is undefined for some operands, so it must not run where the program would not run it.
  bool may_fault = false;
};

// At worst, whatever the operands. A call is not looked into, and does not count as convergent.
Effects EffectsOf(spv::Op op);
Effects EffectsOf(const Inst* inst);

// False if the instruction can go once its result is unused.
inline bool HasEffects(const Inst* inst) { return EffectsOf(inst).is_observable; }

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_EFFECTS_H_
