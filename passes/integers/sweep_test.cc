// Every integer operation at many widths, and random chains of them, on the device against native arithmetic.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>
#include <vector>

#include "testing/integer_program.h"

namespace spvlegal::test {
namespace {

// The operands, and their width.
struct In {
  U128 a;
  U128 b;
  I128 sa;
  I128 sb;
  uint32_t w;

  bool Overflows() const { return b == 0 || (sb == -1 && a == U128{1} << (w - 1)); }
};

struct Operation {
  std::string text;
  std::function<Answer(const In&)> reference;
  bool shifts = false;
};

Answer If(bool defined, U128 bits) { return defined ? Answer(bits) : std::nullopt; }

int HighestBit(U128 bits) {
  int position = -1;
  for (; bits != 0; bits >>= 1) ++position;
  return position;
}

U128 Reversed(U128 bits, uint32_t width) {
  U128 result = 0;
  for (uint32_t i = 0; i < width; ++i) result = result << 1 | (bits >> i & 1);
  return result;
}

U128 HighProduct(const In& x, bool is_signed) {
  U128 high = 0;
  for (uint32_t i = 0; i < x.w; ++i) {
    const U128 sum = Truncated(high + ((x.b >> i & 1) != 0 ? x.a : 0), x.w);
    high = sum >> 1 | U128{sum < high} << (x.w - 1);
  }
  return is_signed ? high - (x.sa < 0 ? x.b : 0) - (x.sb < 0 ? x.a : 0) : high;
}

std::string Binary(const std::string& op) { return "%r = Op" + op + " %T %a %b"; }
std::string Holds(const std::string& op) { return "%_c = Op" + op + " %B %a %b\n%r = OpSelect %T %_c %K1 %K0"; }
std::string Glsl(const std::string& call) { return "%r = OpExtInst %T %glsl " + call; }
std::string Second(const std::string& op) { return "%_p = Op" + op + " %P %a %b\n%r = OpCompositeExtract %T %_p 1"; }

constexpr size_t kSubtraction = 1;
constexpr size_t kLeftShift = 6;
constexpr size_t kFirstComparison = 16;

const std::vector<Operation>& Operations() {
  static const std::vector<Operation> operations = {
      {Binary("IAdd"), [](const In& x) { return x.a + x.b; }},
      {Binary("ISub"), [](const In& x) { return x.a - x.b; }},
      {Binary("IMul"), [](const In& x) { return x.a * x.b; }},
      {Binary("BitwiseAnd"), [](const In& x) { return x.a & x.b; }},
      {Binary("BitwiseOr"), [](const In& x) { return x.a | x.b; }},
      {Binary("BitwiseXor"), [](const In& x) { return x.a ^ x.b; }},
      {Binary("ShiftLeftLogical"), [](const In& x) { return If(x.b < x.w, x.a << x.b % x.w); }, true},
      {Binary("ShiftRightLogical"), [](const In& x) { return If(x.b < x.w, x.a >> x.b % x.w); }, true},
      {Binary("ShiftRightArithmetic"), [](const In& x) { return If(x.b < x.w, x.sa >> x.b % x.w); }, true},
      {Binary("UDiv"), [](const In& x) { return x.b == 0 ? Answer() : x.a / x.b; }},
      {Binary("UMod"), [](const In& x) { return x.b == 0 ? Answer() : x.a % x.b; }},
      {Binary("SDiv"), [](const In& x) { return x.Overflows() ? Answer() : x.sa / x.sb; }},
      {Binary("SRem"), [](const In& x) { return x.Overflows() ? Answer() : x.sa % x.sb; }},
      {Binary("SMod"),
       [](const In& x) {
         if (x.Overflows()) return Answer();
         const I128 rest = x.sa % x.sb;
         return Answer(rest != 0 && (rest < 0) != (x.sb < 0) ? rest + x.sb : rest);
       }},
      {"%r = OpSNegate %T %a", [](const In& x) { return -x.a; }},
      {"%r = OpNot %T %a", [](const In& x) { return ~x.a; }},
      {Holds("IEqual"), [](const In& x) { return x.a == x.b; }},
      {Holds("INotEqual"), [](const In& x) { return x.a != x.b; }},
      {Holds("ULessThan"), [](const In& x) { return x.a < x.b; }},
      {Holds("ULessThanEqual"), [](const In& x) { return x.a <= x.b; }},
      {Holds("UGreaterThan"), [](const In& x) { return x.a > x.b; }},
      {Holds("UGreaterThanEqual"), [](const In& x) { return x.a >= x.b; }},
      {Holds("SLessThan"), [](const In& x) { return x.sa < x.sb; }},
      {Holds("SLessThanEqual"), [](const In& x) { return x.sa <= x.sb; }},
      {Holds("SGreaterThan"), [](const In& x) { return x.sa > x.sb; }},
      {Holds("SGreaterThanEqual"), [](const In& x) { return x.sa >= x.sb; }},
      {Glsl("UMin %a %b"), [](const In& x) { return std::min(x.a, x.b); }},
      {Glsl("UMax %a %b"), [](const In& x) { return std::max(x.a, x.b); }},
      {Glsl("SMin %a %b"), [](const In& x) { return std::min(x.sa, x.sb); }},
      {Glsl("SMax %a %b"), [](const In& x) { return std::max(x.sa, x.sb); }},
      {Glsl("UClamp %a %K1 %b"), [](const In& x) { return If(x.b >= 1, std::min(std::max<U128>(x.a, 1), x.b)); }},
      {Glsl("SClamp %a %b %K0"), [](const In& x) { return If(x.sb <= 0, std::min<I128>(std::max(x.sa, x.sb), 0)); }},
      {Glsl("SAbs %a"), [](const In& x) { return x.sa < 0 ? -x.a : x.a; }},
      {Glsl("SSign %a"), [](const In& x) { return std::clamp<I128>(x.sa, -1, 1); }},
      {Glsl("FindILsb %a"), [](const In& x) { return I128{HighestBit(x.a & -x.a)}; }},
      {Glsl("FindUMsb %a"), [](const In& x) { return I128{HighestBit(x.a)}; }},
      {Glsl("FindSMsb %a"), [](const In& x) { return I128{HighestBit(x.sa < 0 ? ~x.sa : x.sa)}; }},
      {"%r = OpBitCount %T %a",
       [](const In& x) {
         return std::popcount(static_cast<uint64_t>(x.a)) + std::popcount(static_cast<uint64_t>(x.a >> 64));
       }},
      {"%r = OpBitReverse %T %a", [](const In& x) { return Reversed(x.a, x.w); }},
      {Second("IAddCarry"), [](const In& x) { return Truncated(x.a + x.b, x.w) < x.a; }},
      {Second("ISubBorrow"), [](const In& x) { return x.a < x.b; }},
      {Second("UMulExtended"), [](const In& x) { return HighProduct(x, false); }},
      {Second("SMulExtended"), [](const In& x) { return HighProduct(x, true); }},
  };
  return operations;
}

Term Apply(IntegerProgram& program, const Operation& operation, const Term& a, const Term& b) {
  const uint32_t width = a.width;
  return program.Compute(width, operation.text, {a, b}, [&](std::span<const U128> x) {
    return operation.reference({x[0], x[1], Signed(x[0], width), Signed(x[1], b.width), width});
  });
}

Term Convert(IntegerProgram& program, const Term& a, uint32_t width, bool is_signed) {
  if (a.width == width) return a;
  return program.Compute(width, is_signed ? "%r = OpSConvert %T %a" : "%r = OpUConvert %T %a", {a},
                         [&](std::span<const U128> x) { return is_signed ? Signed(x[0], a.width) : x[0]; });
}

// A number below `limit`.
Term Below(IntegerProgram& program, const Term& a, uint32_t limit) {
  return program.Compute(32, "%r = OpUMod %T %a %K" + std::to_string(limit), {Convert(program, a, 32, false)},
                         [&](std::span<const U128> x) { return x[0] % limit; });
}

void CheckOperations(IntegerProgram& program, const Term& a, const Term& b) {
  const Term count = Convert(program, Below(program, b, a.width), a.width == 16 ? 64 : 8, false);
  for (const Operation& operation : Operations()) {
    program.Check(Apply(program, operation, a, operation.shifts ? count : b), operation.text);
  }
}

void CheckFields(IntegerProgram& program, const Term& a, const Term& b) {
  const uint32_t w = a.width;
  const std::vector<Term> operands = {a, b, Convert(program, Below(program, program.Input(32), w + 1), 8, false),
                                      Below(program, program.Input(32), w + 1)};
  const auto check = [&](const std::string& text, const std::function<U128(U128, U128, uint32_t, uint32_t)>& field) {
    const auto reference = [&](std::span<const U128> x) -> Answer {
      if (x[2] + x[3] > w) return std::nullopt;
      if (x[3] == 0) return text.find("Insert") == std::string::npos ? 0 : x[0];
      return field(x[0], x[1], static_cast<uint32_t>(x[2]), static_cast<uint32_t>(x[3]));
    };
    program.Check(program.Compute(w, text, operands, reference), text);
  };
  check("%r = OpBitFieldUExtract %T %a %c %d",
        [](U128 x, U128, uint32_t at, uint32_t n) { return Truncated(x >> at, n); });
  check("%r = OpBitFieldSExtract %T %a %c %d",
        [](U128 x, U128, uint32_t at, uint32_t n) { return Signed(x >> at, n); });
  check("%r = OpBitFieldInsert %T %a %b %c %d",
        [](U128 x, U128 y, uint32_t at, uint32_t n) { return x ^ Truncated(x >> at ^ y, n) << at; });
}

template <typename Float, typename Bits>
void CheckFloats(IntegerProgram& program, const Term& a) {
  const uint32_t w = a.width;
  const std::string type = "%F" + std::to_string(sizeof(Float) * 8);
  for (const bool is_signed : {false, true}) {
    const std::string letter = is_signed ? "S" : "U";
    const std::string to = "%_f = OpConvert" + letter + "ToF " + type + " %a\n%r = OpBitcast %T %_f";
    const Term bits = program.Compute(sizeof(Float) * 8, to, {a}, [&](std::span<const U128> x) {
      return std::bit_cast<Bits>(is_signed ? static_cast<Float>(Signed(x[0], w)) : static_cast<Float>(x[0]));
    });
    program.Check(bits, to);
    // An eighth of it, so that there are fractions.
    const Term less = program.Constant(bits.width, U128{3} << (std::numeric_limits<Float>::digits - 1));
    const Term eighth = Apply(program, Operations()[kSubtraction], bits, less);
    const std::string from = "%_f = OpBitcast " + type + " %a\n%r = OpConvertFTo" + letter + " %T %_f";
    const auto reference = [&](std::span<const U128> x) -> Answer {
      const long double value = std::trunc(std::bit_cast<Float>(static_cast<Bits>(x[0])));
      const long double end = std::ldexp(1.0L, static_cast<int>(is_signed ? w - 1 : w));
      if (!(value >= (is_signed ? -end : 0) && value < end)) return std::nullopt;
      return is_signed ? static_cast<U128>(static_cast<I128>(value)) : static_cast<U128>(value);
    };
    // The maximum keeps the driver from cancelling the two conversions.
    const Term whole = program.Compute(bits.width, Glsl("UMax %a %K1"), {bits},
                                       [](std::span<const U128> x) { return std::max<U128>(x[0], 1); });
    program.Check(program.Compute(w, from, {whole}, reference), from);
    program.Check(program.Compute(w, from, {eighth}, reference), from);
  }
}

const std::vector<api::Option>& Options(bool native) {
  static const std::vector<api::Option> allow = {{"allow", "Int8,Int16,Int64"}, {"verify-each", ""}};
  static const std::vector<api::Option> forbid = {{"forbid", "Int8,Int16,Int64"}, {"verify-each", ""}};
  return native ? allow : forbid;
}

struct Shape {
  uint32_t width;
  uint32_t lanes;
  bool native;
};

class Sweep : public testing::TestWithParam<Shape> {};

TEST_P(Sweep, AgreesWithNativeArithmetic) {
  const auto [width, lanes, native] = GetParam();
  IntegerProgram program(lanes, width);
  const Term a = program.Input(width);
  const Term b = program.Input(width);
  CheckOperations(program, a, b);
  if (lanes == 1) {
    CheckFields(program, a, b);
    CheckFloats<float, uint32_t>(program, a);
    CheckFloats<double, uint64_t>(program, a);
    for (const uint32_t other : {3, 8, 16, 32, 40, 64, 100}) {
      program.Check(Convert(program, a, other, false), "OpUConvert");
      program.Check(Convert(program, a, other, true), "OpSConvert");
    }
  }
  EXPECT_EQ(program.Run(Options(native)), "");
}

INSTANTIATE_TEST_SUITE_P(Integers, Sweep,
                         testing::ValuesIn<std::vector<Shape>>({{1, 1, false},
                                                                {2, 1, false},
                                                                {8, 1, false},
                                                                {16, 1, false},
                                                                {24, 1, false},
                                                                {33, 1, false},
                                                                {48, 1, true},
                                                                {64, 1, false},
                                                                {65, 1, false},
                                                                {128, 1, false},
                                                                {8, 1, true},
                                                                {16, 1, true},
                                                                {64, 1, true},
                                                                {8, 8, false},
                                                                {64, 2, false},
                                                                {64, 2, true}}),
                         [](const testing::TestParamInfo<Shape>& shape) {
                           return "i" + std::to_string(shape.param.width) + "x" + std::to_string(shape.param.lanes) +
                                  (shape.param.native ? "_allowed" : "_forbidden");
                         });

// Operands that are extended, masked or constant take the short forms, and narrowing.
class Chains {
 public:
  explicit Chains(uint64_t seed) : program_(1, seed), random_(seed) {
    for (const uint32_t width : {32, 32, 32, 16, 8}) {
      const Term input = program_.Input(width);
      leaves_.push_back(Convert(program_, input, 64, false));
      leaves_.push_back(Convert(program_, input, 64, true));
    }
    leaves_.push_back(program_.Input(64));
  }

  std::string Run(bool native) {
    for (int i = 0; i < 48; ++i) {
      const uint32_t depth = 1 + Pick(3);
      const Term term = Grow(Pick(4) == 0 ? AnyWidth() : 64, depth);
      program_.Check(Pick(2) == 0 ? term : Convert(program_, term, Pick(4) == 0 ? 8 : 32, false), "a chain");
    }
    return program_.Run(Options(native));
  }

 private:
  uint32_t Pick(size_t count) { return static_cast<uint32_t>(random_() % count); }
  uint32_t AnyWidth() { return std::array{8U, 16U, 24U, 32U, 48U, 64U}[Pick(6)]; }

  Term Leaf(uint32_t width) {
    if (Pick(3) != 0) return Convert(program_, leaves_[Pick(leaves_.size())], width, false);
    const U128 power = U128{1} << std::array{0, 1, 3, 8, 16, 31, 32, 32, 33, 63}[Pick(10)];
    return program_.Constant(width, std::array{power, power - 1, -power, power * 3}[Pick(4)]);
  }

  static In Pair(U128 a, U128 b, uint32_t width) {
    return {Truncated(a, width), Truncated(b, width), Signed(a, width), Signed(b, width), width};
  }

  // The name of a comparison or of a simple operation, from its text.
  static std::string NameOf(const Operation& operation) {
    const size_t start = operation.text.find("Op");
    return operation.text.substr(start, operation.text.find(' ', start) - start);
  }

  const Operation& AnyComparison() { return Operations()[kFirstComparison + Pick(10)]; }

  // (a ? b) chooses between two operations on a and c.
  Term Branch(const Term& a, const Term& b, const Term& c) {
    const Operation& test = AnyComparison();
    const Operation& first = Operations()[Pick(6)];
    const Operation& second = Operations()[Pick(6)];
    const std::string text = "%_c = " + NameOf(test) + " %B %a %b\nOpSelectionMerge %_done None\n" +
                             "OpBranchConditional %_c %_yes %_no\n%_yes = OpLabel\n%_x = " + NameOf(first) +
                             " %T %a %c\nOpBranch %_done\n%_no = OpLabel\n%_y = " + NameOf(second) +
                             " %T %a %c\nOpBranch %_done\n%_done = OpLabel\n%r = OpPhi %T %_x %_yes %_y %_no";
    return program_.Compute(a.width, text, {a, b, c}, [&](std::span<const U128> x) {
      return (test.reference(Pair(x[0], x[1], a.width)) == 1 ? first : second).reference(Pair(x[0], x[2], a.width));
    });
  }

  // Steps from a by c, a few times at most, while the counter or its next value stands in some relation to b.
  Term Loop(const Term& a, const Term& b, const Term& c) {
    const Operation& test = Pick(3) == 0 ? Operations()[kFirstComparison + 1] : AnyComparison();
    const bool tests_next = Pick(2) == 0;
    const std::string text =
        "OpBranch %_before\n%_before = OpLabel\nOpBranch %_loop\n%_loop = OpLabel\n"
        "%_i = OpPhi %T %a %_before %r %_loop\n%_n = OpPhi %I32 %k0 %_before %_m %_loop\n%r = OpIAdd %T %_i %c\n"
        "%_m = OpIAdd %I32 %_n %k1\n%_few = OpULessThan %B %_m %k4\n%_c = " +
        NameOf(test) + (tests_next ? " %B %r %b\n" : " %B %_i %b\n") +
        "%_again = OpLogicalAnd %B %_c %_few\nOpLoopMerge %_done %_loop None\n"
        "OpBranchConditional %_again %_loop %_done\n%_done = OpLabel";
    return program_.Compute(a.width, text, {a, b, c}, [&](std::span<const U128> x) {
      U128 next = x[0] + x[2];
      for (int round = 1; round < 4 && test.reference(Pair(tests_next ? next : next - x[2], x[1], a.width)) == 1;
           ++round) {
        next += x[2];
      }
      return next;
    });
  }

  Term Grow(uint32_t width, uint32_t depth) {
    if (depth == 0) return Leaf(width);
    if (Pick(5) == 0) {
      const Term a = Grow(width, Pick(depth));
      const Term b = Grow(width, Pick(depth));
      const Term c = Pick(3) == 0 ? Leaf(width) : program_.Constant(width, std::array{1, 1, -1, 2}[Pick(4)]);
      return Reuse(Pick(2) == 0 ? Branch(a, b, c) : Loop(a, b, c));
    }
    if (Pick(8) == 0) {
      const Term other = Grow(AnyWidth(), depth);
      return Convert(program_, other, width, Pick(2) == 0);
    }
    const Operation& operation = Operations()[Pick(Pick(3) == 0 ? Operations().size() : 12)];
    Term a = Grow(width, depth - 1);
    if (!operation.shifts) return Reuse(Apply(program_, operation, a, Grow(width, Pick(depth))));
    if (Pick(4) == 0) return Apply(program_, operation, a, Below(program_, Leaf(32), std::min(width, 16U << Pick(3))));
    const auto count = [&] { return program_.Constant(width, (Pick(2) == 0 ? 30 + Pick(4) : Pick(64)) % width); };
    if (Pick(2) == 0) a = Apply(program_, Operations()[kLeftShift], a, count());
    return Reuse(Apply(program_, operation, a, count()));
  }

  // A value with several users is narrowed only as far as all of them allow.
  Term Reuse(const Term& term) {
    const auto defined = std::ranges::count_if(term.answers, &Answer::has_value);
    if (term.width == 64 && defined > IntegerProgram::kInvocations / 2 && Pick(12) == 0) leaves_.push_back(term);
    return term;
  }

  IntegerProgram program_;
  std::mt19937_64 random_;
  std::vector<Term> leaves_;
};

// --gtest_random_seed=N gives other chains.
TEST(RandomChains, AgreeWithNativeArithmetic) {
  const uint64_t first = uint64_t{100} * GTEST_FLAG_GET(random_seed);
  for (uint64_t seed = first; seed < first + 16; ++seed)
    EXPECT_EQ(Chains(seed).Run(seed % 4 == 0), "") << "seed " << seed;
}

}  // namespace
}  // namespace spvlegal::test
