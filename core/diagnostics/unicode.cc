#include "core/diagnostics/unicode.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdio>
#include <span>

namespace spvlegal {
namespace {

struct Range {
  uint32_t first;
  uint32_t last;
};

constexpr auto kControls = std::to_array<Range>(
    {{0, 0x1F}, {0x7F, 0x9F}, {0x61C, 0x61C}, {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2066, 0x2069}});

// The large blocks only. wcwidth() is exact, but depends on the host application's locale.
constexpr auto kZeroWidth =
    std::to_array<Range>({{0x300, 0x36F}, {0x200B, 0x200D}, {0xFE00, 0xFE0F}, {0xFEFF, 0xFEFF}});
constexpr auto kDoubleWidth = std::to_array<Range>({{0x1100, 0x115F},
                                                    {0x2E80, 0xA4CF},
                                                    {0xAC00, 0xD7A3},
                                                    {0xF900, 0xFAFF},
                                                    {0xFE30, 0xFE6F},
                                                    {0xFF00, 0xFF60},
                                                    {0xFFE0, 0xFFE6},
                                                    {0x1F300, 0x1FAFF},
                                                    {0x20000, 0x3FFFD}});

bool Contains(std::span<const Range> ranges, uint32_t point) {
  return std::ranges::any_of(ranges, [&](Range range) { return point >= range.first && point <= range.last; });
}

// Returns the length of the well-formed UTF-8 sequence at the start of `text`, or 0.
size_t Decode(std::string_view text, uint32_t& point) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = std::countl_one(lead);
  point = lead & (0x7FU >> length);
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    point = point << 6 | (byte & 0x3F);
  }
  constexpr std::array<uint32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
  return point < kLeast[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

Glyph Escape(uint32_t value, bool is_byte) {
  std::array<char, 16> escape{};
  const size_t length = std::snprintf(escape.data(), escape.size(), is_byte ? "\\x%02x" : "\\u{%x}", value);
  return {escape.data(), length, 1};
}

}  // namespace

Glyph TakeGlyph(std::string_view& text) {
  uint32_t point = 0;
  const size_t length = Decode(text, point);
  const std::string_view bytes = text.substr(0, std::max<size_t>(length, 1));
  text.remove_prefix(bytes.size());
  if (length == 0) return Escape(static_cast<uint8_t>(bytes[0]), true);
  if (point == '\t') return {"    ", 4, 4};
  if (Contains(kControls, point)) return Escape(point, length == 1);
  size_t cells = 1;
  if (Contains(kZeroWidth, point)) cells = 0;
  if (Contains(kDoubleWidth, point)) cells = 2;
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
