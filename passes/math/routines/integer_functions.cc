#include "passes/math/routines/integer_functions.h"

#include <algorithm>
#include <bit>

namespace spvlegal::math {
namespace {

// A constant is given at most 64 bits.
Val AllOnes(Val a) { return a.width() <= 64 ? a.Like(-1) : ~a.Like(0); }

// All ones for a negative number, else 0.
Val SignMask(Val a) { return ShiftSigned(a, a.width() - 1); }

// The smallest or the largest signed number, whichever has the sign of `a`.
Val SignedLimit(Val a) {
  const Val largest = a.width() <= 64 ? a.Bits(LowBits(a.width() - 1)) : AllOnes(a) >> 1;
  return SignMask(a) ^ largest;
}

Val AtLeastWord(Val a) { return ResizeInt(a, std::max(a.width(), 32U)); }

}  // namespace

Product MultiplyWide(Val a, Val b, bool is_signed) {
  const uint32_t width = a.width();
  if (width <= 16) {
    const Val wide = ResizeInt(a, 32, is_signed);
    const Val product = wide * ResizeInt(b, 32, is_signed);
    return {ResizeInt(product >> width, width), ResizeInt(product, width)};
  }
  const Val both = a.With(a.emitter().Emit(is_signed ? spv::OpSMulExtended : spv::OpUMulExtended,
                                           a.module().StructType({a.type(), a.type()}), {a.inst(), b.inst()}));
  return {both[1], both[0]};
}

Val SignedAddSat(Val a, Val b) {
  const Val sum = a + b;
  const Val overflows = ((sum ^ a) & (sum ^ b)) < 0;
  return Select(overflows, SignedLimit(a), sum);
}

Val SignedSubSat(Val a, Val b) {
  const Val difference = a - b;
  const Val overflows = ((a ^ b) & (a ^ difference)) < 0;
  return Select(overflows, SignedLimit(a), difference);
}

Val SignedMadSat(Val a, Val b, Val c) {
  const Product product = MultiplyWide(a, b, true);
  const Val low = product.low + c;
  const Val uncarried = product.high + SignMask(c);
  const Val high = uncarried + Select(Below(low, c), a.Like(1), 0);
  const Val fits = high == SignMask(low);
  return Select(fits, low, SignedLimit(high));
}

Val UnsignedAddSat(Val a, Val b) { return a + UnsignedMin(~a, b); }
Val UnsignedSubSat(Val a, Val b) { return UnsignedMax(a, b) - b; }

Val UnsignedMadSat(Val a, Val b, Val c) {
  const Product product = MultiplyWide(a, b, false);
  const Val fits = product.high == 0;
  const Val sum = UnsignedAddSat(product.low, c);
  return Select(fits, sum, AllOnes(a));
}

Val UnsignedMin(Val a, Val b) { return Glsl(GLSLstd450UMin, a, {b}); }
Val UnsignedMax(Val a, Val b) { return Glsl(GLSLstd450UMax, a, {b}); }

// The searches give -1 for 0.
Val LeadingZeros(Val a) { return ResizeInt((a.width() - 1) - Glsl(GLSLstd450FindUMsb, AtLeastWord(a)), a.width()); }

Val TrailingZeros(Val a) {
  return ResizeInt(UnsignedMin(Glsl(GLSLstd450FindILsb, AtLeastWord(a)), a.width()), a.width());
}

Val PopCount(Val a) {
  const Val wide = AtLeastWord(a);
  return ResizeInt(Convert(spv::OpBitCount, wide.type(), wide), a.width());
}

Val RotateLeft(Val a, Val count) {
  const uint32_t width = a.width();
  const auto wrap = [&](Val n) { return std::has_single_bit(width) ? n & (width - 1) : Binary(spv::OpUMod, n, width); };
  const Val left = wrap(count);
  const Val upper = a << left;
  return upper | (a >> wrap(width - left));
}

Val Upsample(Val high, Val low) {
  const Val upper = ResizeInt(high, 2 * high.width()) << high.width();
  return upper | ResizeInt(low, 2 * high.width());
}

}  // namespace spvlegal::math
