// The harness must notice each kind of fault, or the cases written in it prove nothing.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/khronos/khronos.h"
#include "testing/files.h"
#include "testing/text_case.h"

namespace spvlegal::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr const char* kDouble = R"(
%main = OpFunction %void None %fn_void
%start = OpLabel
%id = OpLoad %v3u32 %gid
%x = OpCompositeExtract %u32 %id 0
%slot = OpAccessChain %p_word %data %u32_0 %x
%old = OpLoad %u32 %slot
%new = OpIMul %u32 %old %u32_2
OpName %new "doubled"
OpStore %slot %new
OpReturn
OpFunctionEnd
)";

// Checks the case's own input as if the tool had written it.
std::string Faults(const std::string& directives, const std::string& body = kDouble) {
  const std::string text = ";; case test\n;; use compute\n" + directives + "\n" + body;
  const Case test = ParseTextCases(text, ReadFile("testdata/passes/common.spvasm")).at(0);
  return CheckRun(test, {.module = khronos::Assemble(test.inputs.at(0).contents).words});
}

TEST(TextCase, PassesWhenEverythingHolds) {
  EXPECT_EQ(Faults(";; groups 3\n;; buffer 0 1..3 9\n;; expect 2 4 ?\n;; expect hex 09??0000\n"
                   ";; unchanged\n;; match %doubled = OpIMul\n;; count 2 OpLoad\n;; no-match OpIAdd"),
            "");
}

TEST(TextCase, NoticesEachFault) {
  EXPECT_THAT(Faults(";; buffer 0 5\n;; expect 11"), HasSubstr("got 10 (0xa), want 11"));
  EXPECT_THAT(Faults(";; buffer 0 5 6\n;; expect 10"), HasSubstr("8 bytes, but 4"));
  EXPECT_THAT(Faults(";; buffer 0 5"), HasSubstr("it changed"));
  EXPECT_THAT(Faults(";; entry other"), HasSubstr("no entry point other"));
  EXPECT_THAT(Faults(";; match OpIAdd"), HasSubstr("matches 0 times"));
  EXPECT_THAT(Faults(";; no-match OpIMul"), HasSubstr("matches 1 times"));
  EXPECT_THAT(Faults(";; count 1 OpLoad"), HasSubstr("matches 2 times"));
  EXPECT_THAT(Faults(";; error oops"), HasSubstr("exit status 0, want 1"));
  EXPECT_THAT(Faults(";; stderr oops"), HasSubstr("lack 'oops'"));
  EXPECT_THAT(Faults(";; valid\nOpCapability Kernel"), HasSubstr("invalid"));
}

TEST(TextCase, RefusesWhatItDoesNotUnderstand) {
  const auto refuses = [](const char* directives, const char* reason) {
    EXPECT_THAT([&] { Faults(directives); }, ThrowsMessage<std::runtime_error>(HasSubstr(reason)));
  };
  refuses(";; mtach x", "line 3: unknown directive 'mtach'");
  refuses(";; buffer 0 u8 256", "does not fit");
  refuses(";; use nothing", "no fragment");
  refuses("", "checks nothing");
}

TEST(TextCase, NoticesAWrongPixelOrVertex) {
  const auto faults = [](const std::string& text) {
    const Case test = ParseTextCases(";; case test\n" + text, ReadFile("testdata/passes/common.spvasm")).at(0);
    return CheckRun(test, {.module = khronos::Assemble(test.inputs.at(0).contents).words});
  };
  const std::string pixels = R"(
    ;; use fragment begin_pixel
    %result = OpCompositeConstruct %v4f32 %x %y %place
    ;; use end_pixel
    ;; attachment 0 2 f32 0*8
    ;; expect f32 0 0 0.25 0.5  1 0 0.75 )";
  EXPECT_EQ(faults(pixels + "0.5"), "");
  EXPECT_THAT(faults(pixels + "1"), HasSubstr("location 0"));
  const std::string vertices = R"(
    ;; use graphics
    OpEntryPoint Vertex %main "main" %given %position
    OpDecorate %given Location 0
    OpDecorate %position BuiltIn Position
    %given = OpVariable %in_v4f32 Input
    %position = OpVariable %out_v4f32 Output
    ;; use begin
    OpCopyMemory %position %given
    ;; use end
    ;; attribute 0 f32 1..12
    ;; vertex-output position f32 0*12
    ;; expect f32 1..11 )";
  EXPECT_EQ(faults(vertices + "12"), "");
  EXPECT_THAT(faults(vertices + "13"), HasSubstr("the position"));
}

TEST(TextCase, RunsImagesAndSamplers) {
  EXPECT_EQ(Faults(";; buffer 0 0\n;; sampled-image 1 2 f32 0*4 2 4 6 8\n;; sampler 2 linear\n"
                   ";; storage-image 1.0 1 f32 0*4\n;; expect f32 1..4\n;; tolerance 1e-2",
                   R"(
    OpEntryPoint GLCompute %blend "blend" %source %filter %target
    OpExecutionMode %blend LocalSize 1 1 1
    OpDecorate %source DescriptorSet 0
    OpDecorate %source Binding 1
    OpDecorate %filter DescriptorSet 0
    OpDecorate %filter Binding 2
    OpDecorate %target DescriptorSet 1
    OpDecorate %target Binding 0
    ;; entry blend
    %v2f32 = OpTypeVector %f32 2
    %v4f32 = OpTypeVector %f32 4
    %v2u32 = OpTypeVector %u32 2
    %texture = OpTypeImage %f32 2D 0 0 0 1 Unknown
    %storage = OpTypeImage %f32 2D 0 0 0 2 Rgba32f
    %sampler = OpTypeSampler
    %sampled = OpTypeSampledImage %texture
    %p_texture = OpTypePointer UniformConstant %texture
    %p_storage = OpTypePointer UniformConstant %storage
    %p_sampler = OpTypePointer UniformConstant %sampler
    %source = OpVariable %p_texture UniformConstant
    %filter = OpVariable %p_sampler UniformConstant
    %target = OpVariable %p_storage UniformConstant
    %zero = OpConstant %f32 0
    %half = OpConstant %f32 0.5
    %middle = OpConstantComposite %v2f32 %half %half
    %origin = OpConstantNull %v2u32
    %blend = OpFunction %void None %fn_void
    %first = OpLabel
    %t = OpLoad %texture %source
    %s = OpLoad %sampler %filter
    %both = OpSampledImage %sampled %t %s
    %texel = OpImageSampleExplicitLod %v4f32 %both %middle Lod %zero
    %out = OpLoad %storage %target
    OpImageWrite %out %origin %texel
    OpReturn
    OpFunctionEnd)" + std::string(kDouble)),
            "");
}

TEST(Values, PackWithoutPadding) {
  EXPECT_THAT(ValueBytes(ParseValues("i8 -1 u16 0x102 hex 0a0b u8 7*2")), ElementsAre(0xFF, 2, 1, 10, 11, 7, 7));
}

TEST(Values, CompareFloatsByBitsUnlessToldOtherwise) {
  const Bytes got = ValueBytes(ParseValues("f32 1.00001 -nan"));
  EXPECT_NE(Compare(got, ParseValues("f32 1 nan"), 0), std::nullopt);
  EXPECT_EQ(Compare(got, ParseValues("f32 1 nan"), 1e-4), std::nullopt);
  EXPECT_NE(Compare(ValueBytes(ParseValues("f32 -0")), ParseValues("f32 0"), 0), std::nullopt);
}

}  // namespace
}  // namespace spvlegal::test
