// Text from a module can be any bytes. These helpers keep it text.
#ifndef SPVLEGAL_CORE_DIAGNOSTICS_UNICODE_H_
#define SPVLEGAL_CORE_DIAGNOSTICS_UNICODE_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace spvlegal {

struct Glyph {
  std::string shown;    // The character, or an escape such as \x1b.
  size_t shown_cells;   // Terminal cells that `shown` takes.
  size_t source_cells;  // Columns that the character counts for in a SourceSpan.
};

// Removes the first character, or the first byte that is not UTF-8, from `text`, which is not empty.
Glyph TakeGlyph(std::string_view& text);

// Escapes control characters (line breaks too), direction overrides and bytes that are not UTF-8.
std::string Printable(std::string_view text);

// The same, but keeps line breaks.
std::string PrintableLines(std::string_view text);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_DIAGNOSTICS_UNICODE_H_
