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

}  // namespace

std::string Reason() { return std::generic_category().message(errno); }

bool Descriptor::Close() { return number_ < 0 || close(std::exchange(number_, -1)) == 0; }

int DescriptorNamed(const std::filesystem::path& path) {
  const std::string name = path.filename();
  int number = -1;
  if (std::from_chars(name.data(), name.data() + name.size(), number).ptr != name.data() + name.size()) return -1;
  std::error_code missing;
  return std::filesystem::equivalent(path.parent_path(), "/proc/self/fd", missing) ? number : -1;
}

std::filesystem::path FollowLinks(std::filesystem::path path) {
  std::error_code not_a_link;
  for (int links = 0; links < kMostLinks && DescriptorNamed(path) < 0; ++links) {
    const std::filesystem::path next = std::filesystem::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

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

}  // namespace spvlegal::cli
