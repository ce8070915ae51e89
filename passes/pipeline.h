#ifndef SPVLEGAL_PASSES_PIPELINE_H_
#define SPVLEGAL_PASSES_PIPELINE_H_

#include <span>

#include "core/pass/pass_manager.h"

namespace spvlegal {

// All passes, in the order that legalizes a module. A pass that runs twice is listed twice, under one name.
std::span<const Pass> Pipeline();

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_PIPELINE_H_
