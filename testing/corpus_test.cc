// Every input of the corpus: as it is and with -O. Kernels also run with the optional integer types forbidden, and with
// device addresses in place of descriptors.
#include "testing/corpus.h"

#include <gtest/gtest.h>

#include "testing/physical.h"
#include "testing/register.h"

namespace spvlegal::test {
namespace {

void Register(const std::string& suite, const Case& test) {
  RegisterTest(suite, test.name, [test] {
    const std::string faults = CheckRun(test, RunToolOn(test));
    EXPECT_TRUE(faults.empty()) << faults;
  });
}

Case Optimized(Case test) {
  test.arguments.emplace_back("-O");
  return test;
}

Case Portable(Case test) {
  test.arguments.emplace_back("--forbid=Int8,Int16,Int64,VariablePointers,VariablePointersStorageBuffer");
  test.patterns.push_back(
      {R"(OpCapability (Int8|Int16|Int64|VariablePointers|VariablePointersStorageBuffer)\b)", 0, 0});
  return test;
}

void RegisterPhysical(const Case& test) {
  RegisterTest("Physical", test.name, [test] {
    const Case physical = WithAddresses(test);
    const std::string faults = CheckRun(physical, RunToolOn(physical));
    EXPECT_TRUE(faults.empty()) << faults;
  });
}

bool IsKernelFamily(const std::string& name) {
  return name.starts_with("opencl/") || name.starts_with("cxx/") || name.starts_with("rust/");
}

TEST(Corpus, IsFound) { EXPECT_GE(LoadCorpus().size(), 681U); }

}  // namespace
}  // namespace spvlegal::test

int main(int argc, char** argv) {
  using namespace spvlegal::test;  // NOLINT(google-build-using-namespace)
  testing::InitGoogleTest(&argc, argv);
  for (const Case& test : LoadCorpus()) {
    Register("Plain", test);
    Register("Optimized", Optimized(test));
    if (IsKernelFamily(test.name) || test.name.starts_with("zig/")) Register("Portable", Portable(test));
    // A 32-bit pointer cannot hold a device address.
    if (IsKernelFamily(test.name) && test.dispatch && !test.name.ends_with("32bit")) RegisterPhysical(test);
  }
  return RUN_ALL_TESTS();
}
