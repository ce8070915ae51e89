#ifndef SPVLEGAL_CORE_ANALYSIS_UNAVOIDABLE_H_
#define SPVLEGAL_CORE_ANALYSIS_UNAVOIDABLE_H_

#include "core/ir/module.h"

namespace spvlegal {

// The blocks that every invocation of some entry point runs. A test may keep the program away from any other.
InstMap<bool> FindUnavoidableBlocks(const Module& module);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_ANALYSIS_UNAVOIDABLE_H_
