#include "cli/system/files.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <memory>
#include <random>
#include <system_error>

#include "cli/system/errors.h"

namespace spvlegal::cli {
namespace {

namespace fs = std::filesystem;

// The library's limit, so that an endless or huge input is refused before it fills the memory.
constexpr size_t kLargestInput = size_t{1} << 30;
constexpr size_t kFirstRead = size_t{1} << 16;
constexpr int kMostLinks = 40;

[[noreturn]] void FailToRead(const std::string& path) {
  throw FileError(path, "cannot read the file: " + std::generic_category().message(errno));
}

// `expected` is the size that the stream will probably have.
std::string ReadStream(std::FILE* stream, uintmax_t expected, const std::string& path) {
  std::string contents;
  for (uintmax_t capacity = expected + 1; capacity <= kLargestInput + 1 && contents.size() <= kLargestInput;) {
    const size_t size = contents.size();
    contents.resize(capacity);
    contents.resize(size + std::fread(&contents[size], 1, capacity - size, stream));
    if (std::ferror(stream)) FailToRead(path);
    if (contents.size() < capacity) return contents;
    capacity = std::min<uintmax_t>(2 * capacity, kLargestInput + 1);
  }
  throw FileError(path, "the file is larger than the limit of " + std::to_string(kLargestInput >> 20) + " MiB");
}

}  // namespace

std::string ReadInput(const std::string& path) {
  if (path == "-") return ReadStream(stdin, kFirstRead, path);
  std::error_code has_no_size;
  const uintmax_t size = fs::file_size(path, has_no_size);
  if (has_no_size == std::errc::is_a_directory) throw FileError(path, "this is a directory, not a file");
  const auto close = [](std::FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
  if (!file) FailToRead(path);
  return ReadStream(file.get(), has_no_size ? kFirstRead : size, path);
}

bool WriteAll(std::FILE* stream, std::string_view contents) {
  return contents.empty() ||
         (std::fwrite(contents.data(), 1, contents.size(), stream) == contents.size() && std::fflush(stream) == 0);
}

int DescriptorNamed(const fs::path& path) {
  const std::string name = path.filename().string();
  int number = -1;
  if (std::from_chars(name.data(), name.data() + name.size(), number).ptr != name.data() + name.size()) return -1;
  std::error_code missing;
  return fs::equivalent(path.parent_path(), "/dev/fd", missing) ? number : -1;
}

fs::path FollowLinks(fs::path path) {
  std::error_code not_a_link;
  for (int links = 0; links < kMostLinks && DescriptorNamed(path) < 0; ++links) {
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

bool IsSameFile(const std::string& first, const std::string& second) {
  if (first == "-" || second == "-") return first == second;
  const auto place = [](const std::string& path) {
    std::error_code error;
    const fs::path target = fs::absolute(FollowLinks(path), error);
    return fs::weakly_canonical(target.parent_path(), error) / target.filename();
  };
  return place(first) == place(second);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::random_device random;
  do {
    path_ = parent / (".spvlegal-" + std::to_string(random()));
  } while (!fs::create_directory(path_));
  std::error_code has_no_modes;
  fs::permissions(path_, fs::perms::owner_all, fs::perm_options::add, has_no_modes);  // The umask may lack them.
  fs::permissions(path_, fs::perms::group_all | fs::perms::others_all, fs::perm_options::remove, has_no_modes);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace spvlegal::cli
