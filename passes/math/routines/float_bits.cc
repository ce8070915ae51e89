#include "passes/math/routines/float_bits.h"

namespace spvlegal::math {
namespace {

// The high word without the sign, and odd if the low word holds anything. It orders like the value against a constant
// with few significant bits.
Val Magnitude(Val x) {
  const Words words = WordsOf(x);
  const Val high = words.high & (FormatOf(x).sign - 1);
  return x.width() == 64 ? high | Glsl(GLSLstd450UMin, words.low, {1}) : high;
}

}  // namespace

Format FormatOf(uint32_t width) {
  switch (width) {
    case 16: return {11, 15, 10, 0x8000};
    case 32: return {24, 127, 23, 0x80000000};
    default: return {53, 1023, 20, 0x80000000};
  }
}

Words WordsOf(Val x) {
  Inst* word = x.module().U32Type();
  if (x.width() == 32) return {Bitcast(word, x), x.Word(0)};
  if (x.width() == 16) {
    return {Bitcast(word, FromLanes(2, [&](uint32_t lane) { return lane == 0 ? x : x.Like(0); })), x.Word(0)};
  }
  const Val pair = Bitcast(x.module().VectorType(word, 2), x);
  return {pair[1], pair[0]};
}

Val FromWords(uint32_t width, Words words) {
  Inst* type = words.high.FloatType(width);
  if (width == 32) return Bitcast(type, words.high);
  if (width == 16) return Bitcast(words.high.module().VectorType(type, 2), words.high)[0];
  return Bitcast(type,
                 FromLanes(2, [&](uint32_t lane) { return lane == 0 ? words.high.Like(words.low) : words.high; }));
}

Val IsNan(Val x) { return Magnitude(x) > FormatOf(x).infinity(); }
Val IsInfinite(Val x) { return Magnitude(x) == FormatOf(x).infinity(); }
Val IsFinite(Val x) { return (WordsOf(x).high & FormatOf(x).infinity()) != FormatOf(x).infinity(); }
Val IsZero(Val x) { return Magnitude(x) == 0; }
Val SignBit(Val x) { return (WordsOf(x).high & FormatOf(x).sign) != 0; }

Val CopySign(Val x, Val sign) {
  const uint32_t mask = FormatOf(sign).sign;
  const Words words = WordsOf(sign.Like(x));
  const Val magnitude = words.high & (mask - 1);
  return FromWords(sign.width(), {magnitude | (WordsOf(sign).high & mask), words.low});
}

Val NegateIf(Val condition, Val x) {
  const Words words = WordsOf(x);
  return FromWords(x.width(), {words.high ^ Select(condition, x.Word(FormatOf(x).sign), 0), words.low});
}

Val KeepNan(Val x, Val result) { return Select(IsNan(x), x, result); }

Normalized Normalize(Val x) {
  const Format format = FormatOf(x);
  const auto significand = [&](Val value) {
    const Words words = WordsOf(value);
    const Val high = (words.high & (format.hidden_bit() - 1)) | (format.bias << format.exponent_shift);
    return FromWords(x.width(), {high, words.low});
  };
  const auto field = [&](Val value) { return (WordsOf(value).high & format.infinity()) >> format.exponent_shift; };
  // The fraction of a subnormal is a normal number, and finding it takes no arithmetic on a subnormal.
  const Val subnormal = field(x) == 0;
  const Val normal = Select(subnormal, significand(x) - 1, x);
  const Val bias = Select(subnormal, x.Word((2 * format.bias) - 1), format.bias);
  return {significand(normal), field(normal) - bias};
}

Val PowerOfTwo(uint32_t width, Val exponent) {
  const Format format = FormatOf(width);
  return FromWords(width, {(exponent + format.bias) << format.exponent_shift, 0});
}

Val Scale(Val x, Val exponent) {
  const int limit = 2 * (FormatOf(x).bias - 1);
  const Val total = Clamp(exponent, -limit, limit);
  const Val first = ShiftSigned(total, 1);
  const Val halfway = x * PowerOfTwo(x.width(), first);
  return halfway * PowerOfTwo(x.width(), total - first);
}

Val Polynomial(const Coefficients& coefficients, Val x) {
  const std::span<const double> terms = coefficients.For(x);
  Val sum = x.Like(terms[0]);
  for (const double term : terms.subspan(1)) sum = Mad(sum, x, term);
  return sum;
}

Wide WideConstant(const Coefficients& constant, Val like) {
  return {like.Like(constant.For(like)[0]), like.Like(constant.For(like)[1])};
}

Wide ExactSum(Val a, Val b) {
  const Val sum = a + b;
  const Val b_part = sum - a;
  const Val a_error = a - (sum - b_part);
  return {sum, a_error + (b - b_part)};
}

Wide OrderedSum(Val a, Val b) {
  const Val sum = a + b;
  return {sum, b - (sum - a)};
}

Wide SplitBits(Val x) {
  const Words words = WordsOf(x);
  const Val high = x.width() == 64 ? FromWords(64, {words.high, words.low & 0xF8000000})
                                   : FromWords(32, {words.high & 0xFFFFF000, 0});
  return {high, x - high};
}

Wide ExactProduct(Val a, Val b) {
  const Wide x = SplitBits(a);
  const Wide y = SplitBits(b);
  const Val product = a * b;
  return {product, Mad(x.low, y.low, Mad(x.low, y.high, Mad(x.high, y.low, Mad(x.high, y.high, -product))))};
}

Wide operator+(const Wide& a, const Wide& b) {
  const Wide sum = ExactSum(a.high, b.high);
  return OrderedSum(sum.high, sum.low + (a.low + b.low));
}

Wide operator*(const Wide& a, const Wide& b) {
  const Wide product = ExactProduct(a.high, b.high);
  return {product.high, Mad(a.high, b.low, Mad(a.low, b.high, product.low))};
}

Wide operator/(Val a, const Wide& b) {
  const Val inverse = 1 / b.high;
  const Val quotient = a * inverse;
  const Wide back = ExactProduct(quotient, b.high);
  const Val rest = (a - back.high) - back.low;
  return OrderedSum(quotient, Mad(-quotient, b.low, rest) * inverse);
}

}  // namespace spvlegal::math
