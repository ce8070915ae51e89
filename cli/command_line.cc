// The only file that includes CLI11, which is slow to compile.
#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>
#include <sstream>

#include "cli/generate.h"
#include "cli/system/errors.h"
#include "cli/system/files.h"

namespace spvlegal::cli {
namespace {

constexpr const char* kAbout = "Turns relaxed SPIR-V from any compiler into SPIR-V that is valid for Vulkan.";
constexpr const char* kLinkedUsage = "INPUT... -o FILE [OPTIONS]";
constexpr const char* kBatchUsage = "INPUT... --out-dir DIR [OPTIONS]";
constexpr const char* kInputs = "Binaries or assembly text, linked into one module; - is standard input";
constexpr const char* kArgumentFiles = "@FILE stands for the arguments in FILE.";
constexpr const char* kStatuses = "0 done, 1 input refused, 2 wrong usage, 3 a fault in spvlegal.";

std::string PassList() {
  std::string list;
  for (const api::Description& pass : api::ListPasses()) {
    std::string name(pass.name);
    name.resize(std::max<size_t>(name.size() + 1, 28), ' ');
    list.append(name).append(pass.summary).append("\n");
  }
  return list;
}

void AddFileOptions(CLI::App& app, CommandLine& line) {
  app.add_option("INPUT", line.inputs, kInputs)->type_name("");
  app.add_option("-o,--output", line.output, "Write the module here; - is standard output")->type_name("FILE");
  app.add_option("--out-dir", line.output_folder, "Treat each input alone, and write the modules here")
      ->type_name("DIR");
  app.add_option("-j,--jobs", line.jobs, "Threads for --out-dir; by default one for each processor")->type_name("N");
  app.add_option("--reflect", line.reflection_file, "Describe the module's interface in this JSON file")
      ->type_name("FILE");
  app.add_option("--diagnostics-format", line.diagnostics_format, "How to print diagnostics")
      ->type_name("text|json|sarif");
}

// The library checks the values; "reflect" and "read-sources" are the tool's to set.
void AddLibraryOptions(CLI::App& app, CommandLine& line) {
  for (const api::Description& option : api::ListOptions()) {
    if (option.name == "reflect" || option.name == "read-sources") continue;
    const std::string name(option.name);
    const std::string summary(option.summary);
    if (option.value.empty()) {
      app.add_flag_callback("--" + name, [&line, name] { line.options.push_back({name, ""}); }, summary);
    } else {
      const auto add = [&line, name](const std::string& value) { line.options.push_back({name, value}); };
      app.add_option_function<std::string>("--" + name, add, summary)
          ->type_name(std::string(option.value))
          ->trigger_on_parse();
    }
  }
}

std::vector<std::string> ChoicesOf(const std::string& option, const std::string& value) {
  std::vector<std::string> choices;
  if (value.find('|') != std::string::npos) {
    std::istringstream list(value);
    for (std::string choice; std::getline(list, choice, '|');) choices.push_back(choice);
  } else if (value.starts_with("PASS")) {
    choices.emplace_back("all");
    for (const api::Description& pass : api::ListPasses()) choices.emplace_back(pass.name);
  } else if (value.ends_with(".N")) {
    for (std::string version = value.substr(0, value.size() - 1) + "0"; api::CheckOptions({{option, version}}).empty();
         ++version.back())
      choices.push_back(version);
  }
  return choices;
}

Help HelpOf(const CLI::App& app) {
  Help help{kAbout, {kLinkedUsage, kBatchUsage}, kInputs, {}, kArgumentFiles, kStatuses};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_lnames().empty()) continue;
    const std::string& name = option->get_lnames().front();
    const std::string value = option->get_expected_max() == 0 ? "" : option->get_type_name();
    Flag flag{{"--" + name}, value, option->get_description(), ChoicesOf(name, value)};
    for (const std::string& letter : option->get_snames()) flag.names.insert(flag.names.begin(), "-" + letter);
    help.flags.push_back(std::move(flag));
  }
  help.flags.push_back({{"-O"}, "", "Optimize for speed"});
  help.flags.push_back({{"-Os"}, "", "Optimize for size"});
  return help;
}

void CheckReflectionFile(const CommandLine& line) {
  const auto is_same = [&](const std::string& path) { return IsSameFile(path, line.reflection_file); };
  if (is_same(line.output)) throw UsageError("-o and --reflect name the same file");
  // Whoever takes --reflect for a switch would lose the input that follows it.
  const std::filesystem::path extension = std::filesystem::path(line.reflection_file).extension();
  if (extension == ".spv" || extension == ".spvasm" ||
      (line.reflection_file != "-" && std::ranges::any_of(line.inputs, is_same))) {
    throw UsageError("--reflect takes the JSON file to write, and would overwrite the module `" + line.reflection_file +
                     "`");
  }
}

void CheckCombination(const CommandLine& line) {
  const std::string& format = line.diagnostics_format;
  if (format != "text" && format != "json" && format != "sarif") {
    throw UsageError("--diagnostics-format takes text, json or sarif, not `" + format + "`");
  }
  if (const std::string fault = api::CheckOptions(line.options); !fault.empty()) throw UsageError(fault);
  if (line.inputs.empty()) throw UsageError("no input is given; try `spvlegal in.spv -o out.spv`");
  const auto from_stdin = std::ranges::count(line.inputs, "-");
  if (from_stdin > 1) throw UsageError("standard input can be read only once");
  if (line.output_folder.empty()) {
    if (line.output.empty()) throw UsageError("no output is given; add `-o FILE`, or `-o -` for standard output");
    if (!line.reflection_file.empty()) CheckReflectionFile(line);
    return;
  }
  if (!line.output.empty()) throw UsageError("give -o to link the inputs or --out-dir to treat each alone, not both");
  if (!line.reflection_file.empty()) throw UsageError("--reflect describes one module, so it cannot go with --out-dir");
  if (from_stdin > 0) throw UsageError("--out-dir names each output after its input, so it cannot read standard input");
}

}  // namespace

std::string CommandLine::ValueOf(std::string_view option) const {
  const auto last =
      std::find_if(options.rbegin(), options.rend(), [&](const auto& each) { return each.name == option; });
  return last == options.rend() ? "" : last->value;
}

CommandLine ParseCommandLine(std::vector<std::string> arguments) {
  // CLI11 cannot have both -O and -Os.
  const auto flags_end = std::ranges::find(arguments, "--");
  for (auto each = arguments.begin(); each != flags_end; ++each) {
    if (each != arguments.begin() && *std::prev(each) == "--spirv-opt") continue;
    if (*each == "-O" || *each == "-Os") *each = *each == "-O" ? "--optimize=speed" : "--optimize=size";
  }
  std::ranges::reverse(arguments);

  CommandLine line;
  bool list_passes = false;
  bool version = false;
  std::string generated;
  CLI::App app(kAbout, "spvlegal");
  app.usage(std::string("Usage: spvlegal ") + kLinkedUsage + "\n       spvlegal " + kBatchUsage);
  app.footer(std::string(kArgumentFiles) + "\nExit status: " + kStatuses);
  AddFileOptions(app, line);
  AddLibraryOptions(app, line);
  app.add_flag("--list-passes", list_passes, "List the passes in the order that they run");
  app.add_option("--generate", generated, "Print the manual page, or a shell's completions")
      ->type_name(std::string(kGenerated));
  app.add_flag("--version", version, "Print the version");
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    app.get_formatter()->column_width(42);
    return {.answer = app.help()};
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (version) return {.answer = "spvlegal " + std::string(api::Version()) + "\n"};
  if (list_passes) return {.answer = PassList()};
  if (app.count("--generate") != 0) return {.answer = Generate(generated, HelpOf(app))};
  CheckCombination(line);
  line.options.push_back({"read-sources", ""});
  if (!line.reflection_file.empty()) line.options.push_back({"reflect", ""});
  return line;
}

}  // namespace spvlegal::cli
