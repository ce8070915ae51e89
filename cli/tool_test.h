// The fixture of the command-line tests: the real program, in a folder with a legal module.
#ifndef SPVLEGAL_CLI_TOOL_TEST_H_
#define SPVLEGAL_CLI_TOOL_TEST_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string>

#include "core/khronos/khronos.h"
#include "testing/files.h"
#include "testing/process.h"

namespace spvlegal::test {

inline const std::string kAssembly = R"(; A "legal" shader.
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%text = OpString "größe; \"𝄞\"
second line"
%void = OpTypeVoid
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
%start = OpLabel
OpReturn
OpFunctionEnd
)";

class Tool : public ::testing::Test {
 protected:
  Tool() { Write("in.spv", binary()); }

  static std::string binary() { return FromWords(khronos::Assemble(kAssembly).words); }

  void Write(const std::string& name, const std::string& contents) const { WriteFile(folder_ / name, contents); }
  std::string Read(const std::string& name) const { return ReadFile(folder_ / name); }

  std::set<std::string> Files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_.path())) {
      names.insert(entry.path().lexically_relative(folder_.path()));
    }
    return names;
  }

  // Runs a shell command in which `spvlegal` is the tool.
  ProcessResult Shell(const std::string& command) const {
    return RunProcess({"sh", "-c", "PATH=$0:$PATH; " + command, ToolPath().parent_path()}, {.folder = folder_.path()});
  }

  void ExpectSuccess(const std::string& command) const {
    const ProcessResult result = Shell(command);
    EXPECT_EQ(result.status, 0) << command << "\n" << result.errors;
  }

  void ExpectFailure(const std::string& command, int status, const std::string& message) const {
    const std::set<std::string> before = Files();
    const ProcessResult result = Shell(command);
    EXPECT_EQ(result.status, status) << command;
    EXPECT_THAT(result.errors, ::testing::HasSubstr(message)) << command;
    EXPECT_EQ(Files(), before) << command;
  }

 private:
  ScratchFolder folder_;
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_CLI_TOOL_TEST_H_
