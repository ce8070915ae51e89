// The outputs here are written by hand, as a broken pass would make them. The text cases in testdata/passes/driver have
// the faults of real runs.
#include "passes/blame/blame.h"

#include <gtest/gtest.h>

#include <string>

#include "testing/assembly.h"

namespace spvlegal {
namespace {

constexpr char kImage[] = R"(
  %v4f32 = OpTypeVector %f32 4
  %zero = OpConstantNull %v2u32
  %image = OpTypeImage %f32 2D 0 0 0 2 Rgba32f
  %p_image = OpTypePointer UniformConstant %image
  %picture = OpVariable %p_image UniformConstant
)";

struct Parts {
  std::string code;
  std::string globals;
  std::string annotations;
  std::string interface;
};

std::vector<uint32_t> WordsOf(const Parts& parts) {
  std::string text = test::Shader(parts.code, parts.globals, parts.annotations);
  text.insert(text.find("\"main\"") + 6, " " + parts.interface);
  return test::Assembled(text);
}

// The message, or "ours".
std::string Verdict(const Parts& input, const Parts& output) {
  const std::vector<uint32_t> words = WordsOf(output);
  EXPECT_FALSE(khronos::IsValid(words, {}));
  const std::optional<Diagnostic> fault = BlameInput(WordsOf(input), words, khronos::Examine(words, {}));
  return fault ? fault->message : "ours";
}

Parts ReadAt(const std::string& coordinate) {
  return {"%handle = OpLoad %image %picture\n%texel = OpImageRead %v4f32 %handle " + coordinate, kImage,
          "OpDecorate %picture DescriptorSet 0\nOpDecorate %picture Binding 0", "%picture"};
}

Parts InputWith(const std::string& annotations) {
  return {"%value = OpLoad %u32 %in", "%p_in = OpTypePointer Input %u32\n%in = OpVariable %p_in Input", annotations,
          "%in"};
}

TEST(Blame, AnInstructionIsTheInputsOnlyIfItIsUnchanged) {
  EXPECT_TRUE(Verdict(ReadAt("%u32_1"), ReadAt("%u32_1")).starts_with("malformed OpImageRead (instruction 2 of"));
  EXPECT_EQ(Verdict(ReadAt("%zero"), ReadAt("%u32_1")), "ours");
}

TEST(Blame, ADecorationIsTheInputsOnlyIfItIsUnchanged) {
  const Parts wrong = InputWith("OpDecorate %in BuiltIn WorkgroupId");
  EXPECT_TRUE(Verdict(wrong, wrong).starts_with("malformed OpVariable"));
  EXPECT_EQ(Verdict(InputWith("OpDecorate %in BuiltIn LocalInvocationIndex"), wrong), "ours");
}

TEST(Blame, AnExecutionModeIsTheInputsOnlyIfItIsUnchanged) {
  const Parts wrong = {.annotations = "OpExecutionMode %main EarlyFragmentTests"};
  EXPECT_TRUE(Verdict(wrong, wrong).starts_with("malformed OpFunction"));
  EXPECT_EQ(Verdict({}, wrong), "ours");
}

TEST(Blame, WhatAPassShouldHaveMendedIsOurs) {
  Parts unbound = ReadAt("%zero");
  unbound.annotations = "";
  Parts unlisted = ReadAt("%zero");
  unlisted.interface = "";
  for (const Parts& left_alone : {
           unbound,
           unlisted,
           Parts{"OpBranchConditional %true %a %b\n%a = OpLabel\nOpBranch %b\n%b = OpLabel"},
           Parts{"%a = OpVariable %p_u32 Function\n%b = OpSelect %p_u32 %true %a %a"},
           Parts{"%count = OpBitCount %u32 %u64_1"},
           Parts{.globals = "%odd = OpTypeInt 24 0"},
           Parts{.globals = "%double = OpTypeFloat 64"},
           Parts{.globals =
                     "%s = OpTypeStruct %u32\n%p = OpTypePointer PushConstant %s\n%v = OpVariable %p PushConstant"},
       }) {
    EXPECT_EQ(Verdict(left_alone, left_alone), "ours") << left_alone.code << left_alone.globals;
  }
}

}  // namespace
}  // namespace spvlegal
