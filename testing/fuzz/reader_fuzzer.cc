// Whatever the reader and the verifier accept can be written, and they accept that too.
#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "core/binary/reader.h"
#include "core/binary/writer.h"
#include "core/diagnostics/diagnostic.h"
#include "core/verify/verifier.h"

namespace spvlegal {
namespace {

// The verifier excuses a cast or a float type that has a zombie marker, and the writer leaves markers out.
bool NeedsMarkers(Module& module) {
  const auto is_excused = [](const Inst* inst) {
    return (inst->op() == spv::OpBitcast || inst->op() == spv::OpTypeFloat) && !inst->zombie().empty();
  };
  bool found = std::ranges::any_of(module.interned(), is_excused);
  module.ForEachInst([&](const Inst* inst) { found |= is_excused(inst); });
  return found;
}

}  // namespace
}  // namespace spvlegal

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
    if (spvlegal::NeedsMarkers(module)) return 0;
  } catch (const spvlegal::FatalError& error) {
    if (error.code() == spvlegal::Code::kInternal) throw;
    return 0;
  }
  spvlegal::Module again;
  spvlegal::ReadModule(words, again);
  if (const std::optional<spvlegal::Fault> fault = spvlegal::Verify(again)) throw std::logic_error(fault->message);
  return 0;
}
