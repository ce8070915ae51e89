#ifndef SPVLEGAL_PASSES_LAYOUT_UNKNOWN_SIZES_H_
#define SPVLEGAL_PASSES_LAYOUT_UNKNOWN_SIZES_H_

#include <span>

#include "core/pass/pass_context.h"
#include "passes/layout/hidden_data.h"

namespace spvlegal {

// Reports each type whose size the module leaves open where a wrong guess would lose or overwrite data.
void ReportUnknownSizes(PassContext& context, const ViewGraph& graph, std::span<const Bounds> bounds,
                        std::span<const HiddenData> data);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_LAYOUT_UNKNOWN_SIZES_H_
