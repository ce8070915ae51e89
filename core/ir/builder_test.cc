#include "core/ir/builder.h"

#include <gtest/gtest.h>

#include "core/binary/writer.h"
#include "core/ir/query.h"
#include "core/khronos/khronos.h"
#include "core/verify/verifier.h"
#include "testing/assembly.h"

namespace spvlegal {
namespace {

// A loop that is its own continue target, so that splitting it has to keep the header and mend both phis.
constexpr const char* kLoop = R"(
  OpBranch %loop
  %loop = OpLabel
  %i = OpPhi %u32 %u32_0 %start %next %loop
  %next = OpIAdd %u32 %i %u32_1
  %again = OpULessThan %bool %next %u32_2
  OpLoopMerge %end %loop None
  OpBranchConditional %again %loop %end
  %end = OpLabel
  %last = OpPhi %u32 %next %loop)";

class BuilderTest : public testing::Test {
 protected:
  BuilderTest() { builder_.Before(sum_); }

  void ExpectValid() {
    EXPECT_EQ(Verify(*module_, Rules::kMended).value_or(Fault()).message, "");
    EXPECT_EQ(khronos::Validate(WriteModule(*module_), {}), std::nullopt);
  }

  std::unique_ptr<Module> module_ = test::ModuleOf(test::Shader(kLoop));
  Block* loop_ = module_->functions[0]->entry()->next_block();
  Inst* counter_ = loop_->first();
  Inst* sum_ = counter_->next();
  Builder builder_{*module_};
};

TEST_F(BuilderTest, FoldsAtTheWidthOfTheType) {
  Inst* u8 = module_->IntType(8);
  Inst* i8 = module_->IntType(8, true);
  EXPECT_EQ(builder_.Binary(spv::OpIAdd, module_->Int(u8, 200), 100), module_->Int(u8, 44));
  EXPECT_EQ(builder_.Binary(spv::OpShiftRightArithmetic, module_->Int(u8, 0x80), 7), module_->Int(u8, 0xFF));
  EXPECT_EQ(builder_.Binary(spv::OpShiftRightLogical, module_->Int(i8, 0x80), 7), module_->Int(i8, 1));
  EXPECT_EQ(builder_.ResizeInt(module_->U32Type(), module_->Int(u8, 0x80), true), module_->U32(0xFFFFFF80));
  EXPECT_EQ(builder_.ResizeInt(module_->U32Type(), module_->Int(i8, 0x80)), module_->U32(0x80));
  EXPECT_EQ(builder_.Bitcast(module_->U32Type(), module_->Float(module_->FloatType(32), 1)), module_->U32(0x3F800000));
  EXPECT_EQ(sum_->previous(), counter_);
}

TEST_F(BuilderTest, LeavesUndefinedOperationsAlone) {
  EXPECT_EQ(builder_.Binary(spv::OpUDiv, module_->U32(1), uint64_t{0})->op(), spv::OpUDiv);
  EXPECT_EQ(builder_.Binary(spv::OpShiftLeftLogical, module_->U32(1), 32)->op(), spv::OpShiftLeftLogical);
}

TEST_F(BuilderTest, FoldsIdentitiesOnlyOnTheirSide) {
  EXPECT_EQ(builder_.Binary(spv::OpIMul, module_->U32(1), counter_), counter_);
  EXPECT_EQ(builder_.Binary(spv::OpISub, counter_, module_->U32(0)), counter_);
  EXPECT_EQ(builder_.Binary(spv::OpISub, module_->U32(0), counter_)->op(), spv::OpISub);
  EXPECT_EQ(builder_.ResizeInt(module_->U32Type(), builder_.ResizeInt(module_->IntType(64), counter_)), counter_);
  EXPECT_NE(builder_.ResizeInt(module_->U32Type(), builder_.ResizeInt(module_->IntType(8), counter_)), counter_);
}

TEST_F(BuilderTest, DoesNotFoldAZombieAway) {
  Inst* zombie =
      module_->Intern(spv::OpConstant, module_->U32Type(), {Lit(0)}, module_->NewAttributes({.zombie = "no"}));
  EXPECT_EQ(builder_.Binary(spv::OpIAdd, counter_, zombie)->arg(1), zombie);
}

TEST_F(BuilderTest, RoundsHalvesToEven) {
  Inst* f16 = module_->FloatType(16);
  EXPECT_EQ(ConstantBits(module_->Float(f16, 2049)), 0x6800);
  EXPECT_EQ(ConstantBits(module_->Float(f16, 2051)), 0x6802);
  EXPECT_EQ(ConstantBits(module_->Float(f16, -0x1p-24)), 0x8001);
  EXPECT_EQ(ConstantBits(module_->Float(f16, 65520)), 0x7C00);
}

TEST_F(BuilderTest, BranchesInsideALoopHeader) {
  Inst* is_first = builder_.Compare(spv::OpIEqual, counter_, module_->U32(0));
  Inst* step =
      builder_.IfElse(is_first, [&] { return builder_.Unary(spv::OpNot, counter_); }, [&] { return module_->U32(2); });
  sum_->set_operand(1, step);
  EXPECT_EQ(loop_->merge()->op(), spv::OpLoopMerge);
  ExpectValid();
}

TEST_F(BuilderTest, NestsLoopsAndBranches) {
  Inst* total = builder_.Local(module_->U32Type());
  builder_.For(module_->U32(0), counter_, module_->U32(1), [&](Inst* i) {
    builder_.If(builder_.Compare(spv::OpULessThan, i, module_->U32(2)), [&] { builder_.Store(total, i); });
  });
  sum_->set_operand(1, builder_.Load(total));
  ExpectValid();
}

TEST_F(BuilderTest, ReplacementReachesEveryUseAndKeepsTheCursor) {
  module_->SetName(sum_, "sum");
  Inst* product = builder_.Binary(spv::OpIMul, counter_, 3);
  builder_.Replace(sum_, product);
  EXPECT_EQ(counter_->arg(2), product);
  EXPECT_EQ(product->name(), "sum");
  EXPECT_EQ(builder_.Unary(spv::OpNot, product)->previous(), product);
  ExpectValid();
}

}  // namespace
}  // namespace spvlegal
