// Compares the messages for the corpus's error cases, and for those that may be refused, with testdata/errors. With
// --update, under `bazelw run`, rewrites those files.
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "testing/corpus.h"
#include "testing/files.h"
#include "testing/process.h"
#include "testing/register.h"

namespace spvlegal::test {
namespace {

const std::filesystem::path kGoldenFolder = "testdata/errors";

// "opencl/error_recursion/clang22-O0" has "opencl/error_recursion.clang22-O0.txt".
std::filesystem::path GoldenFile(const Case& test) {
  std::string name = test.name;
  name[name.rfind('/')] = '.';
  return kGoldenFolder / (name + ".txt");
}

// An input that is translated has no file.
std::string Golden(const Case& test) { return exists(GoldenFile(test)) ? ReadFile(GoldenFile(test)) : ""; }

// Runs in the case's own folder, where the tool finds the source file.
std::string Messages(const Case& test) {
  std::vector<std::string> arguments = test.arguments;
  for (const InputFile& input : test.inputs) arguments.push_back(input.folder + input.name);
  arguments.insert(arguments.end(), {"-o", "/dev/null"});
  // The tool quotes no file that a link leads out of the folder, as each of Bazel's runfiles does.
  const std::filesystem::path folder = ("testdata/corpus" / std::filesystem::path(test.name)).parent_path();
  return RunTool(arguments, {.folder = canonical(folder / "case.json").parent_path()}).errors;
}

int Update(const std::vector<Case>& cases) {
  const char* workspace = std::getenv("BUILD_WORKSPACE_DIRECTORY");
  if (!workspace) {
    std::cerr << "run this as: ./bazelw run //testing:errors_test -- --update\n";
    return 2;
  }
  remove_all(workspace / kGoldenFolder);
  for (const Case& test : cases) {
    const std::string messages = Messages(test);
    if (messages.empty()) continue;
    create_directories((workspace / GoldenFile(test)).parent_path());
    WriteFile(workspace / GoldenFile(test), messages);
  }
  return 0;
}

}  // namespace
}  // namespace spvlegal::test

int main(int argc, char** argv) {
  namespace test = spvlegal::test;
  testing::InitGoogleTest(&argc, argv);
  std::vector<test::Case> cases = test::LoadCorpus();
  std::erase_if(cases, [](const test::Case& each) { return each.status == 0 && !each.may_refuse; });
  if (argc == 2 && std::string_view(argv[1]) == "--update") return test::Update(cases);
  for (const test::Case& each : cases) {
    test::RegisterTest("Golden", each.name, [each] {
      EXPECT_EQ(test::Messages(each), test::Golden(each))
          << "if the change is meant, run: ./bazelw run //testing:errors_test -- --update";
    });
  }
  return RUN_ALL_TESTS();
}
