// Any input is legalized or refused. An internal error, such as an output that is not valid, is a finding.
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "passes/driver.h"

namespace spvlegal {
namespace {

// The header's generator word means nothing to us, so its low half chooses the options.
DriverOptions OptionsFor(std::span<const uint8_t> input) {
  constexpr size_t kGeneratorByte = 8;
  uint32_t choice = input.size() > kGeneratorByte + 1 ? input[kGeneratorByte] | input[kGeneratorByte + 1] << 8 : 0;
  const auto pick = [&choice](uint32_t count) { return std::exchange(choice, choice / count) % count; };
  DriverOptions options = {.reflect = true};
  options.pass.auto_bind = pick(2) != 0;
  if (pick(2) != 0) options.pass.forbidden = {spv::CapabilityInt8, spv::CapabilityInt16, spv::CapabilityInt64};
  if (pick(4) != 3) options.passes = {std::string(kAllPasses)};
  options.pass.strip_debug = pick(4) == 3;
  options.pass.target.scalar_block_layout = pick(2) != 0;
  options.pass.clspv_reflection = pick(2) != 0;
  options.pass.explain = pick(2) != 0;
  options.pass.abort_strategy = static_cast<AbortStrategy>(pick(3));
  if (const uint32_t target = pick(6)) {
    options.target_is_given = true;
    options.pass.target.vulkan_minor = target - 1;
  }
  return options;
}

}  // namespace
}  // namespace spvlegal

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const spvlegal::InputBytes input = {"input", {reinterpret_cast<const char*>(data), size}};
  const spvlegal::Outcome outcome = spvlegal::RunDriver({&input, 1}, spvlegal::OptionsFor({data, size}));
  for (const spvlegal::Diagnostic& diagnostic : outcome.diagnostics) {
    if (diagnostic.code == spvlegal::Code::kInternal) throw std::logic_error(diagnostic.message);
  }
  return 0;
}
