#ifndef SPVLEGAL_PASSES_INTEGERS_WIDE_VECTORS_H_
#define SPVLEGAL_PASSES_INTEGERS_WIDE_VECTORS_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

bool HasWideVectors(const Module& module);

// Needs: no OpenCL.std; no vector of more than 4 lanes in memory that the host or another stage sees.
// Establishes: no vector has more than 4 lanes. A wider one is held as an array and computed 4 lanes at a time.
// May add integer arithmetic of any width, for bitcasts.
bool SplitWideVectors(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_WIDE_VECTORS_H_
