#include "passes/math/routines/geometric.h"

#include <cmath>

#include "passes/math/routines/float_bits.h"

namespace spvlegal::math {
namespace {

Val Square(Val v) {
  if (v.lanes() == 1) return v * v;
  return v.With(v.emitter().Emit(spv::OpDot, ScalarOf(v.type()), {v.inst(), v.inst()}));
}

// A square is safe between 2^-SafeExponent and 2^SafeExponent. The same factor brings any other vector there.
int SafeExponent(Val v) { return FormatOf(v).bias * 3 / 4; }

Val IsSafe(Val square) {
  const Format format = FormatOf(square);
  const int exponent = SafeExponent(square);
  return Below(WordsOf(square).high - ((format.bias - exponent) << format.exponent_shift),
               (2 * exponent) << format.exponent_shift);
}

Val RescueFactor(Val square, int direction) {
  const int exponent = direction * SafeExponent(square);
  return Select(square < 1, square.Like(std::ldexp(1, exponent)), std::ldexp(1, -exponent));
}

Val LengthBody(Val v) {
  const Val square = Square(v);
  const auto scaled = [&] {
    const Val length = Sqrt(Square(v * RescueFactor(square, 1)));
    return length * RescueFactor(square, -1);
  };
  return IfElse(IsSafe(square), [&] { return Sqrt(square); }, scaled);
}

Val DirectionBody(Val v) {
  const Val square = Square(v);
  const auto scaled = [&] {
    const Val rescued = v * RescueFactor(square, 1);
    // Infinite lanes outweigh all others.
    const Val limit = FromLanes(v.lanes(), [&](uint32_t i) {
      const Val lane = v[i];
      return CopySign(Select(IsInfinite(lane), lane.Like(1), 0), lane);
    });
    return FastDirection(Select(IsInfinite(Square(rescued)), limit, rescued));
  };
  return IfElse(IsSafe(square), [&] { return v * Rsqrt(square); }, scaled);
}

}  // namespace

Val Length(Val v) { return v.lanes() == 1 ? Abs(v) : CallHelper("length", Routine(LengthBody), {v}); }
Val Direction(Val v) { return CallHelper("normalize", Routine(DirectionBody), {v}); }

Val Hypot(Val x, Val y) {
  const Val length = Length(FromLanes(2, [&](uint32_t lane) { return lane == 0 ? x : y; }));
  return Select(IsInfinite(x) || IsInfinite(y), kInfinity, length);
}

Val FastLength(Val v) { return Sqrt(Square(v)); }

Val FastDirection(Val v) {
  const Val square = Square(v);
  return v * Select(square == 0, 1, Rsqrt(square));
}

// Vulkan promises only a float's precision of InverseSqrt, and some drivers give no more.
Val Rsqrt(Val x) { return x.width() == 64 ? 1 / Sqrt(x) : Glsl(GLSLstd450InverseSqrt, x); }

Val Cross(Val a, Val b) {
  if (a.lanes() == 3) return Glsl(GLSLstd450Cross, a, {b});
  const Val first = FromLanes(3, [&](uint32_t lane) { return a[lane]; });
  const Val cross = Glsl(GLSLstd450Cross, first, {FromLanes(3, [&](uint32_t lane) { return b[lane]; })});
  return FromLanes(4,
                   [&](uint32_t lane) { return lane < 3 ? cross[lane] : a.With(a.module().Null(ScalarOf(a.type()))); });
}

}  // namespace spvlegal::math
