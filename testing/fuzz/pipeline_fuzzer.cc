// Any input is legalized or refused. An internal error, such as an output that is not valid, is a finding.
#include <stdexcept>
#include <string_view>

#include "passes/driver.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // The header's generator word means nothing to us, so it chooses the options.
  constexpr size_t kGeneratorByte = 8;
  const uint8_t choice = size > kGeneratorByte ? data[kGeneratorByte] : 0;
  spvlegal::DriverOptions options = {.reflect = true, .passes = {std::string(spvlegal::kAllPasses)}};
  options.pass.auto_bind = (choice & 1) != 0;
  if ((choice & 2) != 0) options.pass.forbidden = {spv::CapabilityInt8, spv::CapabilityInt16, spv::CapabilityInt64};
  const spvlegal::InputBytes input = {"input", {reinterpret_cast<const char*>(data), size}};
  for (const spvlegal::Diagnostic& diagnostic : spvlegal::RunDriver({&input, 1}, options).diagnostics) {
    if (diagnostic.code == spvlegal::Code::kInternal) throw std::logic_error(diagnostic.message);
  }
  return 0;
}
