#ifndef SPVLEGAL_CORE_IR_CLSPV_HOST_H_
#define SPVLEGAL_CORE_IR_CLSPV_HOST_H_

#include <string_view>

#include "core/ir/module.h"
#include "core/options.h"

namespace spvlegal {

inline constexpr std::string_view kClspvReflectionSet = "NonSemantic.ClspvReflection.7";

// Whether clvk is to run the module: it has kernels, or shaders that were made from kernels for clvk.
inline bool IsForClvk(const Module& module, const PassOptions& options) {
  return options.clspv_reflection && (module.from_kernel || module.FindInstructionSet(kClspvReflectionSet));
}

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_IR_CLSPV_HOST_H_
