#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "cli/tool_test.h"

namespace spvlegal::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

class Terminal {
 public:
  Terminal() : master_(posix_openpt(O_RDWR | O_NOCTTY)) {
    unlockpt(master_);
    // Held open so that what was written stays readable.
    slave_ = open(path().c_str(), O_RDWR | O_NOCTTY);
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() {
    close(slave_);
    close(master_);
  }

  std::string path() const { return ptsname(master_); }

  // What was written since the last call.
  std::string Take() const {
    if (write(slave_, "$", 1) != 1) return "";
    std::string text;
    for (char letter = 0; read(master_, &letter, 1) == 1 && letter != '$';) text += letter;
    return text;
  }

 private:
  int master_;
  int slave_;
};

TEST_F(Tool, AnswersQuestions) {
  EXPECT_THAT(Shell("spvlegal --version").output, ContainsRegex("^spvlegal [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  EXPECT_THAT(Shell("spvlegal --help").output, HasSubstr("--target-env"));
  EXPECT_THAT(Shell("spvlegal --list-passes").output, HasSubstr("dead-code"));
}

TEST_F(Tool, CompletesFlagsAndTheirValuesInBash) {
  Write("ask", R"sh(
    eval "$(spvlegal --generate bash)"
    ask() {
      COMP_WORDS=(spvlegal "$@") COMP_CWORD=$#
      _spvlegal spvlegal "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
      echo "${COMPREPLY[*]}"
    }
    ask --ta; ask --emit sp; ask --target-env = vulk; ask --print-after dead-; ask --strip-debug -O; ask -o o
  )sh");
  EXPECT_EQ(Shell("bash ask").output,
            "--target-env --tables-in-buffer\nspv spvasm\nvulkan1.0 vulkan1.1 vulkan1.2 vulkan1.3 vulkan1.4\n"
            "dead-code\n-O -Os\n\n");
}

TEST_F(Tool, GeneratesFromItsFlags) {
  EXPECT_THAT(Shell("spvlegal --generate man").output, HasSubstr(".B \\&\\-o, \\-\\-output FILE\n"));
  EXPECT_THAT(Shell("spvlegal --generate zsh").output, HasSubstr("]:logical|physical:(logical physical)'"));
  EXPECT_THAT(Shell("spvlegal --generate fish").output, HasSubstr("-l strip-debug -d 'Leave out"));
  ExpectFailure("spvlegal --generate csh", 2, "`csh`");
}

TEST_F(Tool, WorksWhenCopiedAlone) {
  ExpectSuccess("cp \"$(command -v spvlegal)\" copy && env -u LD_LIBRARY_PATH ./copy in.spv --spirv-opt=-O -o out.spv");
}

TEST_F(Tool, RefusesWrongUsage) {
  ExpectFailure("spvlegal", 2, "no input");
  ExpectFailure("spvlegal in.spv", 2, "no output");
  ExpectFailure("spvlegal in.spv -o out.spv --nonsense", 2, "--nonsense");
  ExpectFailure("spvlegal in.spv -o out.spv --target-env opengl4.5", 2, "vulkan1.4, not `opengl4.5`");
  ExpectFailure("spvlegal in.spv -o out.spv --diagnostics-format xml", 2, "`xml`");
  ExpectFailure("spvlegal in.spv -o out.spv --out-dir out", 2, "not both");
  ExpectFailure("spvlegal in.spv -o out --reflect ./out", 2, "same file");
  ExpectFailure("spvlegal --reflect in.spv other.spv -o out.spv", 2, "would overwrite the module `in.spv`");
  ExpectFailure("spvlegal in.txt -o out.spv --reflect ./in.txt", 2, "would overwrite");
  ExpectFailure("spvlegal in.spv --out-dir out --reflect out.json", 2, "one module");
  ExpectFailure("spvlegal - - -o out.spv", 2, "only once");
  ExpectFailure("spvlegal in.spv ./in.spv --out-dir out", 2, "would both be written");
}

TEST_F(Tool, TakesFlagsInAnyOrderAndSpelling) {
  ExpectSuccess("spvlegal --forbid Int8 --target-env=vulkan1.3 in.spv --forbid Int16 -o out.spv && cmp in.spv out.spv");
  ExpectSuccess("spvlegal -O in.spv -Os -o out.spv --entry main");
}

TEST_F(Tool, BlamesAnInputThatNoPassCouldMend) {
  Write("wrong.txt", kAssembly.substr(0, kAssembly.find("%text")) + "OpExecutionMode %main OriginUpperLeft\n" +
                         kAssembly.substr(kAssembly.find("%text")));
  ExpectFailure("spvlegal wrong.txt -o out.spv", 1, "error[malformed]");
}

TEST_F(Tool, EmitsAssemblyThatItReadsBack) {
  ExpectSuccess("spvlegal in.spv --emit spvasm -o out.txt && spvlegal out.txt --emit spvasm -o - | cmp out.txt");
  EXPECT_THAT(Read("out.txt"), HasSubstr("OpEntryPoint GLCompute"));
}

TEST_F(Tool, EmitsAHeaderThatCompiles) {
  Write("main.c",
        "#include <stdio.h>\n#include \"2-blur.h\"\n#include \"2-blur.h\"\n"
        "int main(void) { return !fwrite(module_2_blur_spv, sizeof module_2_blur_spv, 1, stdout); }\n");
  ExpectSuccess("spvlegal in.spv --emit c-header -o 2-blur.h && gcc -Wall -Werror main.c && ./a.out | cmp in.spv");
  EXPECT_THAT(Shell("spvlegal in.spv --emit c-header --symbol chosen -o x.h && cat x.h").output, HasSubstr(" chosen["));
}

TEST_F(Tool, HeadersOfTwoModulesCannotPassForEachOther) {
  Write("main.c", "#include \"a-b.h\"\n#include \"a_b.h\"\n");
  ExpectSuccess("spvlegal in.spv --emit c-header -o a-b.h && spvlegal in.spv --strip-debug --emit c-header -o a_b.h");
  ExpectFailure("LC_ALL=C gcc -fsyntax-only main.c", 1, "previous definition of 'a_b_spv'");
}

TEST_F(Tool, TheHeaderOfTheBazelRuleKeepsNamesAsText) {
  std::string text = kAssembly;
  Write("odd.txt", text.replace(text.find("\"main\""), 6,
                                "\"*/\\\"\\\\?\?/\n\x1b"
                                "7é\""));
  Write("main.cc", R"cc(
#include "odd.h"
    static_assert(std::string_view(a::b::kEntryPoints[0].name) == "*/\"\\?\?/\n\0337é" &&
                  a::b::kWords[0] == 0x07230203);
  )cc");
  const std::string root = std::filesystem::current_path();
  ExpectSuccess("spvlegal odd.txt -o odd.spv --reflect odd.json && '" + root +
                "/bazel/embed' odd.spv odd.json a::b odd.h");
  ExpectSuccess("g++ -std=c++17 -trigraphs -Wall -Werror -fsyntax-only -I'" + root + "/api' main.cc");
}

TEST_F(Tool, SplitsArgumentFilesAsAShellDoes) {
  Write("arguments", "# It's a comment.\nin.spv \\\n  -o \\\r\n a#\\ \"b\\c\\\"\"'\\' # Another.");
  ExpectSuccess("spvlegal @arguments");
  EXPECT_EQ(Read("a# b\\c\"\\"), binary());
}

TEST_F(Tool, ReadsArgumentFiles) {
  Write("outer", "\xEF\xBB\xBFin.spv\r\n@inner\r\n");
  Write("inner", R"(-o 'it'\''s "a"'" b".spv)");
  ExpectSuccess("spvlegal @outer");
  EXPECT_EQ(Read("it's \"a\" b.spv"), binary());
  Write("loop", "@loop");
  Write("open", "'in.spv");
  ExpectFailure("spvlegal @loop", 2, "includes itself");
  ExpectFailure("spvlegal @open", 2, "within quotes");
  ExpectFailure("spvlegal @missing", 2, "`@missing`");
}

TEST_F(Tool, BatchGoesOnAfterAFailure) {
  ExpectSuccess("for i in $(seq 20); do cp in.spv good$i.spv; echo x >bad$i.spv; done");
  const ProcessResult one = Shell("spvlegal *.spv --out-dir one -j 1");
  const ProcessResult many = Shell("spvlegal *.spv --out-dir deep/many -j8");
  EXPECT_EQ(many.status, 1);
  EXPECT_THAT(many.errors, EndsWith("\n21 legalized, 20 failed\n"));
  EXPECT_EQ(many.errors, one.errors);
  ExpectSuccess("diff -r one deep/many && cmp in.spv one/good20.spv && test ! -e one/bad1.spv");
}

TEST_F(Tool, BatchNamesOutputsAfterTheirForm) {
  Write("blur.comp", kAssembly);
  EXPECT_EQ(Shell("spvlegal in.spv blur.comp --out-dir out --emit c-header && ls out").output, "blur.comp.h\nin.h\n");
}

TEST_F(Tool, MachineFormatsAreOneDocument) {
  Write("bad.spv", "");
  const auto json =
      nlohmann::json::parse(Shell("spvlegal bad.spv in.spv gone --out-dir out --diagnostics-format json").errors);
  std::vector<std::string> codes;
  for (const auto& diagnostic : json.at("diagnostics")) codes.push_back(diagnostic.at("code"));
  EXPECT_THAT(codes, ElementsAre("malformed", "file"));
  const auto sarif = nlohmann::json::parse(Shell("spvlegal in.spv -o out.spv --diagnostics-format sarif").errors);
  EXPECT_EQ(sarif.at("runs").at(0).at("results"), nlohmann::json::array());
}

TEST_F(Tool, KnowsATerminal) {
  const Terminal terminal;
  EXPECT_THAT(Shell("spvlegal gone -o out.spv").errors, Not(HasSubstr("\x1b")));
  Shell("TERM=xterm NO_COLOR= spvlegal gone -o out.spv 2>" + terminal.path());
  EXPECT_THAT(terminal.Take(), HasSubstr("\x1b[1;31merror[file]"));
  Shell("TERM=xterm NO_COLOR=1 spvlegal gone -o out.spv 2>" + terminal.path());
  EXPECT_THAT(terminal.Take(), HasSubstr("error[file]: cannot read"));
  Shell("TERM=xterm spvlegal in.spv --out-dir out 2>" + terminal.path());
  EXPECT_THAT(terminal.Take(), HasSubstr("\r1/1 modules"));
  ExpectFailure("spvlegal in.spv -o - >" + terminal.path(), 2, "garble the terminal");

  Write("escape.txt",
        kAssembly.substr(0, kAssembly.find("second")) + "\x1b[2J" + kAssembly.substr(kAssembly.find("second")));
  Shell("spvlegal escape.txt --emit spvasm -o - >" + terminal.path());
  EXPECT_THAT(terminal.Take(), HasSubstr("\\x1b[2J"));
}

}  // namespace
}  // namespace spvlegal::test
