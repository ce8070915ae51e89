// Legalizes generated programs, runs them, and compares with the generator's own answer. A test's name is its seed.
//
//   --seeds=FIRST:END   other seeds than the quick slice
//   --print             write each program as a text case instead of running it
#include <gtest/gtest.h>

#include <iostream>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "api/spvlegal.hpp"
#include "core/khronos/khronos.h"
#include "core/validate/validate.h"
#include "testing/generator/flow_machine.h"
#include "testing/generator/flow_program.h"
#include "testing/generator/pointer_program.h"
#include "testing/generator/union_program.h"
#include "testing/register.h"
#include "testing/vulkan_runner.h"

namespace spvlegal::test {
namespace {

void Print(const Program& program) {
  std::cout << ";; case generated\n;; args --passes all\n";
  for (size_t i = 0; i < program.before.size(); ++i) {
    std::cout << ";; buffer " << i;
    for (const uint32_t word : program.before[i]) std::cout << " " << word;
    std::cout << "\n;; expect";
    for (const uint32_t word : program.after[i]) std::cout << " " << word;
    std::cout << "\n";
  }
  std::cout << program.assembly;
}

void Legalize(const Program& program, Words& words, const char* goal = nullptr) {
  std::vector<api::Option> options = {{"passes", "all"}, {"verify-each", ""}, {"no-validate", ""}};
  if (goal) options.push_back({"optimize", goal});
  api::Result result = api::Legalize({{"program", program.assembly}}, options);
  ASSERT_EQ(result.status, api::Status::kDone) << result.diagnostics.Render();
  ASSERT_EQ(khronos::Validate(result.words, {}).value_or(""), "");
  EXPECT_EQ(CutLargeFunctions(result.words, 0).whole_functions, 0U);
  EXPECT_TRUE(IsValidModule(result.words, {}, /*max_uncut_blocks=*/0));
  words = std::move(result.words);
}

void CheckFor(const Program& program, const char* goal) {
  Words words;
  ASSERT_NO_FATAL_FAILURE(Legalize(program, words, goal));
  Dispatch dispatch;
  for (uint32_t i = 0; i < program.before.size(); ++i)
    dispatch.resources.push_back(StorageBuffer(i, program.before[i]));
  RunOnDevice(words, dispatch);
  for (size_t i = 0; i < program.after.size(); ++i) {
    EXPECT_EQ(dispatch.resources[i].As<uint32_t>(), program.after[i]) << "in buffer " << i;
  }
}

void CheckOnDevice(const Program& program) { CheckFor(program, nullptr); }

Program With(Program program, const std::string& lines) {
  program.assembly.insert(program.assembly.find("OpDecorate"), lines);
  return program;
}

void CheckOptimized(const Program& program) {
  CheckFor(With(program, program.size_marks), program.assembly.size() % 2 == 0 ? "speed" : "size");
}

bool LacksASize(const Program& program) {
  const api::Result result = api::Legalize({{"program", program.assembly}}, {{"no-validate", ""}});
  return result.status != api::Status::kDone && result.diagnostics.Render().starts_with("error[unknown-size]");
}

// A program may be refused for a size that it does not show, but not once it states its sizes, and names decide
// nothing.
void CheckWithNamesAndSizes(const Program& program) {
  const Program named = With(program, program.names);
  const bool is_refused = LacksASize(program);
  ASSERT_EQ(LacksASize(named), is_refused);
  CheckOnDevice(With(program, program.size_marks));
  if (is_refused) GTEST_SKIP() << "refused without its size marks";
  CheckOnDevice(program);
  CheckOnDevice(named);
}

TEST(UnknownSizes, AreRare) {
  uint32_t refusals = 0;
  for (uint32_t seed = 0; seed < 100; ++seed) refusals += LacksASize(UnionProgram(seed)) ? 1 : 0;
  EXPECT_LE(refusals, 10U);
}

// Seeds past the quick slice, with data in a gap of a payload, and a payload that ends before its enum's discriminant.
TEST(UnionSeeds, KeepTheirBytes) {
  for (const uint32_t seed : {4936, 5666}) CheckWithNamesAndSizes(UnionProgram(seed));
}

bool StructurizerLeavesAlone(const api::Input& input) {
  const api::Result copied = api::Legalize({input}, {{"passes", "import"}, {"no-validate", ""}});
  const api::Result structured = api::Legalize({input}, {{"passes", "structurize"}, {"no-validate", ""}});
  return !copied.words.empty() && copied.words == structured.words;
}

// With this mode, spirv-val also demands that paths join only where a merge instruction says so.
bool IsStrictlyValid(std::string assembly) {
  assembly.insert(assembly.find("OpExecutionMode"), "OpExecutionMode %main MaximallyReconvergesKHR\n");
  assembly.insert(assembly.find("OpMemoryModel"), "OpExtension \"SPV_KHR_maximal_reconvergence\"\n");
  return khronos::IsValid(khronos::Assemble(assembly).words, {});
}

void CheckInMachine(const Program& program) {
  Words words;
  ASSERT_NO_FATAL_FAILURE(Legalize(program, words));
  Words buffer = program.before[0];
  RunFlowModule(words, buffer);
  EXPECT_EQ(buffer, program.after[0]);
  EXPECT_TRUE(StructurizerLeavesAlone({"output", words}));
  const bool keeps_its_shape = !program.continues_out_of_two_switches && IsStrictlyValid(program.assembly);
  EXPECT_TRUE(!keeps_its_shape || StructurizerLeavesAlone({"input", program.assembly}));
}

void CheckOptimizedInMachine(const Program& program) {
  Words words;
  ASSERT_NO_FATAL_FAILURE(Legalize(program, words, "speed"));
  Words buffer = program.before[0];
  RunFlowModule(words, buffer);
  EXPECT_EQ(buffer, program.after[0]);
}

// A seed past the quick slice, with a barrier in a loop that only an abort ends.
TEST(FlowSeeds, ComeToEveryBarrier) { CheckInMachine(FlowProgram(1696)); }

TEST(FlowSeeds, AreRestructuredIfTheyContinueOutOfTwoSwitches) {
  for (const uint32_t seed : {1770, 3121, 3371}) {
    const Program program = FlowProgram(seed);
    EXPECT_TRUE(program.continues_out_of_two_switches && IsStrictlyValid(program.assembly));
    EXPECT_FALSE(StructurizerLeavesAlone({"input", program.assembly}));
    CheckInMachine(program);
  }
}

// Seeds whose barriers lie in a cycle with several entries, one of them behind a constant test.
TEST(FlowSeeds, KeepTheirCycles) {
  for (const uint32_t seed : {276, 448, 779}) CheckOnDevice(FlowProgram(seed));
}

struct Suite {
  const char* name;
  Program (*generate)(uint32_t seed);
  void (*check)(const Program&);
  uint32_t quick_count;
};

constexpr Suite kSuites[] = {
    {"Flow", FlowProgram, CheckOnDevice, 25},
    {"FlowInMachine", FlowProgram, CheckInMachine, 400},
    {"Pointers", PointerProgram, CheckOnDevice, 60},
    {"Unions", UnionProgram, CheckWithNamesAndSizes, 60},
    {"OptimizedFlow", FlowProgram, CheckOptimized, 25},
    {"OptimizedFlowInMachine", FlowProgram, CheckOptimizedInMachine, 200},
    {"OptimizedPointers", PointerProgram, CheckOptimized, 30},
    {"OptimizedUnions", UnionProgram, CheckOptimized, 30},
};

int Main(std::span<char*> arguments) {
  uint32_t first = 0;
  std::optional<uint32_t> end;
  bool prints = false;
  for (const std::string_view argument : arguments) {
    if (argument == "--print") {
      prints = true;
    } else if (argument.starts_with("--seeds=") && argument.find(':') != std::string_view::npos) {
      first = std::stoul(std::string(argument.substr(argument.find('=') + 1)));
      end = std::stoul(std::string(argument.substr(argument.find(':') + 1)));
    } else {
      std::cerr << "unknown argument " << argument << "\n";
      return 2;
    }
  }
  for (const Suite& suite : kSuites) {
    for (uint32_t seed = first; seed < end.value_or(suite.quick_count); ++seed) {
      RegisterTest(suite.name, std::to_string(seed), [=] { (prints ? Print : suite.check)(suite.generate(seed)); });
    }
  }
  return RUN_ALL_TESTS();
}

}  // namespace
}  // namespace spvlegal::test

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  return spvlegal::test::Main(std::span(argv + 1, argc - 1));
}
