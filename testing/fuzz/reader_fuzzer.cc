// Whatever the reader and the verifier accept can be written, and they accept that too.
#include <cstring>
#include <stdexcept>
#include <vector>

#include "core/binary/reader.h"
#include "core/binary/writer.h"
#include "core/diagnostics/diagnostic.h"
#include "core/verify/verifier.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 4) return 0;
  std::vector<uint32_t> words(size / 4);
  std::memcpy(words.data(), data, words.size() * 4);
  try {
    spvlegal::Module module;
    spvlegal::ReadModule(words, module);
    if (spvlegal::Verify(module)) return 0;
    words = spvlegal::WriteModule(module);
  } catch (const spvlegal::FatalError& error) {
    if (error.code() == spvlegal::Code::kInternal) throw;
    return 0;
  }
  spvlegal::Module again;
  spvlegal::ReadModule(words, again);
  if (const std::optional<spvlegal::Fault> fault = spvlegal::Verify(again)) throw std::logic_error(fault->message);
  return 0;
}
