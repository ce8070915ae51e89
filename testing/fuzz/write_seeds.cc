// Writes every input of the corpus and of the text cases into one folder, as binaries: write_seeds testdata FOLDER
#include <algorithm>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "core/khronos/khronos.h"
#include "testing/files.h"
#include "testing/text_case.h"

namespace spvlegal::test {
namespace {

namespace fs = std::filesystem;

std::string AsBinary(const std::string& contents) {
  const std::vector<uint32_t> words = khronos::Assemble(contents).words;
  return words.empty() ? contents : FromWords(words);
}

void WriteSeeds(const fs::path& testdata, const fs::path& folder) {
  create_directories(folder);
  const auto write = [&](const fs::path& origin, const std::string& contents) {
    std::string name = origin.lexically_relative(testdata);
    std::ranges::replace(name, '/', '-');
    WriteFile(folder / name, contents);
  };
  for (const char* extension : {".spv", ".spvasm"}) {
    for (const fs::path& file : FindFiles(testdata / "corpus", extension)) write(file, AsBinary(ReadFile(file)));
  }
  const fs::path common = testdata / "passes/common.spvasm";
  const std::string fragments = ReadFile(common);
  for (const fs::path& file : FindFiles(testdata / "passes", ".spvasm")) {
    if (file == common) continue;
    for (const Case& test : ParseTextCases(ReadFile(file), fragments)) {
      std::string modules;
      for (const InputFile& input : test.inputs) modules += AsBinary(input.contents);
      write(file / test.name, modules);
    }
  }
}

}  // namespace
}  // namespace spvlegal::test

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: write_seeds TESTDATA FOLDER");
  spvlegal::test::WriteSeeds(argv[1], argv[2]);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
