#ifndef SPVLEGAL_PASSES_LAYOUT_CARRY_VALUES_H_
#define SPVLEGAL_PASSES_LAYOUT_CARRY_VALUES_H_

#include "core/pass/pass_context.h"
#include "passes/layout/carriers.h"

namespace spvlegal {

// Gives each value the carrier of its type, and makes loads, stores and copies move that.
void CarryValues(PassContext& context, const Carriers& carriers);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LAYOUT_CARRY_VALUES_H_
