// What has to be read from LLVM's assembly, or changed there, before it becomes SPIR-V.
#ifndef SPVLEGAL_CLI_CLSPV_LLVM_TEXT_H_
#define SPVLEGAL_CLI_CLSPV_LLVM_TEXT_H_

#include <string>
#include <string_view>
#include <vector>

namespace spvlegal::clspv {

// For each kernel, the types and the qualifiers of its parameters, as the strings that the LLVM translator has for
// them.
std::vector<std::string> ArgumentStrings(std::string_view text);

// What a hidden function's name has in place of "_Z".
inline constexpr std::string_view kHiddenPrefix = "_Y";

// clang's SPIR-V back end mistranslates some of OpenCL C's functions. Under another name they stay calls, which
// spvlegal translates. Returns their new names.
std::vector<std::string> HideMistranslatedCalls(std::string& text);

}  // namespace spvlegal::clspv

#endif  // SPVLEGAL_CLI_CLSPV_LLVM_TEXT_H_
