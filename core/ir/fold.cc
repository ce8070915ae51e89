#include "core/ir/fold.h"

#include "core/ir/query.h"

namespace spvlegal {

bool CanEvaluate(spv::Op op) { return Evaluate(op, 1, 1, 32).has_value(); }

std::optional<uint64_t> Evaluate(spv::Op op, uint64_t a, uint64_t b, uint32_t width) {
  const int64_t signed_a = SignExtend(a, width);
  const int64_t signed_b = SignExtend(b, width);
  switch (op) {
    case spv::OpBitcast:
    case spv::OpUConvert: return a;
    case spv::OpSConvert: return signed_a;
    case spv::OpSNegate: return -a;
    case spv::OpNot: return ~a;
    case spv::OpLogicalNot: return a == 0;
    case spv::OpIAdd: return a + b;
    case spv::OpISub: return a - b;
    case spv::OpIMul: return a * b;
    case spv::OpUDiv: return b != 0 ? std::optional(a / b) : std::nullopt;
    case spv::OpUMod: return b != 0 ? std::optional(a % b) : std::nullopt;
    case spv::OpSDiv: return signed_b > 0 ? std::optional<uint64_t>(signed_a / signed_b) : std::nullopt;
    case spv::OpSRem: return signed_b > 0 ? std::optional<uint64_t>(signed_a % signed_b) : std::nullopt;
    case spv::OpSMod: return signed_b > 0 && signed_a >= 0 ? std::optional(a % b) : std::nullopt;
    case spv::OpShiftLeftLogical: return b < width ? std::optional(a << b) : std::nullopt;
    case spv::OpShiftRightLogical: return b < width ? std::optional(a >> b) : std::nullopt;
    case spv::OpShiftRightArithmetic: return b < width ? std::optional<uint64_t>(signed_a >> b) : std::nullopt;
    case spv::OpBitwiseAnd:
    case spv::OpLogicalAnd: return a & b;
    case spv::OpBitwiseOr:
    case spv::OpLogicalOr: return a | b;
    case spv::OpBitwiseXor: return a ^ b;
    case spv::OpIEqual:
    case spv::OpLogicalEqual: return a == b;
    case spv::OpINotEqual:
    case spv::OpLogicalNotEqual: return a != b;
    case spv::OpULessThan: return a < b;
    case spv::OpULessThanEqual: return a <= b;
    case spv::OpUGreaterThan: return a > b;
    case spv::OpUGreaterThanEqual: return a >= b;
    case spv::OpSLessThan: return signed_a < signed_b;
    case spv::OpSLessThanEqual: return signed_a <= signed_b;
    case spv::OpSGreaterThan: return signed_a > signed_b;
    case spv::OpSGreaterThanEqual: return signed_a >= signed_b;
    default: return std::nullopt;
  }
}

}  // namespace spvlegal
