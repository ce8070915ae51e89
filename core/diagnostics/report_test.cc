#include "core/diagnostics/report.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/diagnostics/source_files.h"
#include "testing/files.h"

namespace spvlegal {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::string Text(std::vector<Diagnostic> diagnostics) {
  return RenderText(MakeFindings(std::move(diagnostics), {"in.spv"}), /*color=*/false);
}

Diagnostic At(SourceSpan span, const std::string& message = "no") {
  return {Code::kRecursion, message, std::move(span)};
}

Diagnostic InLibrary() {
  const SourceSpan library{"/toolchain/core/num.rs", 120, 5, 120, 8, "    erf(x)"};
  return {.code = Code::kRecursion,
          .message = "no",
          .span = library,
          .frames = {{"core::erf", library, true},
                     {"shade", SourceSpan{"src/a b.rs", 7, 9, 7, 16, "let y = x.erf();"}},
                     {"main", SourceSpan{"src/lib.rs", 2, 1}}},
          .entry_point = "main_fs"};
}

TEST(Text, ShowsTheUsersFrameFirstAndThenTheWholeChain) {
  EXPECT_EQ(Text({InLibrary()}), R"(error[recursion]: no
   --> src/a b.rs:7:9
    |
  7 | let y = x.erf();
    |         ^^^^^^^
   ::: /toolchain/core/num.rs:120:5
    |
120 |     erf(x)
    |     ^^^
    = note: in `core::erf` at /toolchain/core/num.rs:120:5
    = note: inlined into `shade` at src/a b.rs:7:9
    = note: called by `main` at src/lib.rs:2:1
    = note: reached from entry point `main_fs`
    = help: Vulkan has no call stack; give a depth with `--max-recursion N`, or write a loop
)");
}

TEST(Text, TakesFilesBesideTheEntryPointsAsTheUsers) {
  Diagnostic diagnostic = InLibrary();
  diagnostic.frames.back().span->file = "/toolchain/main.rs";
  EXPECT_THAT(Text({diagnostic}), HasSubstr("--> /toolchain/core/num.rs"));
}

TEST(Text, SeesThroughDotsInPaths) {
  Diagnostic diagnostic = InLibrary();
  diagnostic.span->file = diagnostic.frames.front().span->file = "/project/./../library/x.h";
  diagnostic.frames.back().span->file = "/project/./main.cl";
  EXPECT_THAT(Text({diagnostic}), HasSubstr("::: /project/./../library/x.h"));
}

TEST(Text, NamesTheInputAndTheInstructionWithoutASpan) {
  EXPECT_THAT(Text({{.code = Code::kZombie, .message = "no", .instruction = "OpUndef", .frames = {{"f"}}}}),
              StartsWith("error[zombie]: no\n --> in.spv\n  = note: at OpUndef\n  = note: in `f`\n"));
}

TEST(Text, PutsCaretsUnderTheSpan) {
  EXPECT_THAT(Text({At({"f", 1, 8, 1, 10, "\t\u4E16 ab c"})}), HasSubstr("1 |     \u4E16 ab c\n  |        ^^\n"));
  // A wide sign outside the large blocks, and a Hebrew letter with a vowel under it.
  EXPECT_THAT(Text({At({"f", 1, 4, 1, 5, "\u2705\u05D0\u05B8z"})}), HasSubstr("z\n  |    ^\n"));
  EXPECT_THAT(Text({At({"f", 1, 0, 0, 0, "  ab c\r"})}), HasSubstr("1 |   ab c\n  |   ^^^^\n"));
  EXPECT_THAT(Text({At({"f", 1, 2, 3, 1, "abcd"})}), HasSubstr("  |  ^^^\n"));
  EXPECT_THAT(Text({At({"f", 1, 2, 0, 0, "\x01z"})}), HasSubstr("1 | \\x01z\n  |     ^\n"));
  EXPECT_THAT(Text({At({"f", 1, 4000000000, 0, 0, "ab"})}), HasSubstr("^"));
  EXPECT_LT(Text({At({"f", 1, 5000, 0, 0, std::string(10000, 'x')})}).size(), 500U);
}

TEST(Text, KeepsTheModulesTextFromTheTerminal) {
  const std::string nasty = "\x1b[2J\r\x9b\xC2\x9B\xE2\x80\xAE";
  const std::string shown = R"(\x1b[2J\x0d\x9b\u{9b}\u{202e})";
  const SourceSpan span{nasty, 1, 1, 0, 0, nasty};
  const std::string text = Text({{Code::kZombie, nasty + "\nerror: forged", span, nasty, {{nasty, span}}, nasty}});
  EXPECT_THAT(text, StartsWith("error[zombie]: " + shown + "\n    error: forged\n"));
  EXPECT_TRUE(
      std::ranges::all_of(text, [](char letter) { return letter == '\n' || (letter >= ' ' && letter <= '~'); }));
}

TEST(Text, FoldsRepeatsAndLongChains) {
  std::vector<Diagnostic> diagnostics;
  for (uint32_t line = 1; line <= 30; ++line) diagnostics.push_back(At({"f", line}));
  diagnostics.push_back(At({"f", 99}, "other"));
  diagnostics.back().frames.assign(1000, {"deep"});
  const std::string text = Text(diagnostics);
  EXPECT_THAT(text, HasSubstr("--> f:3\n  = note: also at f:4\n"));
  EXPECT_THAT(text, HasSubstr("also at f:23\n  = note: and at 7 more places"));
  EXPECT_THAT(text, HasSubstr("error[recursion]: other"));
  EXPECT_THAT(text, HasSubstr("... 968 more calls ..."));
}

TEST(Text, SortsRemarksByPlace) {
  const std::string text =
      Text({{Code::kCostlyForm, "late", SourceSpan{"f", 10}}, {Code::kCostlyForm, "early", SourceSpan{"f", 9}}});
  EXPECT_THAT(text, StartsWith("remark[costly-form]: early"));
  EXPECT_THAT(text, Not(HasSubstr("error")));
}

TEST(SourceLines, ComeFromDiskOnlyIfNotEmbedded) {
  const test::ScratchFolder folder;
  const std::string file = folder / "k.cl";
  test::WriteFile(file, "one\r\ntwo\r\n");
  std::vector<Finding> findings = MakeFindings(
      {At({file, 2}), At({file, 2, 0, 0, 0, "embedded"}), At({file, 3}), At({folder.path(), 1})}, {"in.spv"});
  ReadSourceLines(findings, std::vector<std::string>{folder.path()});
  EXPECT_THAT(RenderText(findings, false), HasSubstr("2 | two\n"));
  EXPECT_EQ(findings[1].diagnostic.span->line_text, "embedded");
  EXPECT_EQ(findings[2].diagnostic.span->line_text, std::nullopt);
  EXPECT_EQ(findings[3].diagnostic.span->line_text, std::nullopt);
}

TEST(SourceLines, ComeOnlyFromSourceFilesBelowARoot) {
  const test::ScratchFolder folder;
  const std::string root = folder / "project";
  std::filesystem::create_directories(root + "/.secrets");
  for (const char* name : {"/k.cl", "/key.pem", "/.secrets/k.cl", "/../outside.cl"})
    test::WriteFile(root + name, "text\n");
  std::filesystem::create_symlink("../outside.cl", root + "/out.cl");
  std::filesystem::create_symlink("key.pem", root + "/key.cl");
  const auto is_quoted = [&](const std::string& file, const std::vector<std::string>& roots) {
    std::vector<Finding> findings = MakeFindings({At({file, 1})}, {"in.spv"});
    ReadSourceLines(findings, roots);
    return findings[0].diagnostic.span->line_text.has_value();
  };
  EXPECT_TRUE(is_quoted("k.cl", {root}));
  EXPECT_TRUE(is_quoted(root + "/out.cl", {root + "/out.cl"}));
  EXPECT_FALSE(is_quoted(root + "/k.cl", {}));
  for (const char* name : {"key.pem", ".secrets/k.cl", "../outside.cl", "out.cl", "key.cl"}) {
    EXPECT_FALSE(is_quoted(name, {root})) << name;
  }
}

TEST(Json, HasEverythingAndStaysText) {
  const auto json = nlohmann::json::parse(RenderJson(MakeFindings({InLibrary(), At({"f"}, "\"\x1b\xFF")}, {"in.spv"})));
  const auto& first = json.at("diagnostics").at(0);
  EXPECT_EQ(first.at("code"), "recursion");
  EXPECT_EQ(first.at("input"), "in.spv");
  EXPECT_EQ(first.at("span").at("line"), 120);
  EXPECT_EQ(first.at("user_span").at("file"), "src/a b.rs");
  EXPECT_EQ(first.at("frames").at(0).at("inlined"), true);
  EXPECT_EQ(json.at("diagnostics").at(1).at("message"), "\"\x1b\uFFFD");
}

TEST(Sarif, HasRulesLocationsAndStacks) {
  const auto run =
      nlohmann::json::parse(RenderSarif(MakeFindings({InLibrary()}, {"in.spv"}), "1.2.3")).at("runs").at(0);
  EXPECT_EQ(run.at("/tool/driver/rules/0/id"_json_pointer), "recursion");
  const auto& result = run.at("results").at(0);
  EXPECT_EQ(result.at("/locations/0/physicalLocation/artifactLocation/uri"_json_pointer), "src/a%20b.rs");
  EXPECT_EQ(result.at("/locations/0/physicalLocation/region/startColumn"_json_pointer), 9);
  EXPECT_EQ(result.at("/relatedLocations/0/physicalLocation/artifactLocation/uri"_json_pointer),
            "file:///toolchain/core/num.rs");
  EXPECT_EQ(result.at("/stacks/0/frames"_json_pointer).size(), 3U);
}

nlohmann::json SarifResultOf(const Diagnostic& diagnostic, const std::vector<std::string>& inputs = {"in.spv"}) {
  return nlohmann::json::parse(RenderSarif(MakeFindings({diagnostic}, inputs), "1"))
      .at("runs")
      .at(0)
      .at("results")
      .at(0);
}

TEST(Sarif, KeepsTheModulesTextFromBeingMarkup) {
  EXPECT_EQ(SarifResultOf(At({"f"}, "{0} [here](1) x[2]\x1b")).at("message").at("text"), "{{0}} [here] (1) x[2]\x1b");
}

TEST(Sarif, NamesOneRealFile) {
  const auto uri = "/locations/0/physicalLocation/artifactLocation/uri"_json_pointer;
  EXPECT_EQ(SarifResultOf(At({"gr\u00F6 #?%\x01.cl"})).at(uri), "gr%C3%B6%20%23%3F%25%01.cl");
  EXPECT_EQ(SarifResultOf(At({"C:\\src\\k.cl"})).at(uri), "file:///C:/src/k.cl");
  EXPECT_EQ(SarifResultOf(At({"a:b.cl"})).at(uri), "a%3Ab.cl");
  EXPECT_EQ(SarifResultOf(At({"", 3})).at(uri), "in.spv");
  EXPECT_EQ(SarifResultOf({Code::kLinkConflict, "no"}, {"a.spv", "b.spv"}).at(uri), "a.spv");
  EXPECT_FALSE(SarifResultOf({Code::kUsage, "no"}, {}).contains("locations"));
}

TEST(Sarif, LeavesOutAnEndBeforeTheStart) {
  EXPECT_EQ(SarifResultOf(At({"f", 7, 2, 3, 1})).at("/locations/0/physicalLocation/region"_json_pointer),
            R"({"startLine": 7, "startColumn": 2})"_json);
}

}  // namespace
}  // namespace spvlegal
