#include "core/khronos/khronos.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace spvlegal::khronos {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Optional;

// Its buffer is legal only under the scalar layout, and nothing uses the buffer, the input or the constant.
constexpr std::string_view kShader = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main" %id %buffer
  OpExecutionMode %main LocalSize 1 1 1
  OpDecorate %id BuiltIn GlobalInvocationId
  OpDecorate %count SpecId 7
  OpDecorate %block Block
  OpMemberDecorate %block 0 Offset 8
  OpDecorate %buffer DescriptorSet 0
  OpDecorate %buffer Binding 3
  %void = OpTypeVoid
  %uint = OpTypeInt 32 0
  %uint3 = OpTypeVector %uint 3
  %block = OpTypeStruct %uint3
  %block_pointer = OpTypePointer StorageBuffer %block
  %id_pointer = OpTypePointer Input %uint3
  %signature = OpTypeFunction %void
  %count = OpSpecConstant %uint 1
  %id = OpVariable %id_pointer Input
  %buffer = OpVariable %block_pointer StorageBuffer
  %main = OpFunction %void None %signature
  %start = OpLabel
  %dead = OpIAdd %uint %count %count
  OpReturn
  OpFunctionEnd
)";

TEST(Validate, FollowsTheEnvironment) {
  const std::vector<uint32_t> words = Assemble(kShader).words;
  EXPECT_EQ(Validate(words, {.scalar_block_layout = true}), std::nullopt);
  EXPECT_THAT(Validate(words, {}), Optional(HasSubstr("straddling")));
  EXPECT_THAT(Validate(words, {.vulkan_minor = 0, .scalar_block_layout = true}), Optional(HasSubstr("version 1.5")));
}

TEST(Optimize, RemovesDeadCodeButKeepsWhatTheHostSees) {
  for (const std::string flag : {"-O", "-Os"}) {
    std::vector<uint32_t> words = Assemble(kShader).words;
    ASSERT_EQ(Optimize(words, {.scalar_block_layout = true}, {&flag, 1}), std::nullopt);
    const std::string text = Disassemble(words).text;
    EXPECT_THAT(text, Not(HasSubstr("OpIAdd")));
    EXPECT_THAT(text, HasSubstr("Binding 3"));
    EXPECT_THAT(text, HasSubstr("SpecId 7"));
    EXPECT_THAT(text, HasSubstr("BuiltIn GlobalInvocationId"));
  }
}

TEST(Assemble, TakesTheVersionFromALeadingComment) {
  EXPECT_EQ(Assemble("; SPIR-V\n; Version: 1.3\nOpNop").words.at(1), 0x00010300U);
  EXPECT_EQ(Assemble("OpNop\n; Version: 1.3\n").words.at(1), 0x00010500U);
}

TEST(Assemble, LocatesAnError) {
  const Assembly assembly = Assemble("OpCapability Shader\n  OpNonsense");
  EXPECT_TRUE(assembly.words.empty());
  EXPECT_THAT(assembly.error, HasSubstr("OpNonsense"));
  EXPECT_EQ(assembly.line, 2U);
}

TEST(Disassemble, RoundTripsRustGpusInstructionSet) {
  const Assembly raw = Assemble(R"(!0x0005000B %1 "Rust.abcdef" %2 = OpTypeVoid %3 = OpExtInst %2 !1 3)");
  const std::string text = Disassemble(raw.words).text;
  EXPECT_THAT(text, HasSubstr(R"(OpExtInstImport "Rust.abcdef")"));
  EXPECT_EQ(Assemble(text).words, raw.words);
}

TEST(Disassemble, ReportsGarbage) {
  const std::vector<uint32_t> words = {1, 2, 3};
  EXPECT_NE(Disassemble(words).error, "");
}

}  // namespace
}  // namespace spvlegal::khronos
