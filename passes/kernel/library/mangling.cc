#include "passes/kernel/library/mangling.h"

#include <bit>
#include <charconv>
#include <cstddef>

namespace spvlegal {
namespace {

// Takes a length and that many characters from the front. Empty if they are not there.
std::string_view TakeName(std::string_view& text) {
  size_t length = 0;
  const char* digits_end = std::from_chars(text.data(), text.data() + text.size(), length).ptr;
  text.remove_prefix(digits_end - text.data());
  if (length > text.size()) return {};
  const std::string_view name = text.substr(0, length);
  text.remove_prefix(length);
  return name;
}

bool IsOneOf(char code, std::string_view codes) { return codes.find(code) != std::string_view::npos; }

uint32_t ScalarBytes(char code) {
  if (IsOneOf(code, "ach")) return 1;
  if (IsOneOf(code, "stD")) return 2;
  if (IsOneOf(code, "ijf")) return 4;
  return IsOneOf(code, "lmxyd") ? 8 : 0;
}

// The first type can hold no substitution, so its qualifiers are all there is to skip.
LibraryName WithFirstType(std::string_view name, std::string_view types) {
  uint8_t lanes = 1;
  while (!types.empty()) {
    const char code = types.front();
    types.remove_prefix(1);
    if (code == 'U') {
      TakeName(types);
    } else if (code == 'D' && types.starts_with('v') && types.find('_') != std::string_view::npos) {
      std::from_chars(types.data() + 1, types.data() + types.size(), lanes);
      types.remove_prefix(types.find('_') + 1);
    } else if (!IsOneOf(code, "PKVr")) {
      return {name, IsOneOf(code, "acsilx"), ScalarBytes(code) * std::bit_ceil(uint32_t{lanes})};
    }
  }
  return {name};
}

}  // namespace

std::optional<LibraryName> Demangle(std::string_view symbol) {
  if (symbol.starts_with("__")) return LibraryName{symbol};
  if (!symbol.starts_with("_Z")) return std::nullopt;
  symbol.remove_prefix(2);
  const std::string_view name = TakeName(symbol);
  if (name.empty()) return std::nullopt;
  return WithFirstType(name, symbol);
}

}  // namespace spvlegal
