// Any input is legalized or refused. An internal error, such as an output that is not valid, is a finding.
#include <span>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include "driver/driver.h"
#include "testing/fuzz/mutator.h"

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
  if (const uint32_t goal = pick(3)) options.pass.optimize = static_cast<Goal>(goal - 1);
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
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const size_t second = spvlegal::test::FindSecondModule({data, size});
  std::vector<spvlegal::InputBytes> inputs = {{"first", bytes.substr(0, second)}};
  if (second < size) inputs.push_back({"second", bytes.substr(second)});
  const spvlegal::Outcome outcome = spvlegal::RunDriver(inputs, spvlegal::OptionsFor({data, size}));
  for (const spvlegal::Diagnostic& diagnostic : outcome.diagnostics) {
    if (diagnostic.code == spvlegal::Code::kInternal) throw std::logic_error(diagnostic.message);
  }
  return 0;
}
