// What the standard library lacks, for POSIX and for Windows.
#ifndef SPVLEGAL_CLI_SYSTEM_PLATFORM_H_
#define SPVLEGAL_CLI_SYSTEM_PLATFORM_H_

#include <cstdio>
#include <optional>
#include <string>
#include <vector>

namespace spvlegal::cli {

// Makes the standard streams carry bytes unchanged. A closed pipe and a limit on file sizes become failed writes,
// which are reported and cleaned up after.
void PrepareStreams();

// Those that end a program and can be caught.
std::vector<int> EndingSignals();

bool IsTerminal(std::FILE* stream);

// A new stream that writes where the descriptor does. Null, with errno set, on failure.
std::FILE* OpenDescriptor(int number);

// Runs a program from PATH, with all that it prints in the file `log`. Returns whether it succeeded; nothing if there
// is no such program. Throws std::system_error.
std::optional<bool> RunProgram(std::vector<std::string> command, const std::string& log);

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_SYSTEM_PLATFORM_H_
