// Files as people really have them.
#include <algorithm>

#include "cli/tool_test.h"

namespace spvlegal::test {
namespace {

using namespace std::string_literals;

std::string Replace(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

TEST_F(Tool, ReadsEitherByteOrder) {
  std::string swapped = binary();
  for (auto word = swapped.begin(); word != swapped.end(); word += 4) std::reverse(word, word + 4);
  Write("big.spv", swapped);
  ExpectSuccess("spvlegal big.spv -o out.spv && cmp in.spv out.spv");
}

TEST_F(Tool, ReadsAssemblyHoweverItWasSaved) {
  const std::string mark = "\xEF\xBB\xBF";
  const std::string crlf = Replace(kAssembly, "\n", "\r\n");
  for (const std::string& text : {kAssembly, crlf, Replace(kAssembly, "\n", "\r"), mark + crlf + "\x1A",
                                  Replace(kAssembly, " = ", "\xC2\xA0=\t")}) {
    Write("in.txt", text);
    ExpectSuccess("spvlegal in.txt -o out.spv && cmp in.spv out.spv");
  }
  ExpectFailure("printf 'OpNop\\r\\rOpNop\\r\\r\\nOpNonsense' | spvlegal - -o out.spv", 1, "<stdin>:4");
  Write("marked.txt", mark + crlf);
  for (const std::string encoding : {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}) {
    ExpectSuccess("iconv -f UTF-8 -t " + encoding + " marked.txt | spvlegal - -o - | cmp in.spv");
  }
  Write("unmarked.txt", crlf);
  Write("half a pair", "\xFF\xFE;\0\0\xD8\n\0"s);
  ExpectSuccess("iconv -f UTF-8 -t UTF-16LE unmarked.txt | cat 'half a pair' - | spvlegal - -o - | cmp in.spv");
  ExpectSuccess("iconv -f UTF-8 -t UTF-16LE unmarked.txt | spvlegal - -o - | cmp in.spv");
}

TEST_F(Tool, SaysWhatAWrongInputIs) {
  const std::vector<std::pair<std::string, std::string>> inputs = {
      {"", "is empty"},
      {" ; nothing\n", "is empty"},
      {binary().substr(0, 2), "truncated"},
      {binary().substr(0, 12), "truncated"},
      {binary().substr(0, 41), "truncated"},
      {binary().substr(0, 32), "error[malformed]"},
      {"#version 450\nvoid main() {}\n", "GLSL source"},
      {"__kernel void k() {}\n", "OpenCL source"},
      {"OpCapability \x1b[32mShader\x1b[0m\n", "colour codes"},
      {"BC\xC0\xDE....", "LLVM bitcode"},
      {"; ModuleID = 'k.cl'\nsource_filename = \"k.cl\"\n", "LLVM IR"},
      {"\177ELF....", "ELF object"},
      {"\xFF\xFE\x03\0\x02\0\x23\0\x07\0\0\0"s, "saved as text"},
      {"\x01\x02\0\0\x05"s, "magic number"},
      {"\nfn main() {}\n", "wrong:2\n  |\n2 | fn main() {}"},
      {"OpCapability Shader\nOpCapability Shoder\n", "wrong:2:14\n  |\n2 | OpCapability Shoder\n  |              ^"},
  };
  for (const auto& [contents, message] : inputs) {
    Write("wrong", contents);
    ExpectFailure("spvlegal wrong -o out.spv", 1, message);
  }
  ExpectFailure("spvlegal . -o out.spv", 1, "is a directory");
  ExpectFailure("spvlegal missing.spv -o out.spv", 1, "No such file or directory\n --> missing.spv");
  ExpectFailure("spvlegal missing.spv in.spv gone.spv -o out.spv", 1, "--> gone.spv");
  ExpectSuccess("truncate -s 2G huge.spv");
  ExpectFailure("spvlegal huge.spv -o out.spv", 1, "larger than the limit");
}

TEST_F(Tool, TakesAnyPath) {
  ExpectSuccess("cp in.spv 'größe 1.spv' && spvlegal 'größe 1.spv' -o '結果 1.spv' && cmp in.spv '結果 1.spv'");
  ExpectSuccess("cp in.spv ./-O && spvlegal -o out.spv -- -O && cmp in.spv out.spv");
}

TEST_F(Tool, WritesOverItsInput) {
  Write("same", kAssembly);
  ExpectSuccess("spvlegal same -o same && cmp in.spv same");
}

TEST_F(Tool, KeepsTheOutputsLinkAndMode) {
  ExpectSuccess("ln -s real.spv link.spv && spvlegal in.spv -o link.spv && test -L link.spv && cmp in.spv real.spv");
  ExpectSuccess("chmod 606 real.spv && spvlegal in.spv -o link.spv && test $(stat -c %a real.spv) = 606");
  ExpectSuccess("mkfifo pipe && { spvlegal in.spv -o pipe & cmp in.spv pipe; } && test -p pipe");
}

TEST_F(Tool, WritesUnderAnyUmask) {
  // Root would get into any folder.
  const std::string as_user = "$([ $(id -u) != 0 ] || echo setpriv --bounding-set=-dac_override,-dac_read_search) ";
  ExpectSuccess("umask 177; " + as_user + "spvlegal in.spv -o out.spv && test $(stat -c %a out.spv) = 600");
}

TEST_F(Tool, WritesToADescriptorRatherThanReplaceItsFile) {
  ExpectSuccess("{ printf a; spvlegal in.spv -o /dev/stdout; spvlegal in.spv -o /dev/fd/3 3>&1; printf z; } >log");
  EXPECT_EQ(Read("log"), "a" + binary() + binary() + "z");
}

TEST_F(Tool, LeavesNothingBehindWhenItCannotWrite) {
  Write("out.spv", "precious");
  ExpectFailure("spvlegal in.spv -o missing/out.spv", 1, "folder does not exist");
  ExpectFailure("spvlegal in.spv -o .", 1, "is a directory");
  ExpectFailure("spvlegal in.spv -o out.spv --reflect missing/out.json", 1, "folder does not exist");
  ExpectFailure("spvlegal in.spv -o - --reflect out.json >/dev/full", 1, "No space left");
  ExpectFailure("spvlegal in.spv -o out.spv --reflect - >/dev/full", 1, "No space left");
  // A limit on file sizes fails a write halfway, as a full disk does.
  Write("large.txt", Replace(kAssembly, "second line", std::string(5000, 'x')));
  ExpectFailure("ulimit -f 1; spvlegal large.txt -o out.spv", 1, "cannot write the file");
  ExpectFailure("echo OpNonsense | spvlegal - -o out.spv", 1, "<stdin>:1");
  EXPECT_EQ(Read("out.spv"), "precious");
}

TEST_F(Tool, LeavesNothingBehindWhenItIsKilled) {
  // The module is more than a pipe holds, so the tool waits, once it has opened the pipe.
  std::string strings;
  for (int i = 0; i < 4; ++i)
    strings += "%s" + std::to_string(i) + " = OpString \"" + std::string(60'000, 'x') + "\"\n";
  Write("large.txt", Replace(kAssembly, "%void =", strings + "%void ="));
  ExpectSuccess("mkfifo pipe");
  ExpectFailure("spvlegal large.txt -o pipe --reflect out.json & exec 3<pipe; kill -9 $!; wait $!", 137, "");
}

}  // namespace
}  // namespace spvlegal::test
