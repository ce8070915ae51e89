#include "cli/system/outputs.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <list>
#include <system_error>
#include <utility>
#include <vector>

#include "cli/system/errors.h"
#include "cli/system/files.h"
#include "cli/system/platform.h"

namespace spvlegal::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<int> writers = 0;
std::atomic<int> deferred_signal = 0;

void EndIfNobodyWrites() {
  if (writers != 0 || deferred_signal == 0) return;
  std::signal(deferred_signal, SIG_DFL);
  std::raise(deferred_signal);
}

// While one exists, so may a temporary folder.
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

struct Destination {
  const Output* output;
  fs::path path;  // With symbolic links followed.
  fs::file_status status;
  int descriptor;  // Or -1.
};

[[noreturn]] void Fail(const Output& output, const std::string& reason) {
  throw FileError(output.path, "cannot write the file: " + reason);
}

Destination Locate(const Output& output) {
  if (output.path == "-") return {&output, {}, {}, 1};
  const fs::path path = FollowLinks(output.path);
  std::error_code error;
  const fs::file_status status = fs::status(output.path, error);
  if (fs::is_directory(status))
    throw FileError(output.path, "the output is a directory; name a file, or use --out-dir");
  if (!fs::exists(path.parent_path() / ".", error) && !error) Fail(output, "its folder does not exist");
  return {&output, path, status, DescriptorNamed(path)};
}

void WriteAndClose(std::FILE* stream, const Output& output) {
  int error = stream && WriteAll(stream, output.contents) ? 0 : errno;
  if (stream && std::fclose(stream) != 0 && error == 0) error = errno;
  if (error != 0) Fail(output, std::generic_category().message(error));
}

// The new contents of a regular file. They wait in a folder beside it, since only a rename replaces a file whole.
class Replacement {
 public:
  explicit Replacement(const Destination& target) try : target_(target), folder_(target.path.parent_path()) {
    WriteAndClose(std::fopen(new_.c_str(), "wb"), *target.output);
    std::error_code has_no_modes;
    if (fs::exists(target.status)) fs::permissions(new_, target.status.permissions() & fs::perms::all, has_no_modes);
  } catch (const fs::filesystem_error& error) {
    Fail(*target.output, error.code().message());
  }

  void Commit(bool may_be_undone) {
    std::error_code error;
    if (may_be_undone) fs::create_hard_link(target_.path, old_, error);
    fs::rename(new_, target_.path, error);
    if (error) Fail(*target_.output, error.message());
    is_committed_ = true;
  }

  void Undo() const {
    if (!is_committed_) return;
    std::error_code ignored;
    if (fs::exists(target_.status)) {
      fs::rename(old_, target_.path, ignored);
    } else {
      fs::remove(target_.path, ignored);
    }
  }

 private:
  const Destination& target_;
  TemporaryFolder folder_;
  std::string new_ = folder_ / "new";
  std::string old_ = folder_ / "old";
  bool is_committed_ = false;
};

}  // namespace

void WriteOutputs(std::span<const Output> outputs) {
  std::vector<Destination> streams;
  std::vector<Destination> files;
  for (const Output& output : outputs) {
    Destination place = Locate(output);
    (place.descriptor >= 0 || fs::is_other(place.status) ? streams : files).push_back(std::move(place));
  }
  // A pipe may wait for ever, so nothing is on disk yet.
  for (const Destination& place : streams) {
    const Output& output = *place.output;
    WriteAndClose(place.descriptor >= 0 ? OpenDescriptor(place.descriptor) : std::fopen(output.path.c_str(), "wb"),
                  output);
  }

  const Uninterrupted uninterrupted;
  std::list<Replacement> replacements(files.begin(), files.end());
  try {
    for (Replacement& file : replacements) file.Commit(&file != &replacements.back());
  } catch (const FileError&) {
    for (const Replacement& file : replacements) file.Undo();
    throw;
  }
}

void DeferSignalsDuringWrites() {
  for (const int number : EndingSignals()) {
    const auto defer = [](int received) {
      deferred_signal = received;
      EndIfNobodyWrites();
    };
    if (std::signal(number, defer) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace spvlegal::cli
