#include "passes/math/routines/rounding.h"

#include <algorithm>
#include <string>

#include "core/grammar/grammar.h"
#include "passes/math/routines/float_bits.h"
#include "passes/math/routines/integer_functions.h"

namespace spvlegal::math {
namespace {

// Whether a directed rounding moves the magnitude of a number with that sign up.
Val RoundsAway(Val negative, spv::FPRoundingMode mode) {
  if (mode == spv::FPRoundingModeRTP) return !negative;
  if (mode == spv::FPRoundingModeRTN) return negative;
  return negative.With(negative.module().Bool(mode == spv::FPRoundingModeRTE));
}

// magnitude / 2^count, rounded. The count is less than the width.
Val ShiftRounding(Val magnitude, Val count, Val negative, spv::FPRoundingMode mode) {
  const Val kept = magnitude >> count;
  if (mode == spv::FPRoundingModeRTZ) return kept;
  const Val rest = magnitude - (kept << count);
  const Val inexact = rest != 0;
  const auto past_half = [&] {
    const Val half = (magnitude.Like(1) << count) >> 1;
    return Below(half, rest + (kept & 1));
  };
  const Val up = inexact && (mode == spv::FPRoundingModeRTE ? past_half() : RoundsAway(negative, mode));
  return kept + Select(up, kept.Like(1), 0);
}

Val NarrowBody(Val x, const Format& to, spv::FPRoundingMode mode) {
  const Format from = FormatOf(x);
  const Words words = WordsOf(x);
  const Val negative = SignBit(x);
  const Val field = (words.high & from.infinity()) >> from.exponent_shift;
  const Val hidden = Select(field == 0, 0, x.Word(from.hidden_bit()));
  // With the leading bit here, a shift by 31 leaves less than a half. The last bit stands for all that follow.
  constexpr int kLeadingBit = 29;
  const int raise = kLeadingBit - from.exponent_shift;
  Val significand = ((words.high & (from.hidden_bit() - 1)) | hidden) << raise;
  if (x.width() == 64) {
    significand = significand | (words.low >> (32 - raise));
    significand = significand | UnsignedMin(words.low << raise, 1);
  }

  const Val exponent = field + (to.bias - from.bias);
  const Val normal_exponent = Max(exponent, 1);
  const Val count = Min(normal_exponent - exponent + (kLeadingBit - to.exponent_shift), 31);
  // The hidden bit adds 1 to the exponent, and so does a carry out of the rounding.
  const Val base = (normal_exponent - 1) << to.exponent_shift;
  const Val rounded = base + ShiftRounding(significand, count, negative, mode);
  const Val overflow = Select(IsInfinite(x) || RoundsAway(negative, mode), x.Word(to.infinity()), to.infinity() - 1);
  const Val number = Select(exponent > 2 * to.bias, overflow, rounded);
  const Val magnitude = Select(IsNan(x), to.infinity() | (to.hidden_bit() / 2), number);
  return magnitude | Select(negative, x.Word(to.sign), 0);
}

// Rounds in integers, so that the conversion itself is exact.
Val IntToFloatBody(Val x, bool is_signed, uint32_t width, spv::FPRoundingMode mode) {
  const Val negative = is_signed ? x < 0 : x.With(x.module().Bool(false));
  const Val magnitude = is_signed ? Abs(x) : x;
  const Val count = Max(ResizeInt(Glsl(GLSLstd450FindUMsb, magnitude), 32) - (FormatOf(width).precision - 1), 0);
  const uint32_t working_width = std::max(width, 32U);
  const Val kept = ShiftRounding(magnitude, ResizeInt(count, x.width()), negative, mode);
  const Val significand = Convert(spv::OpConvertUToF, x.FloatType(working_width), kept);
  const Val result = NegateIf(negative, significand * PowerOfTwo(working_width, count));
  // Only a half can overflow.
  return width == 16 ? FromWords(16, {NarrowFloatBits(result, 16, mode), 0}) : result;
}

std::string HelperName(std::string_view what, uint32_t width, spv::FPRoundingMode mode) {
  return std::string(what) + "_to_f" + std::to_string(width) + "_" +
         std::string(grammar::EnumerantName(grammar::Kind::kFPRoundingMode, mode));
}

}  // namespace

Val NarrowFloatBits(Val x, uint32_t width, spv::FPRoundingMode mode) {
  const auto body = [&](std::span<const Val> arguments) { return NarrowBody(arguments[0], FormatOf(width), mode); };
  return CallHelper(HelperName("narrow", width, mode), body, {x});
}

Val RoundIntToFloat(Val x, bool is_signed, uint32_t width, spv::FPRoundingMode mode) {
  const auto body = [&](std::span<const Val> arguments) {
    return IntToFloatBody(arguments[0], is_signed, width, mode);
  };
  return CallHelper(HelperName(is_signed ? "signed" : "unsigned", width, mode), body,
                    {ResizeInt(x, x.width() <= 32 ? 32 : 64, is_signed)});
}

}  // namespace spvlegal::math
