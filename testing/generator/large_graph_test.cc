// Graphs far larger than real ones must neither overflow the stack nor make the output grow faster than the input.
//
//   --write=SHAPE:BLOCKS   print one as assembly instead, to time the tool on it
#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <set>
#include <string>

#include "api/spvlegal.hpp"
#include "core/khronos/khronos.h"
#include "core/validate/validate.h"
#include "testing/generator/flow_machine.h"
#include "testing/generator/flow_model.h"
#include "testing/register.h"

namespace spvlegal::test {
namespace {

using Targets = std::vector<uint32_t>;
// The targets of block `i` of `n`. Larger numbers mean the last block. The first target is the likely one.
using Shape = Targets (*)(uint32_t i, uint32_t n, Random& random);

const std::map<std::string, Shape>& Shapes() {
  static const std::map<std::string, Shape> kShapes = {
      {"chain", [](uint32_t i, uint32_t, Random&) { return Targets{i + 1}; }},
      {"guards", [](uint32_t i, uint32_t n, Random&) { return i % 8 == 0 ? Targets{i + 1, n} : Targets{i + 1}; }},
      {"else_if",
       [](uint32_t i, uint32_t n, Random&) {
         return i % 8 == 7 ? Targets{n} : (i % 8 == 6 ? Targets{i + 2, i + 1} : Targets{i + 1});
       }},
      {"diamonds",
       [](uint32_t i, uint32_t, Random&) { return i % 3 == 0 ? Targets{i + 1, i + 2} : Targets{i + 3 - i % 3}; }},
      {"ladder", [](uint32_t i, uint32_t, Random&) { return Targets{i + 1, i + 2}; }},
      {"nested_ifs",
       [](uint32_t i, uint32_t n, Random&) { return i < n / 2 ? Targets{i + 1, n - i} : Targets{i + 1}; }},
      {"nested_loops",
       [](uint32_t i, uint32_t n, Random&) { return i > n / 2 ? Targets{i + 1, n - i} : Targets{i + 1}; }},
      {"forward_gotos", [](uint32_t i, uint32_t, Random& random) { return Targets{i + 1, i + 1 + random.Below(200)}; }},
      {"both_ways",
       [](uint32_t i, uint32_t n, Random&) { return Targets{i + 1, i == 0 ? n - 1 : std::max(i - 1, 1U)}; }},
      {"irreducible", [](uint32_t i, uint32_t n, Random& random) { return Targets{i + 1, 1 + random.Below(n)}; }},
  };
  return kShapes;
}

// Each block computes `value = value * kFactor + 1`, and takes its second target if that is small.
constexpr uint32_t kFactor = 0x9E3779B1;

class LargeGraph {
 public:
  LargeGraph(Shape shape, uint32_t last) : rare_(~0U / last * 2), sources_(last + 1) {
    Random random(1);
    for (uint32_t i = 0; i < last; ++i) {
      for (uint32_t& target : targets_.emplace_back(shape(i, last, random))) {
        target = std::min(target, last);
        sources_[target].insert(i);
      }
    }
  }

  uint32_t Run(uint32_t value) const {
    for (uint32_t block = 0; block < targets_.size();) {
      value = value * kFactor + 1;
      block = value < rare_ ? targets_[block].back() : targets_[block].front();
    }
    return value + 1;
  }

  std::string Assembly() const {
    std::string text = Cat(R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index %data
OpExecutionMode %main LocalSize 32 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %words ArrayStride 4
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%bool = OpTypeBool
%u32 = OpTypeInt 32 0
%fn = OpTypeFunction %void
%zero = OpConstant %u32 0
%one = OpConstant %u32 1
%factor = OpConstant %u32 )",
                           kFactor, "\n%rare = OpConstant %u32 ", rare_, R"(
%words = OpTypeRuntimeArray %u32
%block = OpTypeStruct %words
%p_block = OpTypePointer StorageBuffer %block
%p_word = OpTypePointer StorageBuffer %u32
%p_input = OpTypePointer Input %u32
%data = OpVariable %p_block StorageBuffer
%index = OpVariable %p_input Input
%main = OpFunction %void None %fn
%b0 = OpLabel
%x = OpLoad %u32 %index
%slot = OpAccessChain %p_word %data %zero %x
%in0 = OpLoad %u32 %slot
)");
    for (uint32_t i = 0; i < targets_.size(); ++i) text += Code(i) + Start(i + 1);
    return text +
           Cat("%result = OpIAdd %u32 %in", targets_.size(), " %one\nOpStore %slot %result\nOpReturn\nOpFunctionEnd\n");
  }

 private:
  std::string Start(uint32_t block) const {
    std::string text = Cat("%b", block, " = OpLabel\n%in", block, " = OpPhi %u32");
    for (const uint32_t source : sources_[block]) text += Cat(" %out", source, " %b", source);
    return text + "\n";
  }

  std::string Code(uint32_t block) const {
    const Targets& targets = targets_[block];
    const std::string text =
        Cat("%m", block, " = OpIMul %u32 %in", block, " %factor\n%out", block, " = OpIAdd %u32 %m", block, " %one\n");
    if (targets.size() == 1) return text + Cat("OpBranch %b", targets[0], "\n");
    return text + Cat("%c", block, " = OpULessThan %bool %out", block, " %rare\nOpBranchConditional %c", block, " %b",
                      targets[1], " %b", targets[0], "\n");
  }

  uint32_t rare_;
  std::vector<Targets> targets_;
  std::vector<std::set<uint32_t>> sources_;
};

void Check(Shape shape, uint32_t blocks, bool is_validated) {
  const LargeGraph graph(shape, blocks);
  const Words input = khronos::Assemble(graph.Assembly()).words;
  const api::Result result = api::Legalize({{"graph", input}}, {{"passes", "all"}, {"no-validate", ""}});
  ASSERT_EQ(result.status, api::Status::kDone) << result.diagnostics.Render();
  EXPECT_LT(result.words.size(), 6 * input.size());
  // Else spirv-val would take quadratic time.
  EXPECT_EQ(CutLargeFunctions(result.words, kMaxUncutBlocks).whole_functions, 0U);
  if (!is_validated) return;
  EXPECT_EQ(khronos::Validate(result.words, {}).value_or(""), "");
  Words buffer;
  Words expected;
  for (Random random(2); buffer.size() < kFlowInvocations;)
    expected.push_back(graph.Run(buffer.emplace_back(random.Word())));
  RunFlowModule(result.words, buffer);
  EXPECT_EQ(buffer, expected);
}

}  // namespace
}  // namespace spvlegal::test

int main(int argc, char** argv) {
  namespace test = spvlegal::test;
  ::testing::InitGoogleTest(&argc, argv);
  if (const std::string argument = argc > 1 ? argv[1] : ""; argument.starts_with("--write=")) {
    const size_t start = argument.find('=') + 1;
    const size_t colon = argument.find(':');
    const test::Shape shape = test::Shapes().at(argument.substr(start, colon - start));
    std::cout << test::LargeGraph(shape, std::stoul(argument.substr(colon + 1))).Assembly();
    return 0;
  }
  for (const auto& [name, shape] : test::Shapes()) {
    // spirv-val is quadratic or worse.
    test::RegisterTest("Right", name, [shape = shape] { test::Check(shape, 300, true); });
    const uint32_t blocks = name == "chain" || name == "nested_ifs" || name == "irreducible" ? 100'000 : 10'000;
    test::RegisterTest("Linear", name, [shape = shape, blocks] { test::Check(shape, blocks, false); });
  }
  return RUN_ALL_TESTS();
}
