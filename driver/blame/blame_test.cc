// Each test stands in for the passes: it leaves the input alone, or breaks it as a faulty pass would. The text cases in
// testdata/passes/driver have the faults of real runs.
#include "driver/blame/blame.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "core/binary/reader.h"
#include "core/binary/writer.h"
#include "core/ir/query.h"
#include "testing/assembly.h"

namespace spvlegal {
namespace {

using ::testing::StartsWith;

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

using FaultyPass = std::function<void(Module&)>;

// The message, or "ours".
std::string Verdict(const Parts& parts, const FaultyPass& pass = nullptr) {
  std::string text = test::Shader(parts.code, parts.globals, parts.annotations);
  text.insert(text.find("\"main\"") + 6, " " + parts.interface);
  const std::vector<std::vector<uint32_t>> inputs = {test::Assembled(text)};
  Module module;
  ReadLiveCode(inputs, {}, module);
  if (pass) pass(module);
  if (khronos::IsValid(WriteModule(module), {})) return "valid";
  const std::optional<InputFault> fault = BlameInput(inputs, {}, module, {});
  return fault ? fault->diagnostic.message : "ours";
}

Inst* First(const Module& module, spv::Op op) {
  Inst* first = nullptr;
  module.ForEachInst([&](Inst* inst) {
    if (!first && inst->op() == op) first = inst;
  });
  return first;
}

Inst* InsertCopy(Module& module, Inst* inst) {
  Inst* copy = module.NewInst(inst->op(), inst->type(), inst->operands());
  inst->block()->Insert(copy, inst);
  return copy;
}

Parts ReadAt(const std::string& coordinate) {
  return {"%handle = OpLoad %image %picture\n%texel = OpImageRead %v4f32 %handle " + coordinate, kImage,
          "OpDecorate %picture DescriptorSet 0\nOpDecorate %picture Binding 0", "%picture"};
}

Parts InputWith(const std::string& decoration) {
  return {"%value = OpLoad %u32 %in", "%p_in = OpTypePointer Input %u32\n%in = OpVariable %p_in Input",
          "OpDecorate %in " + decoration, "%in"};
}

FaultyPass MakeBuiltIn(spv::BuiltIn built_in) {
  return [=](Module& module) { module.Decorate(module.variables[0], spv::DecorationBuiltIn, {Lit(built_in)}); };
}

TEST(Blame, AnInstructionIsTheInputsOnlyIfItIsUnchanged) {
  EXPECT_EQ(Verdict(ReadAt("%zero")), "valid");
  EXPECT_THAT(Verdict(ReadAt("%u32_1")), StartsWith("malformed OpImageRead (instruction 2 of"));
  const auto flatten = [](Module& module) { First(module, spv::OpImageRead)->set_operand(1, module.U32(1)); };
  EXPECT_EQ(Verdict(ReadAt("%zero"), flatten), "ours");
  EXPECT_EQ(
      Verdict(ReadAt("%zero"), [](Module& module) { First(module, spv::OpImageRead)->set_type(module.BoolType()); }),
      "ours");
  EXPECT_EQ(Verdict(ReadAt("%zero"),
                    [](Module& module) {
                      Inst* read = First(module, spv::OpImageRead);
                      module.Rewrite(read, spv::OpImageFetch, read->operands());
                    }),
            "ours");
}

TEST(Blame, AnInstructionAnswersForItselfAlone) {
  Parts twice = ReadAt("%zero\n%second = OpImageRead %v4f32 %handle %u32_1");
  EXPECT_THAT(Verdict(twice), StartsWith("malformed OpImageRead (instruction 3 of"));
  EXPECT_EQ(Verdict(twice, [](Module& module) { First(module, spv::OpImageRead)->set_operand(1, module.U32(1)); }),
            "ours");
}

TEST(Blame, ACopyIsTheInputsOnlyIfItIsFaithful) {
  const auto copy = [](Module& module) { InsertCopy(module, First(module, spv::OpImageRead)); };
  EXPECT_THAT(Verdict(ReadAt("%u32_1"), copy), StartsWith("malformed OpImageRead (instruction 2 of"));
  const auto botch = [](Module& module) {
    InsertCopy(module, First(module, spv::OpImageRead))->set_operand(1, module.U32(1));
  };
  EXPECT_EQ(Verdict(ReadAt("%zero"), botch), "ours");
}

TEST(Blame, ADecorationIsTheInputsOnlyIfItIsUnchanged) {
  const Parts right = InputWith("BuiltIn LocalInvocationIndex");
  EXPECT_THAT(Verdict(InputWith("BuiltIn WorkgroupId")), StartsWith("malformed OpVariable"));
  EXPECT_EQ(Verdict(right, MakeBuiltIn(spv::BuiltInWorkgroupId)), "ours");
  EXPECT_THAT(Verdict(InputWith("BuiltIn VertexIndex")), StartsWith("malformed OpVariable"));
  EXPECT_EQ(Verdict(right, MakeBuiltIn(spv::BuiltInVertexIndex)), "ours");
}

TEST(Blame, ASoundDecorationIsNoExcuse) {
  const Parts right = InputWith("BuiltIn LocalInvocationIndex");
  EXPECT_EQ(Verdict(right, [](Module& module) { First(module, spv::OpLoad)->set_type(module.FloatType(32)); }), "ours");
  const auto retype = [](Module& module) {
    module.variables[0]->set_type(module.PointerType(spv::StorageClassInput, module.FloatType(32)));
    First(module, spv::OpLoad)->Erase();
  };
  EXPECT_EQ(Verdict(right, retype), "ours");
  Parts unbound = ReadAt("%zero");
  unbound.annotations = "OpDecorate %picture Coherent";
  EXPECT_EQ(Verdict(unbound), "ours");
}

TEST(Blame, AnExecutionModeIsTheInputsOnlyIfItIsUnchanged) {
  EXPECT_THAT(Verdict({.annotations = "OpExecutionMode %main EarlyFragmentTests"}), StartsWith("malformed OpFunction"));
  const auto add = [](Module& module) {
    module.entry_points[0].modes.push_back({spv::ExecutionModeEarlyFragmentTests});
  };
  EXPECT_EQ(Verdict({}, add), "ours");
  EXPECT_EQ(Verdict({}, [](Module& module) { module.entry_points[0].modes.clear(); }), "ours");
}

TEST(Blame, AnInstructionOfAnotherStageIsTheInputsOnlyIfItHadIt) {
  EXPECT_THAT(Verdict({"OpKill\n%rest = OpLabel"}), StartsWith("malformed OpKill"));
  EXPECT_EQ(Verdict({}, [](Module& module) { module.Rewrite(First(module, spv::OpReturn), spv::OpKill, {}); }), "ours");
}

TEST(Blame, ARuleCountsOnlyIfTheRejectedInstructionBreaksIt) {
  const Parts parts = {"%whole = OpConvertFToU %i32 %f32_1\n%sum = OpIAdd %u32 %u32_1 %u32_1", "%i32 = OpTypeInt 32 1"};
  EXPECT_THAT(Verdict(parts), StartsWith("malformed OpConvertFToU"));
  const auto remove_and_break = [](Module& module) {
    First(module, spv::OpConvertFToU)->Erase();
    First(module, spv::OpIAdd)->set_operand(0, module.Bool(true));
  };
  EXPECT_EQ(Verdict(parts, remove_and_break), "ours");
}

TEST(Blame, WhatAPassShouldHaveMendedIsOurs) {
  Parts unbound = ReadAt("%zero");
  unbound.annotations = "";
  Parts unlisted = ReadAt("%zero");
  unlisted.interface = "";
  Parts listed_twice = ReadAt("%zero");
  listed_twice.interface += " %picture";
  // The image needs the capability StorageImageMultisample.
  Parts undeclared = ReadAt("%zero Sample %u32_0");
  undeclared.globals.replace(undeclared.globals.find("0 0 0 2"), 7, "0 0 1 2");
  const std::string block =
      "%s = OpTypeStruct %u32\n%p = OpTypePointer PushConstant %s\n%v = OpVariable %p PushConstant";
  for (const Parts& left_alone : {
           unbound,
           unlisted,
           listed_twice,
           undeclared,
           Parts{"OpBranchConditional %true %a %b\n%a = OpLabel\nOpBranch %b\n%b = OpLabel"},
           Parts{"%a = OpVariable %p_u32 Function\n%b = OpSelect %p_u32 %true %a %a"},
           Parts{"%count = OpBitCount %u32 %u64_1"},
           Parts{"%value = OpUConvert %odd %u32_1", "%odd = OpTypeInt 24 0"},
           Parts{"%value = OpFConvert %double %f32_1", "%double = OpTypeFloat 64"},
           Parts{.globals = block},
           Parts{.globals = block, .annotations = "OpDecorate %s Block"},
       }) {
    EXPECT_EQ(Verdict(left_alone), "ours") << left_alone.code << left_alone.globals << left_alone.interface;
  }
}

}  // namespace
}  // namespace spvlegal
