#ifdef _WIN32

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <csignal>
#include <memory>
#include <system_error>

#include "cli/system/platform.h"

namespace spvlegal::cli {
namespace {

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

// A program splits its own command line. Backslashes count double only before a quote.
std::string Quoted(const std::string& argument) {
  std::string quoted = "\"";
  size_t backslashes = 0;
  for (const char letter : argument) {
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\') + '"';
}

[[noreturn]] void Fail(const std::string& what) {
  throw std::system_error(static_cast<int>(GetLastError()), std::system_category(), what);
}

}  // namespace

void PrepareStreams() {
  for (std::FILE* stream : {stdin, stdout}) _setmode(_fileno(stream), _O_BINARY);
}

std::vector<int> EndingSignals() { return {SIGINT, SIGBREAK, SIGTERM}; }

bool IsTerminal(std::FILE* stream) { return _isatty(_fileno(stream)) != 0; }

std::FILE* OpenDescriptor(int number) { return _fdopen(_dup(number), "wb"); }

std::optional<bool> RunProgram(std::vector<std::string> command, const std::string& log) {
  std::string line;
  for (const std::string& argument : command) line += Quoted(argument) + ' ';

  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  const Handle file(CreateFileA(log.c_str(), GENERIC_WRITE, FILE_SHARE_READ, &inherited, CREATE_ALWAYS, 0, nullptr),
                    CloseHandle);
  if (file.get() == INVALID_HANDLE_VALUE) Fail("cannot write " + log);
  STARTUPINFOA start{
      .cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = file.get(), .hStdError = file.get()};
  PROCESS_INFORMATION child{};
  if (!CreateProcessA(nullptr, line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &start, &child)) {
    if (GetLastError() == ERROR_FILE_NOT_FOUND || GetLastError() == ERROR_PATH_NOT_FOUND) return std::nullopt;
    Fail("cannot run " + command[0]);
  }
  const Handle process(child.hProcess, CloseHandle);
  const Handle thread(child.hThread, CloseHandle);
  DWORD status = 0;
  WaitForSingleObject(process.get(), INFINITE);
  if (!GetExitCodeProcess(process.get(), &status)) Fail("cannot wait for " + command[0]);
  return status == 0;
}

}  // namespace spvlegal::cli

#endif
