#include "cli/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <system_error>

namespace spvlegal::cli {
namespace {

// The library's limit, so that an endless or huge input is refused before it fills the memory.
constexpr size_t kLargestInput = size_t{1} << 30;
constexpr size_t kFirstRead = size_t{1} << 16;
constexpr int kMostLinks = 40;

std::string Reason() { return std::generic_category().message(errno); }

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { Close(); }

  int get() const { return number_; }
  bool Close() { return number_ < 0 || close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

// 1 for /dev/fd/1, which is where /dev/stdout leads; else -1.
int DescriptorNamed(const std::filesystem::path& path) {
  const std::string name = path.filename();
  int number = -1;
  if (std::from_chars(name.data(), name.data() + name.size(), number).ptr != name.data() + name.size()) return -1;
  std::error_code missing;
  return std::filesystem::equivalent(path.parent_path(), "/proc/self/fd", missing) ? number : -1;
}

// Unlike realpath(), this also follows a link to a file that does not exist yet. It stops at a descriptor.
std::filesystem::path FollowLinks(std::filesystem::path path) {
  std::error_code not_a_link;
  for (int links = 0; links < kMostLinks && DescriptorNamed(path) < 0; ++links) {
    const std::filesystem::path next = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

}  // namespace

std::string ReadInput(const std::string& path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) throw FileError(path, "cannot read the file: " + Reason());
  if (S_ISDIR(status.st_mode)) throw FileError(path, "this is a directory, not a file");

  std::string contents;
  size_t size = 0;
  size_t capacity = S_ISREG(status.st_mode) ? static_cast<size_t>(status.st_size) + 1 : kFirstRead;
  while (capacity <= kLargestInput + 1 && size <= kLargestInput) {
    contents.resize(capacity);
    const ssize_t count = read(file.get(), &contents[size], capacity - size);
    if (count < 0 && errno != EINTR) throw FileError(path, "cannot read the file: " + Reason());
    if (count == 0) {
      contents.resize(size);
      return contents;
    }
    size += std::max<ssize_t>(count, 0);
    if (size == capacity) capacity = std::min(2 * capacity, kLargestInput + 1);
  }
  throw FileError(path, "the file is larger than the limit of " + std::to_string(kLargestInput >> 20) + " MiB");
}

bool IsSameFile(const std::string& first, const std::string& second) {
  if (first == "-" || second == "-") return first == second;
  const auto place = [](const std::string& path) {
    std::error_code error;
    const std::filesystem::path target = std::filesystem::absolute(FollowLinks(path), error);
    return std::filesystem::weakly_canonical(target.parent_path(), error) / target.filename();
  };
  return place(first) == place(second);
}

bool WriteAll(int descriptor, std::string_view contents) {
  while (!contents.empty()) {
    const ssize_t count = write(descriptor, contents.data(), contents.size());
    if (count < 0 && errno != EINTR) return false;
    contents.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

PendingOutput::PendingOutput(std::string path, std::string_view contents)
    : path_(std::move(path)), contents_(contents) {
  target_ = FollowLinks(path_);
  descriptor_ = path_ == "-" ? STDOUT_FILENO : DescriptorNamed(target_);
  if (descriptor_ >= 0) return;
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0) {
    Stage(0666, /*keep_mode=*/false);
  } else if (S_ISREG(status.st_mode)) {
    Stage(status.st_mode & 0777, /*keep_mode=*/true);
  } else if (S_ISDIR(status.st_mode)) {
    throw FileError(path_, "the output is a directory; name a file, or use --out-dir");
  }
}

PendingOutput::~PendingOutput() {
  if (!staged_.empty()) unlink(staged_.c_str());
}

void PendingOutput::Stage(unsigned mode, bool keep_mode) {
  const std::filesystem::path target = target_;
  int number = -1;
  for (int attempt = 0; number < 0; ++attempt) {
    const std::string name =
        target.parent_path() / (".spvlegal-" + std::to_string(getpid()) + "-" + std::to_string(attempt));
    number = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (number >= 0) staged_ = name;
    if (number < 0 && errno == ENOENT) throw FileError(path_, "cannot write the file: its folder does not exist");
    if (number < 0 && errno != EEXIST) Fail();
  }
  Descriptor file(number);
  if (keep_mode) fchmod(file.get(), mode);  // Some file systems have no modes.
  if (!WriteAll(file.get(), contents_) || !file.Close()) Fail();
}

void PendingOutput::Commit() {
  if (staged_.empty()) {
    Descriptor file(descriptor_ >= 0 ? dup(descriptor_) : open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (file.get() < 0 || !WriteAll(file.get(), contents_) || !file.Close()) Fail();
    return;
  }
  if (std::rename(staged_.c_str(), target_.c_str()) != 0) Fail();
  staged_.clear();
}

// Cleans up itself, since no destructor runs when the constructor throws.
void PendingOutput::Fail() {
  const std::string reason = Reason();
  if (!staged_.empty()) unlink(std::exchange(staged_, "").c_str());
  throw FileError(path_, "cannot write the file: " + reason);
}

}  // namespace spvlegal::cli
