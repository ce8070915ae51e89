#include "testing/files.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace spvlegal::test {

std::string ReadFile(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream contents;
  contents << file.rdbuf();
  return std::move(contents).str();
}

void WriteFile(const std::filesystem::path& path, std::string_view contents) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << contents).flush()) throw std::runtime_error("cannot write " + path.string());
}

std::vector<uint32_t> ToWords(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / 4);
  std::copy_n(bytes.begin(), 4 * words.size(), reinterpret_cast<char*>(words.data()));
  return words;
}

std::string FromWords(std::span<const uint32_t> words) {
  return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

std::vector<std::filesystem::path> FindFiles(const std::filesystem::path& root, std::string_view extension) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

ScratchFolder::ScratchFolder() {
  const char* test_folder = std::getenv("TEST_TMPDIR");
  std::string pattern = (test_folder ? test_folder : std::filesystem::temp_directory_path()) / "spvlegal-XXXXXX";
  if (!mkdtemp(pattern.data())) throw std::runtime_error("cannot create " + pattern);
  path_ = std::filesystem::absolute(pattern);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace spvlegal::test
