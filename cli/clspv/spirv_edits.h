// Small changes to the SPIR-V that clang writes. Each throws std::runtime_error if the module is cut short.
#ifndef SPVLEGAL_CLI_CLSPV_SPIRV_EDITS_H_
#define SPVLEGAL_CLI_CLSPV_SPIRV_EDITS_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/clspv/flags.h"

namespace spvlegal::clspv {

using Words = std::vector<uint32_t>;

Words ToWords(std::string_view bytes);
std::string_view BytesOf(const Words& words);

void AddStrings(Words& module, const std::vector<std::string>& strings);
// Gives these imports their "_Z" back.
void RevealImports(Words& module, const std::vector<std::string>& hidden);
// To every kernel.
void AddFloatModes(Words& module, const FloatModes& modes);

}  // namespace spvlegal::clspv

#endif  // SPVLEGAL_CLI_CLSPV_SPIRV_EDITS_H_
