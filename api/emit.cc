#include "api/emit.h"

#include <array>
#include <cstdio>

namespace spvlegal {

std::string EmitCHeader(std::span<const uint32_t> words, const std::string& symbol) {
  constexpr size_t kWordsPerLine = 8;
  const std::string guard = "SPVLEGAL_MODULE_" + symbol;
  std::string header = "/* A SPIR-V module, written by spvlegal. */\n#ifndef " + guard + "\n#define " + guard +
                       "\n\n#include <stdint.h>\n\nstatic const uint32_t " + symbol + "[" +
                       std::to_string(words.size()) + "] = {";
  for (size_t index = 0; index < words.size(); ++index) {
    std::array<char, 16> literal{};
    std::snprintf(literal.data(), literal.size(), "0x%08x,", words[index]);
    header.append(index % kWordsPerLine == 0 ? "\n    " : " ").append(literal.data());
  }
  return header + "\n};\n\n#endif\n";
}

}  // namespace spvlegal
