#include "core/ir/fold_math.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/ir/query.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

template <typename Float>
bool IsOrdinary(Float value) {
  return value == 0 || std::isnormal(value);
}

std::optional<double> Decode(uint64_t bits, uint32_t width) {
  const auto single = std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (width == 32 && IsOrdinary(single)) return single;
  if (width == 64 && IsOrdinary(std::bit_cast<double>(bits))) return std::bit_cast<double>(bits);
  return std::nullopt;
}

// A double has more than twice the digits of a float, so rounding a sum, a product, a quotient or a root twice is the
// same as rounding it once.
std::optional<uint64_t> Encode(double value, uint32_t width) {
  if (!IsOrdinary(value)) return std::nullopt;
  if (width == 64) return std::bit_cast<uint64_t>(value);
  const bool is_in_range = value == 0 || (std::abs(value) >= 0x1p-126 && std::abs(value) <= 0x1.fffffep127);
  if (width != 32 || !is_in_range) return std::nullopt;
  return std::bit_cast<uint32_t>(static_cast<float>(value));
}

std::optional<uint64_t> Truncate(double value, bool is_signed, uint32_t width) {
  const double whole = std::trunc(value);
  const double end = std::ldexp(1.0, static_cast<int>(width) - (is_signed ? 1 : 0));
  if (whole >= end || whole < (is_signed ? -end : 0)) return std::nullopt;
  return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(whole)) : static_cast<uint64_t>(whole);
}

std::optional<uint64_t> FromInteger(uint64_t magnitude, bool is_negative, uint32_t width) {
  if (magnitude >> 53 != 0) return std::nullopt;
  return Encode(is_negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude), width);
}

std::optional<uint64_t> EvaluateIntegerGlsl(uint32_t function, const std::array<uint64_t, 3>& bits, uint32_t width) {
  const auto [a, b, c] = bits;
  const int64_t x = SignExtend(a, width);
  const int64_t y = SignExtend(b, width);
  const int64_t z = SignExtend(c, width);
  switch (function) {
    case GLSLstd450SAbs: return x < 0 ? -a : a;
    case GLSLstd450SSign: return std::clamp<int64_t>(x, -1, 1);
    case GLSLstd450UMin: return std::min(a, b);
    case GLSLstd450UMax: return std::max(a, b);
    case GLSLstd450SMin: return std::min(x, y);
    case GLSLstd450SMax: return std::max(x, y);
    case GLSLstd450UClamp: return b <= c ? std::optional(std::clamp(a, b, c)) : std::nullopt;
    case GLSLstd450SClamp: return y <= z ? std::optional<uint64_t>(std::clamp(x, y, z)) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<uint64_t> EvaluateFloats(spv::Op op, uint64_t a, uint64_t b, uint32_t width, uint32_t result_width) {
  if (op == spv::OpConvertUToF) return FromInteger(a, false, result_width);
  if (op == spv::OpConvertSToF) {
    const int64_t value = SignExtend(a, width);
    return FromInteger(value < 0 ? -static_cast<uint64_t>(value) : a, value < 0, result_width);
  }
  const std::optional<double> left = Decode(a, width);
  const std::optional<double> right = Decode(b, width);
  if (!left || !right) return std::nullopt;
  const double x = *left;
  const double y = *right;
  switch (op) {
    case spv::OpFAdd: return Encode(x + y, width);
    case spv::OpFSub: return Encode(x - y, width);
    case spv::OpFMul:
    case spv::OpVectorTimesScalar: return Encode(x * y, width);
    case spv::OpFDiv: return y != 0 ? Encode(x / y, width) : std::nullopt;
    case spv::OpFNegate: return Encode(-x, width);
    case spv::OpFConvert: return Encode(x, result_width);
    case spv::OpConvertFToS: return Truncate(x, true, result_width);
    case spv::OpConvertFToU: return Truncate(x, false, result_width);
    case spv::OpIsNan:
    case spv::OpIsInf: return 0;
    case spv::OpFOrdEqual:
    case spv::OpFUnordEqual: return x == y;
    case spv::OpFOrdNotEqual:
    case spv::OpFUnordNotEqual: return x != y;
    case spv::OpFOrdLessThan:
    case spv::OpFUnordLessThan: return x < y;
    case spv::OpFOrdGreaterThan:
    case spv::OpFUnordGreaterThan: return x > y;
    case spv::OpFOrdLessThanEqual:
    case spv::OpFUnordLessThanEqual: return x <= y;
    case spv::OpFOrdGreaterThanEqual:
    case spv::OpFUnordGreaterThanEqual: return x >= y;
    default: return std::nullopt;
  }
}

std::optional<uint64_t> EvaluateGlsl(uint32_t function, const std::array<uint64_t, 3>& arguments, uint32_t width) {
  if (const std::optional<uint64_t> integer = EvaluateIntegerGlsl(function, arguments, width)) return integer;
  const std::optional<double> first = Decode(arguments[0], width);
  const std::optional<double> second = Decode(arguments[1], width);
  const std::optional<double> third = Decode(arguments[2], width);
  if (!first || !second || !third) return std::nullopt;
  const double x = *first;
  const double y = *second;
  // Which of two zeros is the lesser is the device's to say.
  const bool are_ordered = x != y || arguments[0] == arguments[1];
  switch (function) {
    case GLSLstd450FAbs: return Encode(std::abs(x), width);
    case GLSLstd450Floor: return Encode(std::floor(x), width);
    case GLSLstd450Ceil: return Encode(std::ceil(x), width);
    case GLSLstd450Trunc: return Encode(std::trunc(x), width);
    case GLSLstd450Sqrt: return x >= 0 ? Encode(std::sqrt(x), width) : std::nullopt;
    case GLSLstd450FMin:
    case GLSLstd450NMin: return are_ordered ? Encode(std::min(x, y), width) : std::nullopt;
    case GLSLstd450FMax:
    case GLSLstd450NMax: return are_ordered ? Encode(std::max(x, y), width) : std::nullopt;
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return are_ordered && y < *third ? Encode(std::clamp(x, y, *third), width) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace spvlegal
