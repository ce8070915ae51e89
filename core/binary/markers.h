// The text of UserTypeGOOGLE decorations: `Z` + reason for a zombie, `L` + span for a location, `S` + bytes for a size.
#ifndef SPVLEGAL_CORE_BINARY_MARKERS_H_
#define SPVLEGAL_CORE_BINARY_MARKERS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace spvlegal {

// Columns count from 1 here, though from 0 in the text. The end is 0 if there is none.
struct LocationMarker {
  std::string_view file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t end_line = 0;
  uint32_t end_column = 0;
};

// Takes `Lfile:line:col` and `Lfile:line:col-line:col`.
std::optional<LocationMarker> ParseLocationMarker(std::string_view text);

// The reason, never empty. Takes plain text and the JSON object of rust-gpu 0.6.
std::optional<std::string> ParseZombieMarker(std::string_view text);

// Takes `S` and decimal digits. A number that is too large gives the greatest.
std::optional<uint32_t> ParseSizeMarker(std::string_view text);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_MARKERS_H_
