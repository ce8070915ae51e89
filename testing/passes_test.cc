// Runs every text case of testdata/passes, as the test "<folder>/<file>.<case>". One that draws also runs with -O, as
// "<case>/optimized".
#include <gtest/gtest.h>

#include "core/khronos/khronos.h"
#include "testing/files.h"
#include "testing/register.h"
#include "testing/text_case.h"

namespace spvlegal::test {
namespace {

// Leaves the input, fragments pasted in, where the author can run the tool on it.
std::string SaveInputs(const Case& test, const std::string& suite) {
  const char* outputs = std::getenv("TEST_UNDECLARED_OUTPUTS_DIR");
  if (!outputs) return "";
  const std::filesystem::path folder = std::filesystem::path(suite) / test.name;
  create_directories(outputs / folder);
  for (const InputFile& input : test.inputs) WriteFile(outputs / folder / input.name, input.contents);
  return "the input is in bazel-testlogs/testing/passes_test/test.outputs/" + folder.string() + "\n";
}

void RunCase(const Case& test, const std::string& suite) {
  const ToolRun run = RunToolOn(test);
  const std::string faults = CheckRun(test, run);
  if (faults.empty()) return;
  ADD_FAILURE() << faults << SaveInputs(test, suite)
                << (run.module ? "the output:\n" + khronos::Disassemble(*run.module).text : "");
}

// Only what it computes has to stay the same.
Case Optimized(Case test) {
  test.arguments.emplace_back("-O");
  test.patterns.clear();
  test.unchanged = false;
  return test;
}

void RegisterFiles(const std::filesystem::path& root) {
  const std::filesystem::path common = root / "common.spvasm";
  const std::string fragments = ReadFile(common);
  for (const std::filesystem::path& file : FindFiles(root, ".spvasm")) {
    if (file == common) continue;
    const std::string suite = file.lexically_relative(root).replace_extension();
    try {
      for (const Case& test : ParseTextCases(ReadFile(file), fragments)) {
        RegisterTest(suite, test.name, [test, suite] { RunCase(test, suite); });
        if (!test.dispatch || std::ranges::count(test.arguments, "-O") != 0 || !test.valid) continue;
        RegisterTest(suite, test.name + "/optimized", [test, suite] { RunCase(Optimized(test), suite); });
      }
    } catch (const std::exception& error) {
      RegisterTest(suite, "syntax", [reason = file.string() + ": " + error.what()] { FAIL() << reason; });
    }
  }
}

}  // namespace
}  // namespace spvlegal::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  spvlegal::test::RegisterFiles("testdata/passes");
  return RUN_ALL_TESTS();
}
