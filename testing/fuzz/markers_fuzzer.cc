// The marker parsers take any text, and keep what their header promises.
#include <stdexcept>
#include <string_view>

#include "core/binary/markers.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const std::optional<spvlegal::LocationMarker> location = spvlegal::ParseLocationMarker(text);
  if (location && !text.substr(1).starts_with(location->file)) throw std::logic_error("the file is not the text's");
  const std::optional<std::string> reason = spvlegal::ParseZombieMarker(text);
  if (reason.has_value() != text.starts_with('Z') || reason == "") throw std::logic_error("a zombie has no reason");
  return 0;
}
