#ifndef SPVLEGAL_DRIVER_BLAME_DECORATIONS_H_
#define SPVLEGAL_DRIVER_BLAME_DECORATIONS_H_

#include "core/ir/module.h"
#include "driver/blame/origins.h"
#include "driver/blame/rejection.h"

namespace spvlegal::blame {

// Something of the output, and what in the input it was carried over from. `in` is null if nothing was.
struct Carried {
  const Inst* out = nullptr;
  const Inst* in = nullptr;
};

// spirv-val holds a wrong decoration against the decoration itself, its target, or what uses the target. Finds the
// target, if the complaint is about decorations that the input gave it.
Carried FindMisdecorated(const Origins& origins, const Rejection& rejection);

}  // namespace spvlegal::blame

#endif  // SPVLEGAL_DRIVER_BLAME_DECORATIONS_H_
