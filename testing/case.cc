#include "testing/case.h"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>
#include <spirv/unified1/spirv.hpp>
#include <sstream>
#include <utility>

#include "core/khronos/khronos.h"
#include "testing/files.h"
#include "testing/process.h"
#include "testing/regex.h"

namespace spvlegal::test {
namespace {

bool HasFlag(const Case& test, std::string_view flag) {
  return std::ranges::any_of(test.arguments, [&](const std::string& argument) { return argument.starts_with(flag); });
}

khronos::Environment EnvironmentOf(const Case& test, std::span<const uint32_t> module) {
  constexpr std::string_view kVulkan = "vulkan1.";
  khronos::Environment environment{.vulkan_minor = module[1] > 0x00010500 ? 3U : 2U,
                                   .scalar_block_layout = HasFlag(test, "--scalar-block-layout")};
  for (const std::string& argument : test.arguments) {
    const size_t at = argument.find(kVulkan);
    if (at != std::string::npos) environment.vulkan_minor = std::stoul(argument.substr(at + kVulkan.size()));
  }
  return environment;
}

std::vector<uint32_t> WordsOf(const InputFile& input) {
  return input.name.ends_with(".spvasm") ? khronos::Assemble(input.contents).words : ToWords(input.contents);
}

std::set<std::string> EntryPointNames(std::span<const uint32_t> words) {
  std::set<std::string> names;
  for (size_t at = 5; at + 3 < words.size(); at += std::max(1U, words[at] >> 16)) {
    if (static_cast<spv::Op>(words[at] & 0xFFFF) != spv::OpEntryPoint) continue;
    const char* name = reinterpret_cast<const char*>(&words[at + 3]);
    names.emplace(name, strnlen(name, 4 * (words.size() - at - 3)));
  }
  return names;
}

std::string CheckEntryPoints(const Case& test, std::span<const uint32_t> module) {
  if (HasFlag(test, "--entry")) return "";
  const std::set<std::string> kept = EntryPointNames(module);
  std::string faults;
  for (const InputFile& input : test.inputs) {
    for (const std::string& name : EntryPointNames(WordsOf(input))) {
      if (!kept.contains(name)) faults += "the entry point " + name + " is lost\n";
    }
  }
  return faults;
}

std::string CheckPatterns(const Case& test, std::span<const uint32_t> module) {
  if (test.patterns.empty()) return "";
  const khronos::Disassembly listing = khronos::Disassemble(module);
  if (listing.text.empty()) return "the output does not disassemble: " + listing.error + "\n";
  std::string faults;
  for (const Pattern& pattern : test.patterns) {
    const size_t count = CountMatches(pattern.regex, listing.text);
    if (count >= pattern.least && count <= pattern.most) continue;
    faults += "/" + pattern.regex + "/ matches " + std::to_string(count) + " times, want " +
              (pattern.least == pattern.most ? "" : "at least ") + std::to_string(pattern.least) + "\n";
  }
  return faults;
}

std::string PlaceOf(const Resource& resource) {
  const std::string number = std::to_string(resource.binding);
  if (resource.kind <= ResourceKind::kSampler) return "set " + std::to_string(resource.set) + " binding " + number;
  return resource.binding == kPosition ? "the position" : "location " + number;
}

std::string CheckDispatch(const Case& test, const Dispatch& before, std::span<const uint32_t> module) {
  if (!EntryPointNames(module).contains(before.entry)) return "there is no entry point " + before.entry + " to run\n";
  Dispatch after = before;
  RunOnDevice(module, after);
  return CheckContents(test, after);
}

}  // namespace

ToolRun RunToolOn(const Case& test) {
  if (test.binds_globals && !HasFlag(test, "--reflect")) return RunToolWithReflection(test);
  const ScratchFolder scratch;
  std::vector<std::string> arguments;
  for (const InputFile& input : test.inputs) {
    WriteFile(scratch / input.name, input.contents);
    arguments.push_back(input.name);
  }
  arguments.insert(arguments.end(), {"-o", "output.spv"});
  arguments.insert(arguments.end(), test.arguments.begin(), test.arguments.end());
  ProcessResult result = RunTool(arguments, {.folder = scratch.path()});
  ToolRun run{.status = result.status, .errors = std::move(result.errors)};
  if (exists(scratch / "output.spv")) run.module = ToWords(ReadFile(scratch / "output.spv"));
  if (exists(scratch / kReflectionFile)) run.reflection = ReadFile(scratch / kReflectionFile);
  return run;
}

ToolRun RunToolWithReflection(Case test) {
  if (const auto own = std::ranges::find(test.arguments, "--reflect"); own != test.arguments.end()) {
    test.arguments.erase(own, own + 2);
  }
  test.arguments.insert(test.arguments.end(), {"--reflect", kReflectionFile});
  return RunToolOn(test);
}

Case WithGlobals(Case test, const ToolRun& run) {
  if (!std::exchange(test.binds_globals, false) || !test.dispatch || !run.module) return test;
  const nlohmann::json globals = nlohmann::json::parse(run.reflection).value("globals", nlohmann::json());
  if (globals.is_null()) return test;
  const Bytes bytes = ValueBytes(ParseValues("hex " + globals.at("data").get<std::string>()));
  test.dispatch->resources.push_back({.set = globals.at("set"), .binding = globals.at("binding"), .bytes = bytes});
  test.contents.push_back({ParseValues("u8 ?*" + std::to_string(bytes.size()))});
  return test;
}

std::vector<std::string> ListPasses() {
  std::istringstream lines(RunTool({"--list-passes"}).output);
  std::vector<std::string> names;
  for (std::string line; std::getline(lines, line);) names.push_back(line.substr(0, line.find(' ')));
  return names;
}

bool IsRightlyRefused(const Case& test, const ToolRun& run) {
  return test.may_refuse && run.status == 1 && !run.module && run.errors.find("error[malformed]") == std::string::npos;
}

std::string CheckContents(const Case& test, const Dispatch& after) {
  std::string faults;
  for (size_t index = 0; index < after.resources.size(); ++index) {
    const Resource& resource = after.resources[index];
    const ExpectedContents& want = test.contents.at(index);
    std::optional<std::string> fault;
    if (!want.values.empty()) {
      fault = Compare(resource.bytes, want.values, want.tolerance);
    } else if (resource.bytes != test.dispatch->resources[index].bytes) {
      fault = "it changed, but no contents are expected";
    }
    if (!fault) continue;
    faults += PlaceOf(resource) + ": " + *fault + "\n";
  }
  return faults;
}

std::string CheckModule(const Case& test, std::span<const uint32_t> module) {
  if (module.size() < 5) return "the output has no header\n";
  const std::string faults = CheckPatterns(test, module);
  if (test.valid || test.dispatch) {
    if (const auto complaint = khronos::Validate(module, EnvironmentOf(test, module))) {
      return faults + "the output is invalid: " + *complaint + "\n";
    }
  }
  return test.dispatch ? faults + CheckDispatch(test, *test.dispatch, module) : faults;
}

std::string CheckRun(const Case& test, const ToolRun& run) {
  if (IsRightlyRefused(test, run)) return "";
  std::string faults;
  if (run.status != test.status) {
    faults += "exit status " + std::to_string(run.status) + ", want " + std::to_string(test.status) + "\n";
  } else if (run.module.has_value() != (run.status == 0)) {
    faults += run.module ? "an output was written despite the error\n" : "no output was written\n";
  }
  for (const std::string& text : test.printed) {
    if (run.errors.find(text) == std::string::npos) faults += "the messages lack '" + text + "'\n";
  }
  for (const std::string& text : test.not_printed) {
    if (run.errors.find(text) != std::string::npos) faults += "the messages have '" + text + "'\n";
  }
  if (run.module && test.status == 0) {
    if (test.unchanged && *run.module != WordsOf(test.inputs.front())) faults += "the output differs from the input\n";
    faults += CheckEntryPoints(test, *run.module) + CheckModule(WithGlobals(test, run), *run.module);
  }
  return faults.empty() || run.errors.empty() ? faults : faults + "spvlegal printed:\n" + run.errors;
}

}  // namespace spvlegal::test
