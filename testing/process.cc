#include "testing/process.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stdexcept>

#include "testing/files.h"

namespace spvlegal::test {
namespace {

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  return pointers;
}

bool Redirect(int stream, const std::filesystem::path& path, int flags) {
  const int file = open(path.c_str(), flags | O_CLOEXEC, 0600);
  return file >= 0 && dup2(file, stream) >= 0;
}

}  // namespace

ProcessResult RunProcess(const std::vector<std::string>& command, const ProcessOptions& options) {
  const ScratchFolder scratch;
  const auto input = scratch / "input";
  const auto output = scratch / "output";
  const auto errors = scratch / "errors";
  WriteFile(input, options.input);

  // The driver's threads may hold the allocator's lock, so the child allocates nothing.
  std::vector<char*> arguments = Pointers(command);
  arguments.push_back(nullptr);
  std::vector<char*> environment = Pointers(options.environment);
  for (char** variable = environ; *variable; ++variable) environment.push_back(*variable);
  environment.push_back(nullptr);

  const pid_t child = fork();
  if (child == 0) {
    if (Redirect(STDIN_FILENO, input, O_RDONLY) && Redirect(STDOUT_FILENO, output, O_WRONLY | O_CREAT) &&
        Redirect(STDERR_FILENO, errors, O_WRONLY | O_CREAT) && chdir(options.folder.c_str()) == 0) {
      alarm(options.timeout_seconds);
      execvpe(arguments[0], arguments.data(), environment.data());
    }
    _exit(127);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) throw std::runtime_error("cannot run " + command[0]);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), ReadFile(output), ReadFile(errors)};
}

std::filesystem::path ToolPath() { return std::filesystem::absolute("cli/spvlegal"); }

ProcessResult RunTool(std::vector<std::string> arguments, const ProcessOptions& options) {
  arguments.insert(arguments.begin(), ToolPath());
  return RunProcess(arguments, options);
}

}  // namespace spvlegal::test
