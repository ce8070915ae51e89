// What the passes have to supply or remove. That the input lacks it too is no excuse.
#ifndef SPVLEGAL_DRIVER_BLAME_DUTIES_H_
#define SPVLEGAL_DRIVER_BLAME_DUTIES_H_

#include "core/ir/module.h"
#include "driver/blame/rejection.h"

namespace spvlegal::blame {

// Layouts, locations, bindings and interpolation.
bool IsDuty(spv::Decoration kind, const Inst* target);

// Whether the passes only carry an instruction of this sort along. Of the rest, the verifier knows the rules or a pass
// has to meet them.
bool IsCarriedAlong(const Inst* inst);

// Whether the passes left something undone that would explain the rejection. `subject` is what the input would be
// blamed for: the rejected instruction, or a variable that it uses.
bool IsLeftUndone(const Rejection& rejection, const Inst* subject);

}  // namespace spvlegal::blame

#endif  // SPVLEGAL_DRIVER_BLAME_DUTIES_H_
