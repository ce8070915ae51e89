#include "api/emit.h"

#include <array>
#include <cstdio>

namespace spvlegal {
namespace {

// FNV-1a, by words.
uint64_t Hash(std::span<const uint32_t> words) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const uint32_t word : words) hash = (hash ^ word) * 0x100000001B3;
  return hash;
}

}  // namespace

std::string EmitCHeader(std::span<const uint32_t> words, const std::string& symbol) {
  constexpr size_t kWordsPerLine = 8;
  // Two modules with one symbol must clash, or a program that includes both would silently get the first.
  const std::string guard = "SPVLEGAL_MODULE_" + symbol + "_" + std::to_string(Hash(words));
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
