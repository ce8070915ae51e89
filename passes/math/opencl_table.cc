#include "passes/math/opencl_table.h"

#include <algorithm>
#include <numbers>
#include <utility>

#include "passes/math/routines/exact_functions.h"
#include "passes/math/routines/exponential.h"
#include "passes/math/routines/float_bits.h"
#include "passes/math/routines/geometric.h"
#include "passes/math/routines/integer_functions.h"
#include "passes/math/routines/selection.h"
#include "passes/math/routines/special_functions.h"
#include "passes/math/routines/trigonometric.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal::math {
namespace {

namespace cl = OpenCLLIB;

constexpr unsigned kOwnRoutine = kPerLane | kNoHalves | kAsHelper;
constexpr unsigned kOwnCall = kPerLane | kNoHalves;

template <GLSLstd450 kInstruction>
Val Glsl1(Val x) {
  return Glsl(kInstruction, x);
}

template <GLSLstd450 kInstruction>
Val Glsl2(Val x, Val y) {
  return Glsl(kInstruction, x, {y});
}

template <GLSLstd450 kInstruction>
Val Glsl3(Val x, Val y, Val z) {
  return Glsl(kInstruction, x, {y, z});
}

Val Tangent(Val sine_and_cosine) {
  const Val sine = sine_and_cosine[0];
  return sine / sine_and_cosine[1];
}

// Programs often write a square this way.
Val PowOrSquare(Val x, Val y) { return y.inst() == y.Like(2).inst() ? x * x : CallHelper("pow", Routine(Pow), {x, y}); }

// The product of two halves is exact in a float. The sum is rounded to odd, so that the last rounding is the only one
// that counts.
Val HalfFma(Val a, Val b, Val c) {
  const Val factor = ResizeFloat(a, 32);
  const Val product = factor * ResizeFloat(b, 32);
  const Wide sum = ExactSum(product, ResizeFloat(c, 32));
  const Val bits = WordsOf(sum.high).high;
  const Val toward_zero = bits - ((bits ^ WordsOf(sum.low).high) >> 31);
  const Val is_finite = IsFinite(sum.high);
  const Val odd = Select(is_finite && !IsZero(sum.low), toward_zero | 1, bits);
  return ResizeFloat(FromWords(32, {odd, 0}), 16);
}

Val Fma(Val a, Val b, Val c) {
  if (a.width() != 16) return Glsl(GLSLstd450Fma, a, {b, c});
  return FromLanes(a.lanes(),
                   [&](uint32_t lane) { return CallHelper("fma", Routine(HalfFma), {a[lane], b[lane], c[lane]}); });
}

Val SmoothStep(Val low, Val high, Val x) {
  const Val offset = x - low;
  const Val t = Glsl(GLSLstd450FClamp, offset / (high - low), {0, 1});
  const Val square = t * t;
  return square * Glsl(GLSLstd450Fma, t, {-2, 3});
}

template <bool kSigned>
Val MulHi(Val a, Val b) {
  return MultiplyWide(a, b, kSigned).high;
}

template <bool kSigned>
Val AbsDiff(Val a, Val b) {
  const Val larger = kSigned ? Max(a, b) : UnsignedMax(a, b);
  return larger - (kSigned ? Min(a, b) : UnsignedMin(a, b));
}

template <bool kSigned, bool kRoundsUp>
Val Average(Val a, Val b) {
  const Val half_difference = kSigned ? ShiftSigned(a ^ b, 1) : (a ^ b) >> 1;
  return kRoundsUp ? (a | b) - half_difference : (a & b) + half_difference;
}

// For halves and floats these come first: what a GLSL programmer would write, with the device's precision.
constexpr OpenClFunction kOnHardware[] = {
    {cl::Native_exp, "ff", kNoHalves, Glsl1<GLSLstd450Exp>},
    {cl::Native_exp2, "ff", kNoHalves, Glsl1<GLSLstd450Exp2>},
    {cl::Native_log, "ff", kNoHalves, Glsl1<GLSLstd450Log>},
    {cl::Native_log2, "ff", kNoHalves, Glsl1<GLSLstd450Log2>},
    {cl::Native_cos, "ff", kNoHalves, Glsl1<GLSLstd450Cos>},
    {cl::Native_sin, "ff", kNoHalves, Glsl1<GLSLstd450Sin>},
    {cl::Native_tan, "ff", kNoHalves, Glsl1<GLSLstd450Tan>},
    {cl::Native_powr, "fff", kNoHalves, Glsl2<GLSLstd450Pow>},
    {cl::Native_exp10, "ff", kNoHalves,
     +[](Val x) { return Glsl(GLSLstd450Exp2, x * (std::numbers::ln10 / std::numbers::ln2)); }},
    {cl::Native_log10, "ff", kNoHalves,
     +[](Val x) { return Glsl(GLSLstd450Log2, x) * (std::numbers::ln2 / std::numbers::ln10); }},
};

// With leave to approximate, each first instruction is computed as the second.
constexpr std::pair<uint32_t, uint32_t> kApproximations[] = {
    {cl::Exp, cl::Native_exp},   {cl::Exp2, cl::Native_exp2}, {cl::Log, cl::Native_log},
    {cl::Log2, cl::Native_log2}, {cl::Fma, cl::Mad},
};

// Each first instruction is computed as the second.
constexpr std::pair<uint32_t, uint32_t> kAliases[] = {
    {cl::Half_cos, cl::Cos},          {cl::Half_divide, cl::Native_divide},
    {cl::Half_exp, cl::Exp},          {cl::Half_exp2, cl::Exp2},
    {cl::Half_exp10, cl::Exp10},      {cl::Half_log, cl::Log},
    {cl::Half_log2, cl::Log2},        {cl::Half_log10, cl::Log10},
    {cl::Half_powr, cl::Powr},        {cl::Half_recip, cl::Native_recip},
    {cl::Half_rsqrt, cl::Rsqrt},      {cl::Half_sin, cl::Sin},
    {cl::Half_sqrt, cl::Sqrt},        {cl::Half_tan, cl::Tan},
    {cl::Native_cos, cl::Cos},        {cl::Native_exp, cl::Exp},
    {cl::Native_exp2, cl::Exp2},      {cl::Native_exp10, cl::Exp10},
    {cl::Native_log, cl::Log},        {cl::Native_log2, cl::Log2},
    {cl::Native_log10, cl::Log10},    {cl::Native_powr, cl::Powr},
    {cl::Native_rsqrt, cl::Rsqrt},    {cl::Native_sin, cl::Sin},
    {cl::Native_sqrt, cl::Sqrt},      {cl::Native_tan, cl::Tan},
    {cl::FMax_common, cl::Fmax},      {cl::FMin_common, cl::Fmin},
    {cl::SMad24, cl::UMad24},         {cl::SMul24, cl::UMul24},
    {cl::S_Upsample, cl::U_Upsample},
};

constexpr OpenClFunction kFunctions[] = {
    // Math.
    {cl::Acos, "ff", kOwnRoutine, Acos},
    {cl::Acosh, "ff", kOwnRoutine, Acosh},
    {cl::Acospi, "ff", kOwnRoutine, AcosPi},
    {cl::Asin, "ff", kOwnRoutine, Asin},
    {cl::Asinh, "ff", kOwnRoutine, Asinh},
    {cl::Asinpi, "ff", kOwnRoutine, AsinPi},
    {cl::Atan, "ff", kOwnRoutine, Atan},
    {cl::Atan2, "fff", kOwnRoutine, Atan2},
    {cl::Atanh, "ff", kOwnRoutine, Atanh},
    {cl::Atanpi, "ff", kOwnRoutine, AtanPi},
    {cl::Atan2pi, "fff", kOwnRoutine, Atan2Pi},
    {cl::Cbrt, "ff", kOwnRoutine, Cbrt},
    {cl::Ceil, "ff", kInline, Glsl1<GLSLstd450Ceil>},
    {cl::Copysign, "fff", kPerLane, CopySign},
    {cl::Cos, "ff", kOwnCall, +[](Val x) { return SinCos(x)[1]; }},
    {cl::Cosh, "ff", kOwnRoutine, Cosh},
    {cl::Cospi, "ff", kOwnCall, +[](Val x) { return SinCosPi(x)[1]; }},
    {cl::Erfc, "ff", kOwnRoutine, Erfc},
    {cl::Erf, "ff", kOwnRoutine, Erf},
    {cl::Exp, "ff", kOwnRoutine, Exp},
    {cl::Exp2, "ff", kOwnRoutine, Exp2},
    {cl::Exp10, "ff", kOwnRoutine, Exp10},
    {cl::Expm1, "ff", kOwnRoutine, Expm1},
    {cl::Fabs, "ff", kInline, Abs},
    {cl::Fdim, "fff", kPerLane | kAsHelper, Fdim},
    {cl::Floor, "ff", kInline, Floor},
    {cl::Fma, "ffff", kInline, Fma},
    {cl::Mad, "ffff", kInline, Glsl3<GLSLstd450Fma>},
    {cl::Fmax, "fff", kInline, Glsl2<GLSLstd450NMax>},
    {cl::Fmin, "fff", kInline, Glsl2<GLSLstd450NMin>},
    {cl::Fmod, "fff", kOwnRoutine, Fmod},
    {cl::Hypot, "fff", kOwnRoutine, Hypot},
    {cl::Ilogb, "nf", kOwnRoutine, Ilogb},
    {cl::Ldexp, "ffn", kOwnRoutine, Ldexp},
    {cl::Lgamma, "ff", kOwnRoutine, Lgamma},
    {cl::Log, "ff", kOwnRoutine, Log},
    {cl::Log2, "ff", kOwnRoutine, Log2},
    {cl::Log10, "ff", kOwnRoutine, Log10},
    {cl::Log1p, "ff", kOwnRoutine, Log1p},
    {cl::Logb, "ff", kOwnRoutine, Logb},
    {cl::Maxmag, "fff", kPerLane | kAsHelper, MaxMagnitude},
    {cl::Minmag, "fff", kPerLane | kAsHelper, MinMagnitude},
    {cl::Nan, "fi", kWhole,
     +[](Val code) { return code.With(code.module().Float(code.FloatType(code.width()), kNan)); }},
    {cl::Nextafter, "fff", kPerLane | kAsHelper, NextAfter},
    {cl::Pow, "fff", kOwnCall, PowOrSquare},
    {cl::Pown, "ffn", kOwnRoutine, Pown},
    {cl::Powr, "fff", kOwnRoutine, Powr},
    {cl::Remainder, "fff", kOwnCall, +[](Val x, Val y) { return CallHelper("remquo", Routine(Remquo), {x, y})[0]; }},
    {cl::Rint, "ff", kInline, Rint},
    {cl::Rootn, "ffn", kOwnRoutine, Rootn},
    {cl::Round, "ff", kInline, Round},
    {cl::Rsqrt, "ff", kNoHalves, Rsqrt},
    {cl::Sin, "ff", kOwnCall, +[](Val x) { return SinCos(x)[0]; }},
    {cl::Sinh, "ff", kOwnRoutine, Sinh},
    {cl::Sinpi, "ff", kOwnCall, +[](Val x) { return SinCosPi(x)[0]; }},
    {cl::Sqrt, "ff", kInline, Sqrt},
    {cl::Tan, "ff", kOwnCall, +[](Val x) { return Tangent(SinCos(x)); }},
    {cl::Tanh, "ff", kOwnRoutine, Tanh},
    {cl::Tanpi, "ff", kOwnCall, +[](Val x) { return Tangent(SinCosPi(x)); }},
    {cl::Tgamma, "ff", kOwnRoutine, Tgamma},
    {cl::Trunc, "ff", kInline, Trunc},
    {cl::Native_divide, "fff", kInline, +[](Val x, Val y) { return x / y; }},
    {cl::Native_recip, "ff", kInline, +[](Val x) { return 1 / x; }},

    // Common.
    {cl::FClamp, "ffff", kInline, Glsl3<GLSLstd450NClamp>},
    {cl::Degrees, "ff", kNoHalves, +[](Val x) { return x * (180 / std::numbers::pi); }},
    {cl::Radians, "ff", kNoHalves, +[](Val x) { return x * (std::numbers::pi / 180); }},
    {cl::Mix, "ffff", kInline, +[](Val x, Val y, Val a) { return Glsl(GLSLstd450Fma, y - x, {a, x}); }},
    {cl::Step, "fff", kInline, +[](Val edge, Val x) { return Select(x < edge, x.Like(0), 1); }},
    {cl::Smoothstep, "ffff", kNoHalves, SmoothStep},
    {cl::Sign, "ff", kPerLane, Sign},

    // Geometric.
    {cl::Cross, "fff", kWhole | kNoHalves, Cross},
    {cl::Distance, "sff", kWhole | kNoHalves, +[](Val a, Val b) { return Length(a - b); }},
    {cl::Length, "sf", kWhole | kNoHalves, Length},
    {cl::Normalize, "ff", kWhole | kNoHalves, Direction},
    {cl::Fast_distance, "sff", kWhole | kNoHalves, +[](Val a, Val b) { return FastLength(a - b); }},
    {cl::Fast_length, "sf", kWhole | kNoHalves, FastLength},
    {cl::Fast_normalize, "ff", kWhole | kNoHalves, FastDirection},

    // Integer.
    {cl::SAbs, "ii", kInline, Abs},
    {cl::UAbs, "ii", kWhole, +[](Val a) { return a; }},
    {cl::SAbs_diff, "iii", kInline, AbsDiff<true>},
    {cl::UAbs_diff, "iii", kInline, AbsDiff<false>},
    {cl::SAdd_sat, "iii", kInline, SignedAddSat},
    {cl::UAdd_sat, "iii", kInline, UnsignedAddSat},
    {cl::SSub_sat, "iii", kInline, SignedSubSat},
    {cl::USub_sat, "iii", kInline, UnsignedSubSat},
    {cl::SHadd, "iii", kInline, Average<true, false>},
    {cl::UHadd, "iii", kInline, Average<false, false>},
    {cl::SRhadd, "iii", kInline, Average<true, true>},
    {cl::URhadd, "iii", kInline, Average<false, true>},
    {cl::SClamp, "iiii", kInline, Glsl3<GLSLstd450SClamp>},
    {cl::UClamp, "iiii", kInline, Glsl3<GLSLstd450UClamp>},
    {cl::SMax, "iii", kInline, Max},
    {cl::UMax, "iii", kInline, UnsignedMax},
    {cl::SMin, "iii", kInline, Min},
    {cl::UMin, "iii", kInline, UnsignedMin},
    {cl::Clz, "ii", kInline, LeadingZeros},
    {cl::Ctz, "ii", kInline, TrailingZeros},
    {cl::Popcount, "ii", kInline, PopCount},
    {cl::Rotate, "iii", kInline, RotateLeft},
    {cl::SMul_hi, "iii", kInline, MulHi<true>},
    {cl::UMul_hi, "iii", kInline, MulHi<false>},
    {cl::SMad_hi, "iiii", kInline, +[](Val a, Val b, Val c) { return MulHi<true>(a, b) + c; }},
    {cl::UMad_hi, "iiii", kInline, +[](Val a, Val b, Val c) { return MulHi<false>(a, b) + c; }},
    {cl::SMad_sat, "iiii", kInline, SignedMadSat},
    {cl::UMad_sat, "iiii", kInline, UnsignedMadSat},
    {cl::UMul24, "iii", kInline, +[](Val a, Val b) { return a * b; }},
    {cl::UMad24, "iiii", kInline, +[](Val a, Val b, Val c) { return (a * b) + c; }},
    {cl::U_Upsample, "ihh", kInline, Upsample},

    // Relational and shuffles.
    {cl::Bitselect, "aaaa", kPerLane, BitSelect},
    {cl::Select, "aaam", kWhole, SelectByInteger},
    {cl::Shuffle, "avm", kWhole, Shuffle},
    {cl::Shuffle2, "avvm", kWhole, Shuffle2},
};

const OpenClFunction* Find(std::span<const OpenClFunction> table, uint32_t number) {
  const auto found = std::ranges::find(table, number, &OpenClFunction::number);
  return found == table.end() ? nullptr : &*found;
}

}  // namespace

const OpenClFunction* FindOpenClFunction(uint32_t number, bool on_doubles, bool may_approximate) {
  for (const auto& [exact, approximate] : kApproximations) {
    if (exact == number && may_approximate) return FindOpenClFunction(approximate, on_doubles, false);
  }
  if (const OpenClFunction* function = on_doubles ? nullptr : Find(kOnHardware, number)) return function;
  for (const auto& [alias, original] : kAliases) {
    if (alias == number) return FindOpenClFunction(original, on_doubles, may_approximate);
  }
  return Find(kFunctions, number);
}

}  // namespace spvlegal::math
