#include "core/binary/markers.h"

#include <charconv>

namespace spvlegal {
namespace {

// Takes a separator and the number after it off the end. File names may hold both separators, hence from the right.
bool TakeNumber(std::string_view& text, char separator, uint32_t& number) {
  const size_t at = text.rfind(separator);
  if (at == std::string_view::npos) return false;
  const std::from_chars_result parsed = std::from_chars(text.data() + at + 1, text.data() + text.size(), number);
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size()) return false;
  text = text.substr(0, at);
  return true;
}

std::optional<std::string> JsonReason(std::string_view text) {
  constexpr std::string_view kKey = R"("reason":")";
  const size_t key = text.starts_with('{') ? text.find(kKey) : std::string_view::npos;
  if (key == std::string_view::npos) return std::nullopt;
  std::string reason;
  for (size_t i = key + kKey.size(); i < text.size(); ++i) {
    if (text[i] == '"') return reason;
    if (text[i] != '\\' || i + 1 == text.size()) {
      reason += text[i];
    } else if (text[++i] == 'n') {
      reason += '\n';
    } else {
      if (text[i] != '"' && text[i] != '\\') reason += '\\';
      reason += text[i];
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<LocationMarker> ParseLocationMarker(std::string_view text) {
  if (!text.starts_with('L')) return std::nullopt;
  LocationMarker marker;
  marker.file = text.substr(1);
  if (TakeNumber(marker.file, ':', marker.end_column) && TakeNumber(marker.file, '-', marker.end_line) &&
      TakeNumber(marker.file, ':', marker.column) && TakeNumber(marker.file, ':', marker.line)) {
    ++marker.end_column;
  } else {
    marker = {text.substr(1)};
    if (!TakeNumber(marker.file, ':', marker.column) || !TakeNumber(marker.file, ':', marker.line)) return std::nullopt;
  }
  ++marker.column;
  return marker;
}

std::optional<std::string> ParseZombieMarker(std::string_view text) {
  if (!text.starts_with('Z')) return std::nullopt;
  text.remove_prefix(1);
  const std::string reason = JsonReason(text).value_or(std::string(text));
  return reason.empty() ? "the compiler could not translate this" : reason;
}

std::optional<uint32_t> ParseSizeMarker(std::string_view text) {
  if (!text.starts_with('S') || text.size() == 1) return std::nullopt;
  uint32_t size = UINT32_MAX;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data() + 1, end, size).ptr == end ? std::optional(size) : std::nullopt;
}

}  // namespace spvlegal
