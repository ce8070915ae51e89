// Swaps each two neighbouring passes. Either the order is refused, or every case still holds.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "testing/case.h"
#include "testing/corpus.h"
#include "testing/files.h"
#include "testing/register.h"
#include "testing/text_case.h"

namespace spvlegal::test {
namespace {

constexpr int kUsageError = 2;

Case WithPasses(Case test, const std::vector<std::string>& passes) {
  std::string list;
  for (const std::string& pass : passes) list += (list.empty() ? "" : ",") + pass;
  test.arguments.insert(test.arguments.end(), {"--passes", list});
  return test;
}

// Those that give a module, and leave the choice of passes to the tool.
std::vector<Case> LoadCases() {
  std::vector<Case> cases = LoadCorpus();
  const std::string common = ReadFile("testdata/passes/common.spvasm");
  for (const auto& file : FindFiles("testdata/passes", ".spvasm")) {
    if (file.filename() == "common.spvasm") continue;
    for (Case& test : ParseTextCases(ReadFile(file), common)) {
      if (const auto all = std::ranges::find(test.arguments, "all"); all != test.arguments.end()) {
        test.arguments.erase(std::prev(all), std::next(all));
      }
      std::erase(test.arguments, "--verify-each");
      cases.push_back(std::move(test));
    }
  }
  std::erase_if(
      cases, [](const Case& test) { return test.status != 0 || std::ranges::count(test.arguments, "--passes") != 0; });
  return cases;
}

void CheckSwap(size_t first) {
  static const std::vector<Case> cases = LoadCases();
  static const std::vector<std::string> usual = ListPasses();
  std::vector<std::string> swapped = usual;
  std::swap(swapped[first], swapped[first + 1]);

  if (const ToolRun run = RunToolOn(WithPasses(cases.front(), swapped)); run.status == kUsageError) {
    EXPECT_NE(run.errors.find("` needs `"), std::string::npos) << run.errors;
    return;
  }
  static const std::vector<ToolRun> expected = [] {
    std::vector<ToolRun> runs;
    runs.reserve(cases.size());
    for (const Case& test : cases) runs.push_back(RunToolOn(WithPasses(test, usual)));
    return runs;
  }();
  for (size_t i = 0; i < cases.size(); ++i) {
    const ToolRun run = RunToolOn(WithPasses(cases[i], swapped));
    // Other tests check the usual output.
    if (run.module != expected[i].module) {
      EXPECT_EQ(CheckRun(cases[i], run), "") << cases[i].name;
    }
  }
}

}  // namespace
}  // namespace spvlegal::test

int main(int argc, char** argv) {
  namespace test = spvlegal::test;
  testing::InitGoogleTest(&argc, argv);
  const std::vector<std::string> passes = test::ListPasses();
  for (size_t i = 0; i + 1 < passes.size(); ++i) {
    test::RegisterTest("Swap", passes[i] + "/" + passes[i + 1], [i] { test::CheckSwap(i); });
  }
  return passes.size() < 2 ? 1 : RUN_ALL_TESTS();
}
