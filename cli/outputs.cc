#include "cli/outputs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <list>
#include <optional>
#include <utility>
#include <vector>

#include "cli/files.h"

namespace spvlegal::cli {
namespace {

std::atomic<int> writers = 0;
std::atomic<int> deferred_signal = 0;

void EndIfNobodyWrites() {
  if (writers != 0 || deferred_signal == 0) return;
  std::signal(deferred_signal, SIG_DFL);
  std::raise(deferred_signal);
}

// While one exists, files have temporary names.
class Uninterrupted {
 public:
  Uninterrupted() { ++writers; }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() {
    --writers;
    EndIfNobodyWrites();
  }
};

// A name beside a file, which is removed again.
class TemporaryName {
 public:
  TemporaryName() = default;
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName() {
    if (!name_.empty()) unlink(name_.c_str());
  }

  // `create` returns false, with errno set, if it cannot make a file of that name.
  template <typename Create>
  bool Take(const std::filesystem::path& target, Create create) {
    static std::atomic<unsigned> count = 0;
    do {
      const std::string name =
          target.parent_path() / (".spvlegal-" + std::to_string(getpid()) + "-" + std::to_string(count++));
      if (create(name.c_str())) name_ = name;
    } while (name_.empty() && errno == EEXIST);
    return !name_.empty();
  }
  bool MoveTo(const std::filesystem::path& target) const { return std::rename(name_.c_str(), target.c_str()) == 0; }
  explicit operator bool() const { return !name_.empty(); }

 private:
  std::string name_;
};

[[noreturn]] void Fail(const Output& output) {
  throw FileError(output.path, "cannot write the file: " + (errno == ENOENT ? "its folder does not exist" : Reason()));
}

// The new contents of a regular file. They have no name until they are committed, so that nothing is left of them
// however the program ends.
class Replacement {
 public:
  Replacement(const Output& output, std::filesystem::path target, std::optional<mode_t> old_mode)
      : output_(output), target_(std::move(target)), old_mode_(old_mode) {
    const std::filesystem::path folder = target_.parent_path() / ".";
    unnamed_.emplace(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    if (unnamed_->get() >= 0) Fill(*unnamed_);
  }

  void Name() {
    const std::string source = "/proc/self/fd/" + std::to_string(unnamed_->get());
    const auto link = [&](const char* name) {
      return linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    };
    if (unnamed_->get() >= 0 && staged_.Take(target_, link)) return;
    // Not every file system has files without a name.
    std::optional<Descriptor> file;
    const auto create = [&](const char* name) {
      return file.emplace(open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)).get() >= 0;
    };
    if (!staged_.Take(target_, create)) Fail(output_);
    Fill(*file);
    if (!file->Close()) Fail(output_);
  }

  void Commit(bool may_be_undone) {
    const auto keep = [&](const char* name) { return link(target_.c_str(), name) == 0; };
    if (may_be_undone && old_mode_) old_.Take(target_, keep);
    if (!staged_.MoveTo(target_)) Fail(output_);
    is_committed_ = true;
  }

  void Undo() const {
    if (is_committed_ && old_) old_.MoveTo(target_);
    if (is_committed_ && !old_mode_) unlink(target_.c_str());
  }

 private:
  void Fill(const Descriptor& file) const {
    if (old_mode_) fchmod(file.get(), *old_mode_);  // Some file systems have no modes.
    if (!WriteAll(file.get(), output_.contents)) Fail(output_);
  }

  const Output& output_;
  std::filesystem::path target_;  // With symbolic links followed.
  std::optional<mode_t> old_mode_;
  std::optional<Descriptor> unnamed_;
  TemporaryName staged_;
  TemporaryName old_;
  bool is_committed_ = false;
};

void WriteDirectly(const Output& output, int descriptor) {
  Descriptor file(descriptor >= 0 ? dup(descriptor) : open(output.path.c_str(), O_WRONLY | O_CLOEXEC));
  if (file.get() < 0 || !WriteAll(file.get(), output.contents) || !file.Close()) Fail(output);
}

}  // namespace

void WriteOutputs(std::span<const Output> outputs) {
  std::optional<Uninterrupted> uninterrupted;  // Outlives the temporary names.
  std::list<Replacement> files;
  std::vector<std::pair<const Output*, int>> streams;
  for (const Output& output : outputs) {
    const std::filesystem::path target = FollowLinks(output.path);
    const int descriptor = output.path == "-" ? STDOUT_FILENO : DescriptorNamed(target);
    struct stat status{};
    if (descriptor < 0 && stat(output.path.c_str(), &status) != 0) {
      if (errno == ENOENT && access((target.parent_path() / ".").c_str(), F_OK) != 0) Fail(output);
      files.emplace_back(output, target, std::nullopt);
    } else if (S_ISREG(status.st_mode)) {
      files.emplace_back(output, target, status.st_mode & 0777);
    } else if (S_ISDIR(status.st_mode)) {
      throw FileError(output.path, "the output is a directory; name a file, or use --out-dir");
    } else {
      streams.emplace_back(&output, descriptor);
    }
  }
  for (const auto& [output, descriptor] : streams) WriteDirectly(*output, descriptor);

  uninterrupted.emplace();
  for (Replacement& file : files) file.Name();
  try {
    for (Replacement& file : files) file.Commit(&file != &files.back());
  } catch (const FileError&) {
    for (const Replacement& file : files) file.Undo();
    throw;
  }
}

void DeferSignalsDuringWrites() {
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    const auto defer = [](int received) {
      deferred_signal = received;
      EndIfNobodyWrites();
    };
    if (std::signal(number, defer) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace spvlegal::cli
