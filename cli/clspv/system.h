// Files and processes. Failures throw std::runtime_error.
#ifndef SPVLEGAL_CLI_CLSPV_SYSTEM_H_
#define SPVLEGAL_CLI_CLSPV_SYSTEM_H_

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spvlegal::clspv {

std::string ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, std::string_view contents);

// A new folder that is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string operator/(std::string_view name) const { return (path_ / name).string(); }

 private:
  std::filesystem::path path_;
};

// Runs a program from PATH, with all that it prints in the file `log`. Returns whether it succeeded; nothing if there
// is no such program.
std::optional<bool> Run(std::vector<std::string> command, const std::string& log);

}  // namespace spvlegal::clspv

#endif  // SPVLEGAL_CLI_CLSPV_SYSTEM_H_
