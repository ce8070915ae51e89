#include "cli/job.h"

#include <cctype>
#include <filesystem>
#include <new>

#include "cli/system/errors.h"
#include "cli/system/files.h"
#include "cli/system/outputs.h"
#include "cli/system/platform.h"

namespace spvlegal::cli {
namespace {

// "out/blur-x.h" gives "blur_x_spv". The suffix keeps it from being a keyword, or `main`.
std::string SymbolFor(const std::string& output) {
  std::string symbol = std::filesystem::path(output).stem().string();
  for (char& letter : symbol) {
    if (!std::isalnum(static_cast<unsigned char>(letter))) letter = '_';
  }
  if (!symbol.ends_with("_spv")) symbol += "_spv";
  return std::isalpha(static_cast<unsigned char>(symbol[0])) ? symbol : "module_" + symbol;
}

void Write(api::Result& result, const std::string& output, const std::string& reflection_file) {
  // Assembly has the module's strings as they are.
  if (output == "-" && IsTerminal(stdout)) result.text = api::EscapeForTerminal(result.text);
  const std::string_view binary(reinterpret_cast<const char*>(result.words.data()),
                                result.words.size() * sizeof(uint32_t));
  std::vector<Output> outputs = {{output, result.text.empty() ? binary : result.text}};
  if (!reflection_file.empty()) outputs.push_back({reflection_file, result.reflection});
  WriteOutputs(outputs);
}

// Reports every input that cannot be read.
std::vector<std::string> ReadAll(const std::vector<std::string>& inputs, api::Diagnostics& errors) {
  std::vector<std::string> contents;
  for (const std::string& input : inputs) {
    try {
      contents.push_back(ReadInput(input));
    } catch (const FileError& error) {
      errors.Append(api::Diagnostics::FileError(error.path(), error.what()));
    } catch (const std::bad_alloc&) {
      errors.Append(api::Diagnostics::FileError(input, "cannot read the file: there is not enough memory"));
    }
  }
  return contents;
}

}  // namespace

JobResult RunJob(const CommandLine& line, const std::vector<std::string>& inputs, const std::string& output,
                 const api::Trace& trace) {
  std::vector<api::Option> options = line.options;
  if (output != "-" && line.ValueOf("emit") == "c-header")
    options.insert(options.begin(), {"symbol", SymbolFor(output)});
  api::Diagnostics unread;
  const std::vector<std::string> contents = ReadAll(inputs, unread);
  if (contents.size() < inputs.size()) return {api::Status::kRefused, unread};
  std::vector<api::Input> modules;
  for (size_t index = 0; index < inputs.size(); ++index) {
    modules.emplace_back(inputs[index] == "-" ? "<stdin>" : inputs[index], contents[index]);
  }
  try {
    api::Result result = api::Legalize(modules, options, trace);
    if (result.status == api::Status::kDone) Write(result, output, line.reflection_file);
    return {result.status, result.diagnostics};
  } catch (const FileError& error) {
    return {api::Status::kRefused, api::Diagnostics::FileError(error.path(), error.what())};
  }
}

}  // namespace spvlegal::cli
