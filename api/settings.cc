#include "api/settings.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <stdexcept>

#include "core/grammar/grammar.h"
#include "passes/pipeline.h"

namespace spvlegal {
namespace {

using Text = std::string_view;

[[noreturn]] void Reject(Text wanted, Text value) {
  throw std::invalid_argument("takes " + std::string(wanted) + ", not `" + std::string(value) + "`");
}

std::vector<Text> Split(Text list, char separator) {
  std::vector<Text> items;
  while (true) {
    const size_t end = list.find(separator);
    Text item = list.substr(0, end);
    item.remove_prefix(std::min(item.size(), item.find_first_not_of(' ')));
    items.push_back(item.substr(0, item.find_last_not_of(' ') + 1));
    if (end == Text::npos) return items;
    list.remove_prefix(end + 1);
  }
}

// The position of `value` among the choices "a|b|c", which are in the order of T's values.
template <typename T>
T Choose(Text choices, Text value) {
  const std::vector<Text> names = Split(choices, '|');
  const auto chosen = std::ranges::find(names, value);
  if (chosen == names.end()) Reject(choices, value);
  return static_cast<T>(chosen - names.begin());
}

void AddCapabilities(std::vector<spv::Capability>& capabilities, Text list) {
  for (const Text name : Split(list, ',')) {
    const grammar::Entry* capability = grammar::FindEnumerant(grammar::Kind::kCapability, name);
    if (!capability) Reject("SPIR-V capabilities such as Int8,Int64", name);
    capabilities.push_back(static_cast<spv::Capability>(capability->value));
  }
}

void AddPasses(std::vector<std::string>& passes, Text list) {
  for (const Text name : Split(list, ',')) {
    const bool exists = name == kAllPasses || std::ranges::count(Pipeline(), name, &Pass::name) != 0;
    if (!exists) Reject("`all` or names from --list-passes", name);
    passes.emplace_back(name);
  }
}

void AddOptimizerFlags(std::vector<std::string>& flags, Text list) {
  for (const Text flag : Split(list, ' ')) {
    if (!flag.empty()) flags.emplace_back(flag);
  }
  if (flags.empty()) Reject("flags of spirv-opt, such as `-O`", list);
  if (const std::optional<std::string> complaint = khronos::CheckOptimizerFlags(flags))
    throw std::invalid_argument("is refused by SPIRV-Tools: " + *complaint);
}

// 0 if it is no number.
uint32_t NumberIn(Text text) {
  uint32_t value = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), text.data() + text.size(), value).ptr == end ? value : 0;
}

std::array<uint32_t, 3> ParseWorkgroupSize(Text list) {
  std::array<uint32_t, 3> size = {1, 1, 1};
  size_t axis = 0;
  for (const Text number : Split(list, ',')) {
    if (axis == size.size() || NumberIn(number) == 0) Reject("one to three positive numbers, as in 8,8,1", list);
    size[axis++] = NumberIn(number);
  }
  return size;
}

uint32_t ParseNumber(Text number, uint32_t most) {
  const uint32_t value = NumberIn(number);
  if (value == 0 || value > most) Reject("a number from 1 to " + std::to_string(most), number);
  return value;
}

std::string ParseSymbol(Text name) {
  const auto is_allowed = [](unsigned char letter) { return letter == '_' || (letter < 0x80 && std::isalnum(letter)); };
  const bool starts_well = !name.empty() && !std::isdigit(static_cast<unsigned char>(name[0]));
  if (!starts_well || !std::ranges::all_of(name, is_allowed)) Reject("a C identifier", name);
  return std::string(name);
}

constexpr Text kTargets = "vulkan1.0|vulkan1.1|vulkan1.2|vulkan1.3|vulkan1.4";
constexpr Text kAddressings = "logical|physical";
constexpr Text kGoals = "speed|size";
constexpr Text kAbortStrategies = "return|unreachable|debug-printf";
constexpr Text kForms = "spv|spvasm|c-header";

struct OptionEntry {
  api::Description description;
  void (*apply)(Settings&, Text value);
};

// The command line, its help and the manual page are all made from this table. A row can be added, never changed.
constexpr auto kOptions = std::to_array<OptionEntry>({
    {{"target-env", "vulkan1.N", "Vulkan 1.0 to 1.4; by default 1.2, or later if an input's version needs it"},
     [](Settings& to, Text value) {
       to.driver.pass.target.vulkan_minor = Choose<uint32_t>(kTargets, value);
       to.driver.target_is_given = true;
     }},
    {{"scalar-block-layout", "", "The device has the scalarBlockLayout feature"},
     [](Settings& to, Text) { to.driver.pass.target.scalar_block_layout = true; }},
    {{"allow", "CAP,...", "Capabilities that may be used where they give better code"},
     [](Settings& to, Text value) { AddCapabilities(to.driver.pass.allowed, value); }},
    {{"forbid", "CAP,...", "Capabilities that the output must not have; Int8, Int16 and Int64 are emulated"},
     [](Settings& to, Text value) { AddCapabilities(to.driver.pass.forbidden, value); }},
    {{"entry", "NAME", "Keep only this entry point; may be repeated"},
     [](Settings& to, Text value) { to.driver.pass.entry_points.emplace_back(value); }},
    {{"workgroup-size", "X,Y,Z", "Fix the workgroup size of entry points that state none"},
     [](Settings& to, Text value) { to.driver.pass.workgroup_size = ParseWorkgroupSize(value); }},
    {{"auto-bind", "", "Give free bindings to resources that have none"},
     [](Settings& to, Text) { to.driver.pass.auto_bind = true; }},
    {{"drop-unused-inputs", "", "Remove the stage inputs that no code reads, as spirv-opt does"},
     [](Settings& to, Text) { to.driver.pass.drop_unused_inputs = true; }},
    {{"fast-math", "", "Let the driver reorder a kernel's float arithmetic, and use its own exp and log"},
     [](Settings& to, Text) { to.driver.pass.fast_math = true; }},
    {{"assume-distinct-buffers", "", "The host never binds overlapping memory to two arguments of a kernel"},
     [](Settings& to, Text) { to.driver.pass.assume_distinct_buffers = true; }},
    {{"addressing", kAddressings,
      "How a kernel gets its pointers: as descriptors, the default, or as device addresses"},
     [](Settings& to, Text value) { to.driver.pass.physical_addressing = Choose<int>(kAddressings, value) == 1; }},
    {{"tables-in-buffer", "", "Put a kernel's large constant tables in the buffer of program-scope variables"},
     [](Settings& to, Text) { to.driver.pass.tables_in_buffer = true; }},
    {{"max-recursion", "N", "Let a chain of calls hold N activations of recursive functions; more is an abort"},
     [](Settings& to, Text value) { to.driver.pass.max_recursion = ParseNumber(value, 65536); }},
    {{"abort-strategy", kAbortStrategies, "What an abort or a panic becomes; by default a return"},
     [](Settings& to, Text value) { to.driver.pass.abort_strategy = Choose<AbortStrategy>(kAbortStrategies, value); }},
    {{"optimize", kGoals, "Optimize; -O is speed and -Os is size"},
     [](Settings& to, Text value) { to.driver.pass.optimize = Choose<Goal>(kGoals, value); }},
    {{"spirv-opt", "FLAGS", "Run SPIRV-Tools' optimizer at the end, with these flags of spirv-opt"},
     [](Settings& to, Text value) { AddOptimizerFlags(to.driver.spirv_opt, value); }},
    {{"strip-debug", "", "Leave out names, lines and source text"},
     [](Settings& to, Text) { to.driver.pass.strip_debug = true; }},
    {{"clspv-reflection", "", "Describe kernels in NonSemantic.ClspvReflection, for hosts such as clvk"},
     [](Settings& to, Text) { to.driver.pass.clspv_reflection = true; }},
    {{"printf-buffer-size", "BYTES", "The size that --clspv-reflection asks for printf's buffer; by default 1 MiB"},
     [](Settings& to, Text value) { to.driver.pass.printf_buffer_bytes = ParseNumber(value, UINT32_MAX); }},
    {{"reflect", "", "Describe the module's interface in JSON"}, [](Settings& to, Text) { to.driver.reflect = true; }},
    {{"emit", kForms, "The form of the output; by default spv, a binary"},
     [](Settings& to, Text value) { to.emit = Choose<Emit>(kForms, value); }},
    {{"symbol", "NAME", "The array's name in a C header"},
     [](Settings& to, Text value) { to.symbol = ParseSymbol(value); }},
    {{"no-validate", "", "Skip the final validation; the output is the same"},
     [](Settings& to, Text) { to.driver.validate = false; }},
    {{"explain", "", "Say where, and why, a costly form was needed"},
     [](Settings& to, Text) { to.driver.pass.explain = true; }},
    {{"read-sources", "", "Quote source lines from the files that the module names, if it does not embed them"},
     [](Settings& to, Text) { to.read_sources = true; }},
    {{"source-root", "DIR", "Quote source files below this folder, as below the working one; may be repeated"},
     [](Settings& to, Text value) { to.source_roots.emplace_back(value); }},
    {{"passes", "PASS,...", "Run only these passes, unvalidated; `all` takes even a legal module through every pass"},
     [](Settings& to, Text value) { AddPasses(to.driver.passes, value); }},
    {{"print-after", "PASS,...", "Print the module after these passes, or after `all`"},
     [](Settings& to, Text value) { AddPasses(to.driver.print_after, value); }},
    {{"verify-each", "", "Check that each pass keeps its contract"},
     [](Settings& to, Text) { to.driver.verify_each = true; }},
    {{"time-passes", "", "Print the time of each pass"}, [](Settings& to, Text) { to.driver.time_passes = true; }},
});

}  // namespace

Settings ParseSettings(const std::vector<api::Option>& options) {
  Settings settings;
  for (const api::Option& option : options) {
    const auto* entry =
        std::ranges::find(kOptions, option.name, [](const auto& each) { return each.description.name; });
    try {
      if (entry == kOptions.end()) throw std::invalid_argument("does not exist");
      if (entry->description.value.empty() && !option.value.empty()) Reject("no value", option.value);
      entry->apply(settings, option.value);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument("the option `" + option.name + "` " + error.what());
    }
  }
  return settings;
}

std::vector<api::Description> api::ListOptions() {
  std::vector<Description> descriptions(kOptions.size());
  std::ranges::transform(kOptions, descriptions.begin(), &OptionEntry::description);
  return descriptions;
}

}  // namespace spvlegal
