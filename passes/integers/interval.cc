#include "passes/integers/interval.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "core/ir/query.h"

namespace spvlegal {
namespace {

// A counter that stays below a word ends one short of that word's limit.
constexpr std::array<int64_t, 10> kUpperLandmarks = {
    0,          1 << 10,          1 << 20,          INT32_MAX - 1, INT32_MAX, UINT32_MAX - 1,
    UINT32_MAX, int64_t{1} << 34, int64_t{1} << 48, INT64_MAX};
constexpr std::array<int64_t, 7> kLowerLandmarks = {1, 0, -1, -(1 << 20), INT32_MIN, -(int64_t{1} << 48), INT64_MIN};

std::optional<int64_t> Product(int64_t a, int64_t b) {
  if (a == -1 && b == INT64_MIN) return std::nullopt;
  const auto wrapped = static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
  return a == 0 || wrapped / a == b ? std::optional(wrapped) : std::nullopt;
}

std::optional<int64_t> Exactly(spv::Op op, int64_t a, int64_t b) {
  switch (op) {
    case spv::OpIAdd: return (b > 0 ? a > INT64_MAX - b : a < INT64_MIN - b) ? std::nullopt : std::optional(a + b);
    case spv::OpISub: return (b > 0 ? a < INT64_MIN + b : a > INT64_MAX + b) ? std::nullopt : std::optional(a - b);
    case spv::OpIMul: return Product(a, b);
    case spv::OpShiftLeftLogical: return b == 63 ? std::nullopt : Product(a, int64_t{1} << b);
    default: return a >> b;
  }
}

// For an operation that is monotonic in each operand.
std::optional<Interval> AtCorners(spv::Op op, Interval a, Interval b) {
  Interval result = Interval::Empty();
  for (const int64_t x : {a.least, a.most}) {
    for (const int64_t y : {b.least, b.most}) {
      const std::optional<int64_t> corner = Exactly(op, x, y);
      if (!corner) return std::nullopt;
      result = Join(result, {*corner, *corner});
    }
  }
  return result;
}

// All numbers of as many bits as these need.
Interval BitsCovering(Interval a, Interval b) {
  const Interval both = Join(a, b);
  const auto magnitude = static_cast<uint64_t>(std::max(both.most, ~both.least));
  const auto most = static_cast<int64_t>(LowBits(static_cast<uint32_t>(std::bit_width(magnitude))));
  return {both.least < 0 ? ~most : 0, most};
}

std::optional<Interval> Shifted(spv::Op op, Interval a, Interval count, uint32_t width) {
  if (!count.Within(0, width - 1)) count = {0, width - 1};
  if (op != spv::OpShiftRightLogical || a.least >= 0) return AtCorners(op, a, count);
  if (count.least == 0) return std::nullopt;
  return Interval{0, static_cast<int64_t>(LowBits(width) >> count.least)};
}

std::optional<Interval> Divided(spv::Op op, Interval a, Interval b) {
  if (op == spv::OpUMod && b.least >= 0) return Interval{0, a.least >= 0 ? std::min(a.most, b.most) : b.most};
  if (op == spv::OpUMod || op == spv::OpUDiv) {
    const int64_t divisor = op == spv::OpUDiv ? std::max<int64_t>(b.least, 1) : 1;
    return a.least >= 0 ? std::optional(Interval{0, a.most / divisor}) : std::nullopt;
  }
  if (b.least >= 0) {
    const int64_t divisor = std::max<int64_t>(b.least, 1);
    return Interval{std::min<int64_t>(a.least / divisor, 0), std::max<int64_t>(a.most / divisor, 0)};
  }
  if (a.least == INT64_MIN) return std::nullopt;
  const int64_t magnitude = std::max(a.most, -a.least);
  return Interval{-magnitude, magnitude};
}

std::optional<Interval> Unwrapped(spv::Op op, Interval a, Interval b, uint32_t width) {
  switch (op) {
    case spv::OpIAdd:
    case spv::OpISub:
    case spv::OpIMul: return AtCorners(op, a, b);
    case spv::OpShiftLeftLogical:
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic: return Shifted(op, a, b, width);
    case spv::OpUDiv:
    case spv::OpUMod:
    case spv::OpSDiv: return Divided(op, a, b);
    case spv::OpBitwiseAnd:
      if (a.least < 0 && b.least < 0) return BitsCovering(a, b);
      return Interval{0, std::min(a.least < 0 ? INT64_MAX : a.most, b.least < 0 ? INT64_MAX : b.most)};
    case spv::OpBitwiseOr:
    case spv::OpBitwiseXor: return BitsCovering(a, b);
    default: return std::nullopt;
  }
}

}  // namespace

Interval Interval::Full(uint32_t width) {
  const auto most = static_cast<int64_t>(LowBits(std::min(width, 64U) - 1));
  return {~most, most};
}

Interval Join(Interval a, Interval b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

Interval Widen(Interval old, Interval grown) {
  if (grown.most > old.most) grown.most = *std::ranges::lower_bound(kUpperLandmarks, grown.most);
  if (grown.least < old.least) grown.least = *std::ranges::lower_bound(kLowerLandmarks, grown.least, std::greater());
  return grown;
}

Interval Restrict(Interval a, spv::Op relation, Interval b) {
  if (a.empty() || b.empty()) return Interval::Empty();
  const bool is_strict = relation >= spv::OpUGreaterThan && relation <= spv::OpSLessThan &&
                         relation != spv::OpUGreaterThanEqual && relation != spv::OpSGreaterThanEqual;
  const int64_t below = is_strict && b.most != INT64_MIN ? b.most - 1 : b.most;
  const int64_t above = is_strict && b.least != INT64_MAX ? b.least + 1 : b.least;
  switch (relation) {
    case spv::OpIEqual: a = {std::max(a.least, b.least), std::min(a.most, b.most)}; break;
    case spv::OpINotEqual:
      if (b.least != b.most) break;
      if (a == b) return Interval::Empty();
      a = {a.least + (a.least == b.least ? 1 : 0), a.most - (a.most == b.most ? 1 : 0)};
      break;
    case spv::OpSLessThan:
    case spv::OpSLessThanEqual: a.most = std::min(a.most, below); break;
    case spv::OpSGreaterThan:
    case spv::OpSGreaterThanEqual: a.least = std::max(a.least, above); break;
    case spv::OpULessThan:
    case spv::OpULessThanEqual:
      if (b.least >= 0) a = {std::max<int64_t>(a.least, 0), std::min(a.most, below)};
      break;
    default:
      if (a.least >= 0 && b.least >= 0) a.least = std::max(a.least, above);
  }
  return a.empty() ? Interval::Empty() : a;
}

Interval Apply(spv::Op op, Interval a, Interval b, uint32_t width) {
  if (a.empty() || b.empty()) return Interval::Empty();
  const Interval full = Interval::Full(width);
  const Interval result = Unwrapped(op, a, b, width).value_or(full);
  return result.Within(full.least, full.most) ? result : full;
}

}  // namespace spvlegal
