#ifndef _WIN32

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "cli/system/platform.h"

extern char** environ;  // NOLINT(readability-redundant-declaration): POSIX has it in no header.

namespace spvlegal::cli {

void PrepareStreams() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

std::vector<int> EndingSignals() { return {SIGHUP, SIGINT, SIGQUIT, SIGTERM}; }

bool IsTerminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::FILE* OpenDescriptor(int number) { return fdopen(dup(number), "w"); }

std::optional<bool> RunProgram(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) return std::nullopt;
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot wait for " + command[0]);
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace spvlegal::cli

#endif
