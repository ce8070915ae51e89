// Reading inputs and writing outputs. The path "-" is standard input or output. Failures throw FileError.
#ifndef SPVLEGAL_CLI_FILES_H_
#define SPVLEGAL_CLI_FILES_H_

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

std::string ReadInput(const std::string& path);

// Whether both paths lead to one place, be there a file yet or not.
bool IsSameFile(const std::string& first, const std::string& second);

// False, with errno set, on failure.
bool WriteAll(int descriptor, std::string_view contents);

// A file that appears whole or not at all: until Commit(), the contents wait beside it under another name. A device,
// a pipe or an open descriptor such as /dev/stdout cannot be replaced, so Commit() writes to it, and `contents` must
// live until then.
class PendingOutput {
 public:
  PendingOutput(std::string path, std::string_view contents);
  PendingOutput(const PendingOutput&) = delete;
  PendingOutput& operator=(const PendingOutput&) = delete;
  ~PendingOutput();

  // Whether all is written, so that Commit() only has to rename it.
  bool is_staged() const { return !staged_.empty(); }
  void Commit();

 private:
  void Stage(unsigned mode, bool keep_mode);
  [[noreturn]] void Fail();

  std::string path_;
  std::string_view contents_;
  std::string target_;  // `path_` with symbolic links followed.
  std::string staged_;
  int descriptor_ = -1;  // If `path_` stands for one that is open already.
};

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_FILES_H_
