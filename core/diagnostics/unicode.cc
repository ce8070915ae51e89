#include "core/diagnostics/unicode.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>

#include "utf8proc.h"

namespace spvlegal {
namespace {

struct Range {
  uint32_t first;
  uint32_t last;
};

constexpr auto kControls = std::to_array<Range>(
    {{0, 0x1F}, {0x7F, 0x9F}, {0x61C, 0x61C}, {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2066, 0x2069}});

bool IsControl(uint32_t point) {
  return std::ranges::any_of(kControls, [&](Range range) { return point >= range.first && point <= range.last; });
}

Glyph Escape(uint32_t value, bool is_byte) {
  std::array<char, 16> escape{};
  const size_t length = std::snprintf(escape.data(), escape.size(), is_byte ? "\\x%02x" : "\\u{%x}", value);
  return {escape.data(), length, 1};
}

}  // namespace

Glyph TakeGlyph(std::string_view& text) {
  utf8proc_int32_t point = 0;
  const utf8proc_ssize_t length =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point);
  const std::string_view bytes = text.substr(0, length > 0 ? length : 1);
  text.remove_prefix(bytes.size());
  if (length <= 0) return Escape(static_cast<uint8_t>(bytes[0]), true);
  if (point == '\t') return {"    ", 4, 4};
  if (IsControl(point)) return Escape(point, length == 1);
  const size_t cells = utf8proc_charwidth(point);
  return {std::string(bytes), cells, cells};
}

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) printable += TakeGlyph(text).shown;
  return printable;
}

std::string PrintableLines(std::string_view text) {
  std::string printable;
  for (size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    printable += Printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return printable + Printable(text);
}

}  // namespace spvlegal
