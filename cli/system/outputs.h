#ifndef SPVLEGAL_CLI_SYSTEM_OUTPUTS_H_
#define SPVLEGAL_CLI_SYSTEM_OUTPUTS_H_

#include <span>
#include <string>
#include <string_view>

namespace spvlegal::cli {

struct Output {
  std::string path;  // "-" is standard output.
  std::string_view contents;
};

// Replaces all the files, each whole, or none of them. A device, a pipe or an open descriptor such as /dev/stdout
// cannot be replaced, and is written to first. Throws FileError.
void WriteOutputs(std::span<const Output> outputs);

inline void WriteOutput(const std::string& path, std::string_view contents) {
  const Output output{path, contents};
  WriteOutputs({&output, 1});
}

// Makes a signal that ends the program wait while files are being replaced.
void DeferSignalsDuringWrites();

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_SYSTEM_OUTPUTS_H_
