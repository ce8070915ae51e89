#ifndef SPVLEGAL_CLI_COMMAND_LINE_H_
#define SPVLEGAL_CLI_COMMAND_LINE_H_

#include <string>
#include <vector>

#include "api/spvlegal.hpp"

namespace spvlegal::cli {

struct CommandLine {
  std::vector<std::string> inputs;
  std::string output;
  std::string output_folder;
  std::string reflection_file;
  unsigned jobs = 0;  // 0 is one for each processor.
  std::string diagnostics_format = "text";
  std::vector<api::Option> options;
  std::string answer;  // To a flag such as --help: print it and do nothing else.

  // The last value given, or "".
  std::string ValueOf(std::string_view option) const;
};

// `arguments` are without the program's name, and with every @file expanded. Throws UsageError.
CommandLine ParseCommandLine(std::vector<std::string> arguments);

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_COMMAND_LINE_H_
