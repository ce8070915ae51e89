#include "core/analysis/layout.h"

#include <gtest/gtest.h>

#include <cstddef>

namespace spvlegal {
namespace {

class LayoutTest : public testing::Test {
 protected:
  Inst* Struct(Operands members, const std::vector<Decoration>& decorations = {}) {
    return module_.StructType(members, module_.NewAttributes({.decorations = decorations}));
  }

  Module module_;
  Layout layout_{module_};
  Inst* u8_ = module_.IntType(8);
  Inst* f32_ = module_.FloatType(32);
  Inst* vec3_ = module_.VectorType(f32_, 3);
};

TEST_F(LayoutTest, FollowsCInAKernel) {
  struct Inner {
    uint16_t a;
    uint8_t b;
  };
  struct Outer {
    uint8_t a;
    Inner b[3];  // NOLINT(modernize-avoid-c-arrays): the compiler is the reference.
    uint64_t c;
    uint8_t d;
  };
  module_.semantics = kKernelSemantics;
  Inst* inner = Struct({module_.IntType(16), u8_});
  Inst* outer = Struct({u8_, module_.ArrayType(inner, module_.U32(3)), module_.IntType(64), u8_});
  EXPECT_EQ(layout_.PartOffset({outer}, 1), offsetof(Outer, b));
  EXPECT_EQ(layout_.PartOffset({outer}, 2), offsetof(Outer, c));
  EXPECT_EQ(layout_.Size(outer), sizeof(Outer));
  EXPECT_EQ(layout_.PartOffset({Struct({vec3_, f32_})}, 1), 16);
}

TEST_F(LayoutTest, PacksAScalarBehindAVec3InAShader) {
  EXPECT_EQ(layout_.PartOffset({Struct({vec3_, f32_})}, 1), 12);
  EXPECT_EQ(layout_.Stride({module_.ArrayType(vec3_, nullptr)}), 16);
}

TEST_F(LayoutTest, KeepsWhatIsGiven) {
  Inst* packed = Struct({u8_, f32_}, {module_.NewDecoration(spv::DecorationCPacked)});
  EXPECT_EQ(layout_.PaddedSize({packed}), 5);
  Inst* reordered = Struct({u8_, f32_}, {module_.NewDecoration(spv::DecorationOffset, {Lit(4)}, 0),
                                         module_.NewDecoration(spv::DecorationOffset, {Lit(0)}, 1)});
  EXPECT_EQ(layout_.PartOffset({reordered}, 0), 4);
  EXPECT_EQ(layout_.Size(module_.ArrayType(f32_, module_.U32(3), 16)), 48);
}

TEST_F(LayoutTest, FindsTheLanesOfARowMajorMatrix) {
  Inst* matrix = module_.Intern(spv::OpTypeMatrix, nullptr, {vec3_, Lit(2)});
  Inst* block = Struct({matrix}, {module_.NewDecoration(spv::DecorationRowMajor, {}, 0),
                                  module_.NewDecoration(spv::DecorationMatrixStride, {Lit(16)}, 0)});
  const Shape shape = Layout::Part({block}, 0);
  EXPECT_EQ(layout_.PartOffset(shape, 1), 4);
  EXPECT_EQ(layout_.PartOffset(Layout::Part(shape, 1), 2), 32);
}

TEST_F(LayoutTest, SizesSaturate) {
  Inst* type = f32_;
  for (int level = 0; level < 4; ++level) type = module_.ArrayType(type, module_.U32(0xFFFFFFFF));
  EXPECT_EQ(layout_.Size(Struct({type, type})), Layout::kHuge);
}

}  // namespace
}  // namespace spvlegal
