// Paths, and reading files. The path "-" is standard input or output.
#ifndef SPVLEGAL_CLI_SYSTEM_FILES_H_
#define SPVLEGAL_CLI_SYSTEM_FILES_H_

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace spvlegal::cli {

// Throws FileError.
std::string ReadInput(const std::string& path);

// False, with errno set, on failure.
bool WriteAll(std::FILE* stream, std::string_view contents);

// 1 for /dev/fd/1, which is where /dev/stdout leads; else -1.
int DescriptorNamed(const std::filesystem::path& path);

// Unlike canonical(), this also follows a link to a file that does not exist yet. It stops at a descriptor.
std::filesystem::path FollowLinks(std::filesystem::path path);

// Whether both paths lead to one place, be there a file yet or not.
bool IsSameFile(const std::string& first, const std::string& second);

// A new folder that only its owner can enter, and that is removed with this object.
class TemporaryFolder {
 public:
  // Throws std::filesystem::filesystem_error.
  explicit TemporaryFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string operator/(std::string_view name) const { return (path_ / name).string(); }

 private:
  std::filesystem::path path_;
};

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_SYSTEM_FILES_H_
