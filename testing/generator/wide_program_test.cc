// Programs in which two things are many at once, such as accesses and their roots. Each must give the right result, and
// an output that grows as the input does.
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "api/spvlegal.hpp"
#include "core/khronos/khronos.h"
#include "testing/generator/program.h"
#include "testing/vulkan_runner.h"

namespace spvlegal::test {
namespace {

constexpr uint32_t kLanes = 16;

std::string Each(uint32_t count, const std::function<std::string(uint32_t)>& text) {
  std::string all;
  for (uint32_t i = 0; i < count; ++i) all += text(i);
  return all;
}

// Its parameters are `buffers`; the first starts with a word for each invocation, which is %x and is at %slot.
struct Kernel {
  uint32_t constants = 0;  // %n0 and so on.
  uint32_t buffers = 1;    // %b0 and so on.
  uint32_t pointer_bits = 64;
  std::string globals;
  std::string locals;
  std::string code;

  std::string Assembly() const {
    return Cat("OpCapability Kernel\nOpCapability Addresses\nOpCapability Int64\nOpMemoryModel Physical", pointer_bits,
               R"( OpenCL
OpEntryPoint Kernel %main "main" %id
OpExecutionMode %main LocalSize )",
               kLanes, R"( 1 1
OpDecorate %id BuiltIn GlobalInvocationId
%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%u64 = OpTypeInt 64 0
%ids = OpTypeVector %u)",
               pointer_bits, R"( 3
%p_ids = OpTypePointer Input %ids
%id = OpVariable %p_ids Input
%global = OpTypePointer CrossWorkgroup %u32
%local = OpTypePointer Function %u32
%fn = OpTypeFunction %void)",
               Each(buffers, [](uint32_t) { return " %global"; }), "\n",
               Each(constants + 1, [](uint32_t i) { return Cat("%n", i, " = OpConstant %u32 ", i, "\n"); }), globals,
               "%main = OpFunction %void None %fn\n",
               Each(buffers, [](uint32_t i) { return Cat("%b", i, " = OpFunctionParameter %global\n"); }),
               "%start = OpLabel\n", locals, "%all = OpLoad %ids %id\n%lane = OpCompositeExtract %u", pointer_bits,
               " %all 0\n%slot = OpPtrAccessChain %global %b0 %lane\n%x = OpLoad %u32 %slot\n", code,
               "OpReturn\nOpFunctionEnd\n");
  }
};

Words Legalize(const std::string& assembly) {
  api::Result result = api::Legalize({{"program", assembly}}, {{"verify-each", ""}});
  EXPECT_EQ(result.status, api::Status::kDone) << result.diagnostics.Render();
  return std::move(result.words);
}

size_t Count(const Words& words, std::string_view part) {
  const std::string text = khronos::Disassemble(words).text;
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// Runs the kernel of size `n`, with inputs below `n`. Each other buffer starts as `n` zeros for each invocation.
Dispatch RunAndBound(const std::function<Kernel(uint32_t)>& make, uint32_t n,
                     const std::function<uint32_t(uint32_t)>& expected) {
  const Kernel kernel = make(n);
  const Words words = Legalize(kernel.Assembly());
  EXPECT_EQ(khronos::Validate(words, {}).value_or(""), "");
  EXPECT_LT(Legalize(make(2 * n).Assembly()).size(), words.size() * 5 / 2);
  Words inputs;
  for (uint32_t lane = 0; lane < kLanes; ++lane) inputs.push_back(lane * (n - 1) / (kLanes - 1));
  Dispatch dispatch;
  dispatch.resources.push_back(StorageBuffer(0, inputs));
  for (uint32_t i = 1; i < kernel.buffers; ++i) dispatch.resources.push_back(StorageBuffer(i, Words(n * kLanes)));
  RunOnDevice(words, dispatch);
  std::ranges::transform(inputs, inputs.begin(), expected);
  EXPECT_EQ(dispatch.resources[0].As<uint32_t>(), inputs);
  return dispatch;
}

// x < 1 ? 0 : x < 2 ? 1 : ..., with a join for each test.
Kernel DecisionTable(uint32_t n) {
  const auto test = [](uint32_t i) {
    return Cat("%c", i, " = OpULessThanEqual %bool %x %n", i, "\nOpBranchConditional %c", i, " %yes", i, " %no", i,
               "\n%yes", i, " = OpLabel\n%v", i, " = OpIMul %u32 %x %n", i, "\nOpBranch %join", i, "\n%no", i,
               " = OpLabel\n");
  };
  const auto join = [&](uint32_t count) {
    const uint32_t i = n - 1 - count;
    return Cat("OpBranch %join", i, "\n%join", i, " = OpLabel\n%r", i, " = OpPhi %u32 %v", i, " %yes", i,
               count == 0 ? Cat(" %n0 %no", i) : Cat(" %r", i + 1, " %join", i + 1), "\n");
  };
  return {.constants = n, .code = Each(n, test) + Each(n, join) + "OpStore %slot %r0\n"};
}

TEST(WidePrograms, ChainOfJoinsBreaksOutOfOneScope) {
  RunAndBound(DecisionTable, 60, [](uint32_t x) { return x * x; });
  const Words words = Legalize(DecisionTable(60).Assembly());
  EXPECT_EQ(Count(words, "OpSwitch"), 1U);
  EXPECT_EQ(Count(words, " Function\n"), 0U);
}

std::string Locals(uint32_t n) {
  return Each(n, [](uint32_t i) { return Cat("%v", i, " = OpVariable %local Function %n", i, "\n"); });
}

// Stores the sum of `i * v[i]`.
std::string WeighLocals(uint32_t n) {
  const auto add = [](uint32_t i) {
    return Cat("%l", i, " = OpLoad %u32 %v", i, "\n%w", i, " = OpIMul %u32 %l", i, " %n", i, "\n%sum", i + 1,
               " = OpIAdd %u32 %sum", i, " %w", i, "\n");
  };
  return Cat("%sum0 = OpCopyObject %u32 %n0\n", Each(n, add), "OpStore %slot %sum", n, "\n");
}

uint32_t SumOfSquares(uint32_t n) { return (n - 1) * n * (2 * n - 1) / 6; }

TEST(WidePrograms, ManyVariablesMeetInAWideJoin) {
  const auto make = [](uint32_t n) {
    const auto clear = [](uint32_t i) { return Cat("%case", i, " = OpLabel\nOpStore %v", i, " %n0\nOpBranch %end\n"); };
    return Kernel{.constants = n,
                  .locals = Locals(n),
                  .code = Cat("OpSwitch %x %end", Each(n, [](uint32_t i) { return Cat(" ", i, " %case", i); }), "\n",
                              Each(n, clear), "%end = OpLabel\n", WeighLocals(n))};
  };
  RunAndBound(make, 160, [](uint32_t x) { return SumOfSquares(160) - x * x; });
}

// `table[x][0] += i` for each i, where the table has pointers of that type to `%<name>0` and so on.
std::string AddThroughTable(uint32_t n, std::string_view type, std::string_view name) {
  const auto fill = [&](uint32_t i) {
    return Cat("%e", i, " = OpAccessChain %p_entry %table %n", i, "\nOpStore %e", i, " ", name, i, "\n");
  };
  const auto add = [&](uint32_t i) {
    return Cat("%p", i, " = OpLoad ", type, " %entry\n%old", i, " = OpLoad %u32 %p", i, "\n%new", i,
               " = OpIAdd %u32 %old", i, " %n", i, "\nOpStore %p", i, " %new", i, "\n");
  };
  return Cat(Each(n, fill), "%entry = OpAccessChain %p_entry %table %x\n", Each(n, add));
}

std::string TableTypes(uint32_t roots, std::string_view type) {
  return Cat("%p_entry = OpTypePointer Function ", type, "\n%array = OpTypeArray ", type, " %n", roots,
             "\n%p_table = OpTypePointer Function %array\n");
}

TEST(WidePrograms, TableOfLocals) {
  for (const uint32_t bits : {32, 64}) {
    const auto make = [&](uint32_t n) {
      return Kernel{.constants = n,
                    .pointer_bits = bits,
                    .globals = TableTypes(n, "%local"),
                    .locals = Locals(n) + "%table = OpVariable %p_table Function\n",
                    .code = AddThroughTable(n, "%local", "%v") + WeighLocals(n)};
    };
    RunAndBound(make, 20, [](uint32_t x) { return SumOfSquares(20) + x * 190; });
  }
}

TEST(WidePrograms, TableOfBuffers) {
  for (const uint32_t bits : {32, 64}) {
    const auto make = [&](uint32_t n) {
      const auto own = [](uint32_t i) { return Cat("%own", i, " = OpPtrAccessChain %global %b", i + 1, " %lane\n"); };
      return Kernel{.constants = n,
                    .buffers = n + 1,
                    .pointer_bits = bits,
                    .globals = TableTypes(n, "%global"),
                    .locals = "%table = OpVariable %p_table Function\n",
                    .code = Each(n, own) + AddThroughTable(n, "%global", "%own")};
    };
    const Dispatch dispatch = RunAndBound(make, kLanes, [](uint32_t x) { return x; });
    for (uint32_t lane = 0; lane < kLanes; ++lane) {
      Words expected(size_t{kLanes} * kLanes);
      expected[lane] = 120;
      EXPECT_EQ(dispatch.resources[lane + 1].As<uint32_t>(), expected) << lane;
    }
  }
}

// `p = x == i ? b[i] : p; p[i] = i`: each access has one more root than the last, and an offset of its own.
TEST(WidePrograms, EverMoreRootsAtOtherOffsets) {
  constexpr uint32_t kAccessesPerRoot = 10;
  const auto make = [](uint32_t n) {
    const auto step = [](uint32_t i) {
      const auto store = [&](uint32_t k) {
        const uint32_t at = i * kAccessesPerRoot + k;
        return Cat("%a", at, " = OpPtrAccessChain %global %p", i + 1, " %n", at, "\nOpStore %a", at, " %n", i + 1,
                   "\n");
      };
      return Cat("%c", i, " = OpIEqual %bool %x %n", i, "\n%p", i + 1, " = OpSelect %global %c", i, " %b", i + 2, " %p",
                 i, "\n", Each(kAccessesPerRoot, store));
    };
    return Kernel{.constants = n * kAccessesPerRoot,
                  .buffers = n + 2,
                  .code = "%p0 = OpCopyObject %global %b1\n" + Each(n, step)};
  };
  const Dispatch dispatch = RunAndBound(make, 16, [](uint32_t x) { return x; });
  for (const uint32_t x : dispatch.resources[0].As<uint32_t>()) {
    Words expected(size_t{16} * kLanes);
    for (uint32_t at = x * kAccessesPerRoot; at < 16 * kAccessesPerRoot; ++at) expected[at] = at / kAccessesPerRoot + 1;
    EXPECT_EQ(dispatch.resources[x + 2].As<uint32_t>(), expected) << x;
  }
}

// Adds up `n` samples of the texture that the word in the buffer names.
std::string SampleChosenTexture(uint32_t n) {
  const auto bind = [](uint32_t i) {
    return Cat("OpDecorate %t", i, " DescriptorSet 0\nOpDecorate %t", i, " Binding ", i + 2, "\n");
  };
  const auto declare = [](uint32_t i) {
    return Cat("%t", i, " = OpVariable %p_image UniformConstant\n%n", i, " = OpConstant %u32 ", i, "\n%f", i,
               " = OpConstant %f32 ", i % 2 == 0 ? "0.25" : "0.75", "\n%at", i, " = OpConstantComposite %v2f32 %f", i,
               " %f", i, "\n");
  };
  const auto choose = [](uint32_t i) {
    return Cat("%c", i, " = OpIEqual %bool %x %n", i, "\n%p", i + 1, " = OpSelect %p_image %c", i, " %t", i, " %p", i,
               "\n");
  };
  const auto sample = [](uint32_t i) {
    return Cat("%both", i, " = OpSampledImage %sampled %texture %state\n%texel", i,
               " = OpImageSampleExplicitLod %v4u32 %both", i, " %at", i, " Lod %lod\n%red", i,
               " = OpCompositeExtract %u32 %texel", i, " 0\n%sum", i + 1, " = OpIAdd %u32 %sum", i, " %red", i, "\n");
  };
  return Cat(R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
OpDecorate %s DescriptorSet 0
OpDecorate %s Binding 1
)",
             Each(n, bind), R"(%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%f32 = OpTypeFloat 32
%v2f32 = OpTypeVector %f32 2
%v4u32 = OpTypeVector %u32 4
%lod = OpConstant %f32 0
%image = OpTypeImage %u32 2D 0 0 0 1 Unknown
%sampler = OpTypeSampler
%sampled = OpTypeSampledImage %image
%block = OpTypeStruct %u32
%p_image = OpTypePointer UniformConstant %image
%p_sampler = OpTypePointer UniformConstant %sampler
%p_block = OpTypePointer StorageBuffer %block
%p_word = OpTypePointer StorageBuffer %u32
%s = OpVariable %p_sampler UniformConstant
%data = OpVariable %p_block StorageBuffer
%fn = OpTypeFunction %void
)",
             Each(n, declare), R"(%main = OpFunction %void None %fn
%start = OpLabel
%slot = OpAccessChain %p_word %data %n0
%x = OpLoad %u32 %slot
%p0 = OpCopyObject %p_image %t0
%sum0 = OpCopyObject %u32 %n0
%state = OpLoad %sampler %s
)",
             Each(n, choose), "%texture = OpLoad %image %p", n, "\n", Each(n, sample), "OpStore %slot %sum", n,
             "\nOpReturn\nOpFunctionEnd\n");
}

TEST(WidePrograms, SamplesOfOneOfManyTextures) {
  constexpr uint32_t kCount = 20;
  const Words words = Legalize(SampleChosenTexture(kCount));
  EXPECT_EQ(Count(words, "OpImageSampleExplicitLod"), kCount);
  Dispatch dispatch;
  dispatch.resources = {StorageBuffer(0, Words{7}), {.binding = 1, .kind = ResourceKind::kSampler}};
  for (uint32_t i = 0; i < kCount; ++i) {
    dispatch.resources.push_back({.binding = i + 2,
                                  .kind = ResourceKind::kSampledImage,
                                  .bytes = ToBytes(Words{i, 0, 0, 0, 100 * i, 0, 0, 0}),
                                  .width = 2,
                                  .format = TexelFormat::kUnsigned});
  }
  RunOnDevice(words, dispatch);
  EXPECT_EQ(dispatch.resources[0].As<uint32_t>(), Words{707 * kCount / 2});
}

// The kernels differ in the binding that they hand to a chain of helpers, by way of memory.
TEST(WidePrograms, KernelsWithLikeArgumentsShareALibrary) {
  constexpr uint32_t kCount = 48;
  const auto helper = [](uint32_t i) {
    return Cat("%h", i + 1, " = OpFunction %void None %takes\n%t", i, " = OpFunctionParameter %holder\n%hl", i,
               " = OpLabel\n%p", i, " = OpLoad %global %t", i, "\n%old", i, " = OpLoad %u32 %p", i, "\n%new", i,
               " = OpIAdd %u32 %old", i, " %one\nOpStore %p", i, " %new", i, "\n",
               i == 0 ? "" : Cat("%hc", i, " = OpFunctionCall %void %h", i, " %t", i, "\n"),
               "OpReturn\nOpFunctionEnd\n");
  };
  const auto kernel = [&](uint32_t i) {
    return Cat("%k", i, " = OpFunction %void None %fn\n%a", i, "_0 = OpFunctionParameter %global\n%a", i,
               "_1 = OpFunctionParameter %global\n%kl", i, " = OpLabel\nOpStore %place %a", i, "_", i % 2, "\n%kc", i,
               " = OpFunctionCall %void %h", kCount, " %place\nOpReturn\nOpFunctionEnd\n");
  };
  const Words words = Legalize(
      Cat("OpCapability Kernel\nOpCapability Addresses\nOpMemoryModel Physical64 OpenCL\n",
          Each(kCount, [](uint32_t i) { return Cat("OpEntryPoint Kernel %k", i, " \"k", i, "\" %place\n"); }), R"(
%void = OpTypeVoid
%u32 = OpTypeInt 32 0
%one = OpConstant %u32 1
%global = OpTypePointer CrossWorkgroup %u32
%holder = OpTypePointer Workgroup %global
%place = OpVariable %holder Workgroup
%takes = OpTypeFunction %void %holder
%fn = OpTypeFunction %void %global %global
)",
          Each(kCount, helper), Each(kCount, kernel)));
  EXPECT_EQ(Count(words, "OpFunctionEnd"), 3 * kCount);
  for (const uint32_t number : {6, 7}) {
    Dispatch dispatch;
    dispatch.entry = Cat("k", number);
    dispatch.resources.push_back(StorageBuffer(number % 2, Words{5}));
    RunOnDevice(words, dispatch);
    EXPECT_EQ(dispatch.resources[0].As<uint32_t>(), Words{5 + kCount});
  }
}

// Without a memo, the way back to the load has 16 to the 9th steps.
TEST(WidePrograms, ArrayThatIsRebuiltOverAndOverIsReadFromItsOriginal) {
  const auto rebuild = [](uint32_t round) {
    const auto part = [&](uint32_t i) { return Cat(" %part", round, "_", i); };
    const auto take = [&](uint32_t i) { return Cat(part(i), " = OpCompositeExtract %f32 %v", round, " ", i, "\n"); };
    return Cat(Each(16, take), "%plain", round, " = OpCompositeConstruct %plain", Each(16, part), "\n%v", round + 1,
               " = OpCopyLogical %spaced %plain", round, "\n");
  };
  const std::string assembly = Cat(R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main" %table %index %result
OpDecorate %spaced ArrayStride 16
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %table DescriptorSet 0
OpDecorate %table Binding 0
OpDecorate %index Location 0
OpDecorate %result Location 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%u32 = OpTypeInt 32 0
%f32 = OpTypeFloat 32
%length = OpConstant %u32 16
%spaced = OpTypeArray %f32 %length
%plain = OpTypeArray %f32 %length
%block = OpTypeStruct %spaced
%p_block = OpTypePointer Uniform %block
%p_plain = OpTypePointer Function %plain
%local = OpTypePointer Function %f32
%input = OpTypePointer Input %u32
%output = OpTypePointer Output %f32
%table = OpVariable %p_block Uniform
%index = OpVariable %input Input
%result = OpVariable %output Output
%main = OpFunction %void None %fn
%start = OpLabel
%copy = OpVariable %p_plain Function
%whole = OpLoad %block %table
%v0 = OpCompositeExtract %spaced %whole 0
)",
                                   Each(9, rebuild), R"(OpStore %copy %plain8
%i = OpLoad %u32 %index
%chosen = OpAccessChain %local %copy %i
%value = OpLoad %f32 %chosen
OpStore %result %value
OpReturn
OpFunctionEnd
)");
  const api::Result result = api::Legalize({{"program", assembly}}, {{"optimize", "speed"}});
  ASSERT_EQ(result.status, api::Status::kDone) << result.diagnostics.Render();
  EXPECT_EQ(Count(result.words, " Function\n"), 0U);
}

}  // namespace
}  // namespace spvlegal::test
