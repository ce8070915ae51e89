// Compares what a pass makes of a text case with the file `<case>.snapshot` beside it. With --update, under
// `bazelw run`, rewrites those files.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "testing/case.h"
#include "testing/files.h"
#include "testing/register.h"
#include "testing/text_case.h"

namespace spvlegal::test {
namespace {

namespace fs = std::filesystem;

const fs::path kRoot = "testdata/passes";

struct Snapshot {
  Case test;
  std::string pass;
  fs::path file;
};

std::vector<Snapshot> FindSnapshots() {
  const std::string common = ReadFile(kRoot / "common.spvasm");
  std::vector<Snapshot> snapshots;
  for (const fs::path& file : FindFiles(kRoot, ".spvasm")) {
    if (file.parent_path() == kRoot) continue;
    for (const Case& test : ParseTextCases(ReadFile(file), common)) {
      if (!test.has_snapshot) continue;
      snapshots.push_back(
          {test, *file.lexically_relative(kRoot).begin(), file.parent_path() / (test.name + ".snapshot")});
    }
  }
  return snapshots;
}

// Without the header, and the indentation that lines up the results.
std::string Trimmed(const std::string& listing) {
  std::istringstream lines(listing);
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    const size_t start = line.find_first_not_of(' ');
    if (start != std::string::npos && !line.starts_with(';')) text += line.substr(start) + "\n";
  }
  return text;
}

// The messages of a pass that reports errors follow its listing.
std::string Take(const Snapshot& snapshot) {
  Case test = snapshot.test;
  test.arguments.insert(test.arguments.end(), {"--print-after", "all"});
  const std::string trace = RunToolOn(test).errors;
  const size_t after = trace.find("; After " + snapshot.pass + "\n");
  if (after == std::string::npos) return "the pass did not run to its end:\n" + trace;
  const size_t before = after == 0 ? 0 : trace.rfind("; After ", after - 1);
  const size_t messages = trace.find("\nerror[", after);
  const size_t end = std::min(trace.find("; After ", after + 1), messages);
  return "; Before\n" + Trimmed(after == 0 ? test.inputs.front().contents : trace.substr(before, after - before)) +
         "\n; After " + snapshot.pass + "\n" + Trimmed(trace.substr(after, end - after)) +
         (messages == std::string::npos ? "" : trace.substr(messages));
}

int Update(const std::vector<Snapshot>& snapshots) {
  const char* workspace = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  if (!workspace) {
    std::cerr << "run this as: ./bazelw run //testing:snapshots_test -- --update\n";
    return 2;
  }
  for (const fs::path& old : FindFiles(workspace / kRoot, ".snapshot")) remove(old);
  for (const Snapshot& snapshot : snapshots) WriteFile(workspace / snapshot.file, Take(snapshot));
  return 0;
}

TEST(Snapshots, EachPassHasOne) {
  const std::vector<Snapshot> snapshots = FindSnapshots();
  const std::vector<std::string> passes = ListPasses();
  ASSERT_FALSE(passes.empty());
  for (const std::string& pass : passes) EXPECT_NE(std::ranges::count(snapshots, pass, &Snapshot::pass), 0) << pass;
}

}  // namespace
}  // namespace spvlegal::test

int main(int argc, char** argv) {
  namespace test = spvlegal::test;
  testing::InitGoogleTest(&argc, argv);
  const std::vector<test::Snapshot> snapshots = test::FindSnapshots();
  if (argc == 2 && std::string_view(argv[1]) == "--update") return test::Update(snapshots);
  for (const test::Snapshot& each : snapshots) {
    test::RegisterTest(each.pass, each.test.name, [each] {
      EXPECT_EQ(test::Take(each), exists(each.file) ? test::ReadFile(each.file) : "")
          << "if the change is meant, run: ./bazelw run //testing:snapshots_test -- --update";
    });
  }
  return RUN_ALL_TESTS();
}
