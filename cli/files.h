// Reading inputs and writing outputs. The path "-" is standard input or output. Failures throw FileError.
#ifndef SPVLEGAL_CLI_FILES_H_
#define SPVLEGAL_CLI_FILES_H_

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace spvlegal::cli {

class FileError : public std::runtime_error {
 public:
  FileError(std::string path, const std::string& message) : std::runtime_error(message), path_(std::move(path)) {}
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// What errno says.
std::string Reason();

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { Close(); }

  int get() const { return number_; }
  bool Close();

 private:
  int number_;
};

// 1 for /dev/fd/1, which is where /dev/stdout leads; else -1.
int DescriptorNamed(const std::filesystem::path& path);

// Unlike realpath(), this also follows a link to a file that does not exist yet. It stops at a descriptor.
std::filesystem::path FollowLinks(std::filesystem::path path);

std::string ReadInput(const std::string& path);

// Whether both paths lead to one place, be there a file yet or not.
bool IsSameFile(const std::string& first, const std::string& second);

// False, with errno set, on failure.
bool WriteAll(int descriptor, std::string_view contents);

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_FILES_H_
