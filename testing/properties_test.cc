// What must hold for every input of the corpus, beyond its own expectations.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <spirv/unified1/spirv.hpp>

#include "testing/corpus.h"
#include "testing/files.h"
#include "testing/register.h"

namespace spvlegal::test {
namespace {

using Words = std::vector<uint32_t>;

std::string BytesOf(const Words& words) { return {reinterpret_cast<const char*>(words.data()), 4 * words.size()}; }

std::string_view TextAt(std::span<const uint32_t> instruction, size_t position) {
  const std::span<const uint32_t> rest = instruction.subspan(position);
  const char* text = reinterpret_cast<const char*>(rest.data());
  return {text, strnlen(text, rest.size_bytes())};
}

// Tells names, lines, source text and the debug instructions of every dialect, without the product's reader.
class DebugFilter {
 public:
  bool IsDebugInfo(std::span<const uint32_t> instruction) {
    constexpr uint32_t kRustAbort = 4;
    switch (static_cast<spv::Op>(instruction[0] & spv::OpCodeMask)) {
      case spv::OpName:
      case spv::OpMemberName:
      case spv::OpLine:
      case spv::OpNoLine:
      case spv::OpSource:
      case spv::OpSourceContinued:
      case spv::OpModuleProcessed: return true;
      case spv::OpDecorateString:
        return instruction[2] == spv::DecorationUserTypeGOOGLE && TextAt(instruction, 3).starts_with('L');
      case spv::OpExtInstImport: {
        const std::string_view name = TextAt(instruction, 2);
        if (name.starts_with("Rust.")) rust_set_ = instruction[1];
        if (name.find("DebugInfo") != std::string_view::npos || name == "SPIRV.debug") sets_.insert(instruction[1]);
        return sets_.contains(instruction[1]);
      }
      case spv::OpExtInst:
      case spv::OpExtInstWithForwardRefsKHR:
        return sets_.contains(instruction[3]) || (instruction[3] == rust_set_ && instruction[4] < kRustAbort);
      default: return false;
    }
  }

 private:
  std::set<uint32_t> sets_;
  uint32_t rust_set_ = 0;
};

std::string WithoutDebugInfo(const std::string& module) {
  const Words words = ToWords(module);
  Words kept(words.begin(), words.begin() + 5);
  DebugFilter filter;
  for (size_t at = kept.size(); at < words.size(); at += words[at] >> spv::WordCountShift) {
    const auto instruction = std::span(words).subspan(at, words[at] >> spv::WordCountShift);
    if (!filter.IsDebugInfo(instruction)) kept.insert(kept.end(), instruction.begin(), instruction.end());
  }
  return BytesOf(kept);
}

// The first word of each instruction of the functions, which has its opcode and its length.
Words ShapeOfCode(const Words& module) {
  const Words words = ToWords(WithoutDebugInfo(BytesOf(module)));
  Words shape;
  for (size_t at = 5; at < words.size(); at += words[at] >> spv::WordCountShift) {
    if (!shape.empty() || (words[at] & spv::OpCodeMask) == spv::OpFunction) shape.push_back(words[at]);
  }
  return shape;
}

Case With(Case test, std::initializer_list<std::string> arguments) {
  test.arguments.insert(test.arguments.end(), arguments);
  return test;
}

Case ForTarget(Case test, int minor) {
  *std::next(std::ranges::find(test.arguments, "--target-env")) = "vulkan1." + std::to_string(minor);
  return test;
}

// Runs each distinct output once. The corpus test runs the plain one.
class Checker {
 public:
  explicit Checker(const ToolRun& plain) { NoteAsRun(plain); }

  void NoteAsRun(const ToolRun& run) {
    if (run.module) already_run_.insert(*run.module);
  }

  std::string Check(Case test, const ToolRun& run) {
    if (run.module && already_run_.contains(*run.module)) test.dispatch.reset();
    NoteAsRun(run);
    return CheckRun(test, run);
  }

 private:
  std::set<Words> already_run_;
};

// A legal module skips the passes, so they are forced too. Those may write it in another way.
void ExpectFixedPoint(Case test, const Words& output, Checker& checker) {
  test.inputs = {{"output.spv.again", BytesOf(output)}};
  // This flag asks for the passes.
  if (const auto size = std::ranges::find(test.arguments, "--workgroup-size"); size != test.arguments.end())
    test.arguments.erase(size, size + 2);
  EXPECT_TRUE(RunToolOn(test).module == output) << "legalizing the output changes it";
  test.unchanged = false;
  const Case forced = With(test, {"--passes", "all", "--verify-each"});
  EXPECT_EQ(checker.Check(forced, RunToolOn(forced)), "") << "the output, forced through all passes";
}

void ExpectDebugInfoChangesNothing(Case test, const ToolRun& plain, Checker& checker) {
  // An output that has only lost its debug information is as good as run.
  if (plain.module) checker.NoteAsRun(RunToolOn(With(test, {"--strip-debug"})));
  for (InputFile& input : test.inputs) input.contents = WithoutDebugInfo(input.contents);
  test.printed.clear();
  const ToolRun bare = RunToolOn(test);
  EXPECT_EQ(checker.Check(test, bare), "") << "without debug information";
  if (plain.module && bare.module && BytesOf(*plain.module).find("Shader.DebugInfo") != std::string::npos) {
    EXPECT_TRUE(ShapeOfCode(*plain.module) == ShapeOfCode(*bare.module)) << "DebugInfo changes the code";
  }
}

void ExpectEveryTarget(const Case& test, Checker& checker) {
  for (int minor = 0; minor <= 4; ++minor) {
    const Case retargeted = ForTarget(test, minor);
    const ToolRun run = RunToolOn(retargeted);
    const bool may_lack = minor < 2 && run.status == 1 && run.errors.starts_with("error[target-lacks]");
    if (may_lack && run.errors.find("Vulkan 1.") != std::string::npos) continue;
    EXPECT_EQ(checker.Check(retargeted, run), "") << "for Vulkan 1." << minor;
  }
}

void ExpectProperties(Case test) {
  // These describe the plain output alone.
  test.patterns.clear();
  if (test.status == 0) test.printed.clear();
  const ToolRun plain = RunToolOn(test);
  // What is translated once must be translated in every variant, and what is refused must stay so.
  if (IsRightlyRefused(test, plain)) test.status = 1;
  test.may_refuse = false;
  ASSERT_EQ(plain.status, test.status) << plain.errors;
  const ToolRun again = RunToolOn(With(test, {"--verify-each"}));
  EXPECT_TRUE(again.module == plain.module && again.errors == plain.errors) << "two runs differ";

  Checker checker(plain);
  ExpectDebugInfoChangesNothing(test, plain, checker);
  if (!plain.module) return;
  ExpectFixedPoint(WithGlobals(test, plain), *plain.module, checker);
  ExpectEveryTarget(test, checker);
}

}  // namespace
}  // namespace spvlegal::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (const spvlegal::test::Case& test : spvlegal::test::LoadCorpus()) {
    spvlegal::test::RegisterTest("Properties", test.name, [test] { spvlegal::test::ExpectProperties(test); });
  }
  return RUN_ALL_TESTS();
}
