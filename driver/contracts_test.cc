// Passes that break their contracts, each in one way, and a front end's pass that keeps its own.
#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/khronos/khronos.h"
#include "driver/driver.h"
#include "gtest/gtest.h"
#include "passes/properties/properties.h"

namespace spvlegal {
namespace {

constexpr std::string_view kLegalShader = R"(
  OpCapability Shader
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main" %data
  OpExecutionMode %main LocalSize 1 1 1
  OpDecorate %block Block
  OpMemberDecorate %block 0 Offset 0
  OpDecorate %data DescriptorSet 0
  OpDecorate %data Binding 0
  %void = OpTypeVoid
  %fn = OpTypeFunction %void
  %u32 = OpTypeInt 32 0
  %zero = OpConstant %u32 0
  %seven = OpConstant %u32 7
  %block = OpTypeStruct %u32
  %p_block = OpTypePointer StorageBuffer %block
  %p_word = OpTypePointer StorageBuffer %u32
  %data = OpVariable %p_block StorageBuffer
  %main = OpFunction %void None %fn
  %start = OpLabel
  %slot = OpAccessChain %p_word %data %zero
  OpStore %slot %seven
  OpReturn
  OpFunctionEnd
)";

Outcome Drive(const DriverOptions& options) {
  const InputBytes input = {"in.spvasm", kLegalShader};
  return RunDriver({&input, 1}, options);
}

Outcome RunWith(const Pass& pass, ExtensionPoint point = ExtensionPoint::kAfterPointers) {
  return Drive({.extensions = {{point, pass}}, .verify_each = true});
}

testing::AssertionResult Fails(const Outcome& outcome, Code code, std::string_view words) {
  if (!outcome.words.empty() || outcome.diagnostics.empty()) return testing::AssertionFailure() << "it succeeded";
  const Diagnostic& first = outcome.diagnostics.front();
  if (first.code == code && first.message.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << first.message;
}

Inst* TheStore(const PassContext& context) {
  return context.module().entry_points.front().function->entry()->terminator()->previous();
}

bool StoreEight(PassContext& context) {
  TheStore(context)->set_operand(StoreOp::kValue, context.module().U32(8));
  return true;
}

TEST(Extensions, RunAtEachPointEvenOnALegalModule) {
  for (const auto point :
       {ExtensionPoint::kAfterImport, ExtensionPoint::kAfterPromotion, ExtensionPoint::kAfterPointers}) {
    const Outcome outcome = RunWith({.name = "eight", .steps = {StoreEight}, .needs = {kNormal}}, point);
    EXPECT_NE(khronos::Disassemble(outcome.words).text.find("%uint_8"), std::string::npos);
  }
}

TEST(Extensions, CannotNeedWhatComesLater) {
  const Pass early = {.name = "early", .steps = {StoreEight}, .needs = {kBlocks}};
  EXPECT_TRUE(Fails(RunWith(early, ExtensionPoint::kAfterImport), Code::kUsage, "`early` needs `blocks`"));
}

TEST(Extensions, CannotBreakWhatIsStillNeeded) {
  const Pass breaker = {.name = "breaker", .steps = {StoreEight}, .breaks = {kBlocks}};
  EXPECT_TRUE(Fails(RunWith(breaker), Code::kUsage, "`synchronization` needs `blocks`"));
}

TEST(ChosenPasses, InAWrongOrderAreAUsageError) {
  EXPECT_TRUE(Fails(Drive({.passes = {"blocks", "pointers"}}), Code::kUsage, "`blocks` needs `logical-pointers`"));
}

TEST(ChosenPasses, TakeAModuleThatHasWhatTheyNeed) {
  EXPECT_FALSE(Drive({.passes = {"blocks", "structurize"}}).words.empty());
}

TEST(ChosenPasses, RefuseAModuleThatLacksIt) {
  const Pass copier = {.name = "copier", .steps = {+[](PassContext& context) {
                                           Inst* slot = AccessedPointer(TheStore(context));
                                           context.module().Rewrite(TheStore(context), spv::OpCopyMemory, {slot, slot});
                                           return true;
                                         }}};
  const Outcome outcome =
      Drive({.extensions = {{ExtensionPoint::kAfterImport, copier}}, .passes = {"copier", "references"}});
  EXPECT_TRUE(Fails(outcome, Code::kUsage, "`references` needs `loads-and-stores`"));
}

TEST(VerifyEach, FindsAChangeThatIsNotReported) {
  const Pass liar = {.name = "liar", .steps = {+[](PassContext& context) { return !StoreEight(context); }}};
  EXPECT_TRUE(Fails(RunWith(liar), Code::kInternal, "says that it did not"));
}

TEST(VerifyEach, FindsAConstantThatIsChangedInPlace) {
  const Pass editor = {.name = "editor", .steps = {+[](PassContext& context) {
                                           context.module().Rewrite(context.module().U32(7), spv::OpConstant, {Lit(8)});
                                           return true;
                                         }}};
  EXPECT_TRUE(Fails(RunWith(editor), Code::kInternal, "in place"));
}

TEST(VerifyEach, FindsAPropertyThatIsLost) {
  const Pass caster = {
      .name = "caster",
      .steps = {+[](PassContext& context) {
        Inst* store = TheStore(context);
        Builder(context.module()).Before(store).CastPointer(AccessedPointer(store), context.module().FloatType(32));
        return true;
      }}};
  EXPECT_TRUE(Fails(RunWith(caster), Code::kInternal, "after `caster`, `logical-pointers` does not hold"));
}

TEST(VerifyEach, FindsAPropertyThatIsOnlyClaimed) {
  const Pass boaster = {.name = "boaster",
                        .steps = {+[](PassContext& context) {
                          Inst* store = TheStore(context);
                          Builder(context.module()).Before(store).Load(AccessedPointer(store));
                          return true;
                        }},
                        .establishes = {kNoDeadCode}};
  EXPECT_TRUE(Fails(RunWith(boaster), Code::kInternal, "`no-dead-code` does not hold"));
}

}  // namespace
}  // namespace spvlegal
