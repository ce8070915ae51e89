// Files for tests. Every function throws std::runtime_error on failure.
#ifndef SPVLEGAL_TESTING_FILES_H_
#define SPVLEGAL_TESTING_FILES_H_

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spvlegal::test {

std::string ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, std::string_view contents);

std::vector<uint32_t> ToWords(std::string_view bytes);
std::string FromWords(std::span<const uint32_t> words);

// The files under `root` that have this extension (".spv"), at any depth, sorted.
std::vector<std::filesystem::path> FindFiles(const std::filesystem::path& root, std::string_view extension);

// A new, empty folder that is removed with this object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_FILES_H_
