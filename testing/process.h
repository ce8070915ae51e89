// Runs a program to its end and collects what it printed.
#ifndef SPVLEGAL_TESTING_PROCESS_H_
#define SPVLEGAL_TESTING_PROCESS_H_

#include <filesystem>
#include <string>
#include <vector>

namespace spvlegal::test {

struct ProcessOptions {
  std::filesystem::path folder = ".";
  std::string input;
  std::vector<std::string> environment;  // NAME=VALUE, over this process's own.
  unsigned timeout_seconds = 60;
};

struct ProcessResult {
  int status = 0;  // As a shell gives it: 128 + the signal after a crash (139) or the timeout (142).
  std::string output;
  std::string errors;
};

// `command[0]` is looked up on PATH.
ProcessResult RunProcess(const std::vector<std::string>& command, const ProcessOptions& options = {});

// The built //cli:spvlegal, which the calling test must list as `data`.
std::filesystem::path ToolPath();
ProcessResult RunTool(std::vector<std::string> arguments, const ProcessOptions& options = {});

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_PROCESS_H_
