#ifndef SPVLEGAL_CLI_CLSPV_FRONT_END_H_
#define SPVLEGAL_CLI_CLSPV_FRONT_END_H_

#include <string>

#include "cli/clspv/flags.h"
#include "cli/clspv/spirv_edits.h"

namespace spvlegal::clspv {

// Compiles OpenCL C, or LLVM IR, to SPIR-V of the OpenCL flavour. The tools' messages go to standard error. Throws
// std::runtime_error.
Words CompileToSpirv(const Request& request, const std::string& path);

}  // namespace spvlegal::clspv

#endif  // SPVLEGAL_CLI_CLSPV_FRONT_END_H_
