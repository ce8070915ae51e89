// The file of a compiled object or a library: SPIR-V modules that are yet to be linked. It starts like LLVM bitcode,
// since clvk takes no other.
#ifndef SPVLEGAL_CLI_CLSPV_OBJECT_H_
#define SPVLEGAL_CLI_CLSPV_OBJECT_H_

#include <string>
#include <string_view>
#include <vector>

#include "cli/clspv/spirv_edits.h"

namespace spvlegal::clspv {

bool IsObject(std::string_view bytes);
std::string PackObject(const std::vector<Words>& modules);
// Throws std::runtime_error if it is cut short.
std::vector<Words> UnpackObject(std::string_view bytes);

}  // namespace spvlegal::clspv

#endif  // SPVLEGAL_CLI_CLSPV_OBJECT_H_
