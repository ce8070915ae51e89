#include <cstdlib>
#include <exception>
#include <filesystem>

#include "api/spvlegal.hpp"
#include "cli/argument_files.h"
#include "cli/batch.h"
#include "cli/command_line.h"
#include "cli/console.h"
#include "cli/heap.h"
#include "cli/job.h"
#include "cli/system/errors.h"
#include "cli/system/files.h"
#include "cli/system/outputs.h"
#include "cli/system/platform.h"

namespace spvlegal::cli {
namespace {

// `bazel run` starts the program elsewhere; relative paths should mean what they do in the user's shell. A program
// that is itself under `bazel run` passes the variable on, so check that this process is the one in its runfiles.
void ReturnToCallersFolder() {
  const char* folder = std::getenv("BUILD_WORKING_DIRECTORY");
  if (!folder) return;
  std::error_code error;
  if (std::filesystem::current_path(error).parent_path().filename() == "spvlegal.runfiles") {
    std::filesystem::current_path(folder, error);
  }
}

api::Status RunOne(const CommandLine& line, Console& console) {
  const std::string emit = line.ValueOf("emit");
  if (line.output == "-" && (emit.empty() || emit == "spv") && IsTerminal(stdout)) {
    throw UsageError("a binary module would garble the terminal; redirect it, or add `--emit spvasm`");
  }
  size_t input_bytes = 0;
  for (const std::string& input : line.inputs) {
    std::error_code unknown;
    if (const uintmax_t size = std::filesystem::file_size(input, unknown); !unknown) input_bytes += size;
  }
  PrepareHeapFor(input_bytes);
  const JobResult result = RunJob(line, line.inputs, line.output, Console::Print);
  console.Report(result.diagnostics);
  return result.status;
}

api::Status Run(const std::vector<std::string>& arguments) {
  try {
    const CommandLine line = ParseCommandLine(ExpandArgumentFiles(arguments));
    if (!line.answer.empty()) return WriteAll(stdout, line.answer) ? api::Status::kDone : api::Status::kRefused;
    Console console(line.diagnostics_format);
    const api::Status status = line.output_folder.empty() ? RunOne(line, console) : RunBatch(line, console);
    console.Finish();
    return status;
  } catch (const UsageError& error) {
    Console("text").Report(api::Diagnostics::UsageError(error.what()));
    return api::Status::kBadUsage;
  }
}

}  // namespace
}  // namespace spvlegal::cli

int main(int argc, char** argv) {
  spvlegal::cli::PrepareStreams();
  spvlegal::cli::DeferSignalsDuringWrites();
  spvlegal::cli::KeepFreedMemory();
  try {
    spvlegal::cli::ReturnToCallersFolder();
    return static_cast<int>(spvlegal::cli::Run({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    for (const char* part : {"error[internal]: ", error.what(), "\n"}) spvlegal::cli::Console::Print(part);
    return static_cast<int>(spvlegal::api::Status::kInternalError);
  }
}
