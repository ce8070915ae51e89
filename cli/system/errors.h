#ifndef SPVLEGAL_CLI_SYSTEM_ERRORS_H_
#define SPVLEGAL_CLI_SYSTEM_ERRORS_H_

#include <stdexcept>
#include <string>
#include <utility>

namespace spvlegal::cli {

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class FileError : public std::runtime_error {
 public:
  FileError(std::string path, const std::string& message) : std::runtime_error(message), path_(std::move(path)) {}
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_SYSTEM_ERRORS_H_
