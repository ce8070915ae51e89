#include "passes/integers/words.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

constexpr uint32_t kLookDepth = 4;

// Of OpBitFieldUExtract and OpBitFieldSExtract.
Inst* FieldWidth(const Inst* extract) { return extract->arg(2); }

uint32_t ShiftCount(const Inst* shift) {
  return static_cast<uint32_t>(ConstantBits(BinaryOp(shift).right()).value_or(0) & 31);
}

uint32_t ActiveBitsWithin(const Inst* word, uint32_t depth) {
  if (const std::optional<uint64_t> bits = ConstantBits(word)) return static_cast<uint32_t>(std::bit_width(*bits));
  if (depth == 0) return 32;
  const auto of = [&](uint32_t position) { return ActiveBitsWithin(word->arg(position), depth - 1); };
  switch (word->op()) {
    case spv::OpBitwiseAnd:
    case spv::OpUMod: return std::min(of(0), of(1));
    case spv::OpBitwiseOr:
    case spv::OpBitwiseXor: return std::max(of(0), of(1));
    case spv::OpSelect: return std::max(of(1), of(2));
    case spv::OpIAdd: return std::min(std::max(of(0), of(1)) + 1, 32U);
    case spv::OpIMul: return std::min(of(0) + of(1), 32U);
    case spv::OpUDiv: return of(0);
    case spv::OpShiftRightLogical: return std::max(of(0), ShiftCount(word)) - ShiftCount(word);
    case spv::OpShiftLeftLogical:
      return ConstantBits(BinaryOp(word).right()) ? std::min(of(0) + ShiftCount(word), 32U) : 32;
    case spv::OpBitFieldUExtract:
      return static_cast<uint32_t>(std::min<uint64_t>(ConstantBits(FieldWidth(word)).value_or(32), 32));
    case spv::OpBitCount: return 8;
    case spv::OpUConvert: return std::min(BitWidth(SourceOf(word)->type()), 32U);
    case spv::OpCompositeExtract: return Is(ExtractOp(word).composite(), spv::OpUConvert) ? of(0) : 32;
    default: return 32;
  }
}

// How many low bits hold the value as a signed number.
uint32_t SignedBits(const Inst* word, uint32_t depth) {
  if (const std::optional<int64_t> value = SignedConstant(word)) {
    return static_cast<uint32_t>(std::bit_width(static_cast<uint64_t>(*value < 0 ? ~*value : *value))) + 1;
  }
  if (depth == 0) return 32;
  const auto of = [&](uint32_t position) { return SignedBits(word->arg(position), depth - 1); };
  switch (word->op()) {
    case spv::OpShiftRightArithmetic: return std::max(of(0), ShiftCount(word) + 1) - ShiftCount(word);
    case spv::OpSelect: return std::max(of(1), of(2));
    case spv::OpSConvert: return std::min(BitWidth(SourceOf(word)->type()), 32U);
    case spv::OpBitFieldSExtract:
      return static_cast<uint32_t>(std::clamp<uint64_t>(ConstantBits(FieldWidth(word)).value_or(32), 1, 32));
    default: return std::min(ActiveBitsWithin(word, depth) + 1, 32U);
  }
}

std::optional<bool> KnownOrder(spv::Op op, const Inst* a, const Inst* b) {
  const std::optional<uint64_t> left = ConstantBits(a);
  const std::optional<uint64_t> right = ConstantBits(b);
  if (a == b && op != spv::OpINotEqual) return op == spv::OpIEqual;
  if (op == spv::OpSLessThan && right == 0U && ActiveBits(a) < 32) return false;
  if (op == spv::OpULessThan && (right == 0U || left == UINT32_MAX)) return false;
  if (op == spv::OpULessThan && right && LowBits(ActiveBits(a)) < *right) return true;
  return std::nullopt;
}

}  // namespace

uint32_t ActiveBits(const Inst* word) { return ActiveBitsWithin(word, kLookDepth); }

Inst*& Words::Earlier(spv::Op op, const Inst* a, uint32_t b) {
  if (std::exchange(block_, builder_.block()) != builder_.block()) earlier_.clear();
  return earlier_[{op, a->index(), b}];
}

Inst* Words::Simplify(spv::Op op, Inst* a, uint32_t b) {
  switch (op) {
    case spv::OpBitwiseAnd: {
      const uint64_t possible = LowBits(ActiveBits(a));
      if ((possible & b) == 0) return Constant(0);
      if ((possible & b) == possible) return a;
      const std::optional<uint64_t> inner = Is(a, op) ? ConstantBits(BinaryOp(a).right()) : std::nullopt;
      const bool merges = inner && BinaryOp(a).left()->type() == a->type();
      return merges ? builder_.Binary(op, BinaryOp(a).left(), *inner & b) : nullptr;
    }
    case spv::OpShiftRightLogical: return b >= ActiveBits(a) ? Constant(0) : nullptr;
    case spv::OpShiftRightArithmetic:
      if (SignedBits(a, kLookDepth) == 1) return a;
      return b >= ActiveBits(a) ? Constant(0) : nullptr;
    default: return nullptr;
  }
}

Inst* Words::Binary(spv::Op op, Inst* a, Inst* b) {
  const bool is_shift = op >= spv::OpShiftRightLogical && op <= spv::OpShiftLeftLogical;
  if (is_shift && ConstantBits(a) == 0U) return a;
  if (a == b && (op == spv::OpISub || op == spv::OpBitwiseXor)) return Constant(0);
  Inst*& result = Earlier(op, a, b->index());
  if (const std::optional<uint64_t> bits = ConstantBits(b); bits && !result) {
    result = Simplify(op, a, static_cast<uint32_t>(*bits));
  }
  return result ? result : result = builder_.Binary(op, a, b);
}

Inst* Words::Compare(spv::Op op, Inst* a, Inst* b) {
  if (const std::optional<bool> known = KnownOrder(op, a, b)) return module_.Bool(*known);
  Inst*& result = Earlier(op, a, b->index());
  return result ? result : result = builder_.Compare(op, a, b);
}

Inst* Words::Extract(Inst* composite, uint32_t index) {
  Inst*& result = Earlier(spv::OpCompositeExtract, composite, index);
  return result ? result : result = builder_.Extract(composite, index);
}

Inst* Words::Both(Inst* a, Inst* b) {
  if (ConstantBits(a)) return Select(a, b, a);
  return ConstantBits(b) ? Select(b, a, b) : builder_.Binary(spv::OpLogicalAnd, a, b);
}

Inst* Words::Either(Inst* a, Inst* b) {
  if (ConstantBits(a)) return Select(a, a, b);
  return ConstantBits(b) ? Select(b, b, a) : builder_.Binary(spv::OpLogicalOr, a, b);
}

Inst* Words::Negation(Inst* condition) {
  if (const std::optional<uint64_t> known = ConstantBits(condition)) return module_.Bool(*known == 0);
  switch (condition->op()) {
    case spv::OpIEqual: return Compare(spv::OpINotEqual, BinaryOp(condition).left(), BinaryOp(condition).right());
    case spv::OpULessThan:
      return Compare(spv::OpUGreaterThanEqual, BinaryOp(condition).left(), BinaryOp(condition).right());
    case spv::OpSLessThan:
      return Compare(spv::OpSGreaterThanEqual, BinaryOp(condition).left(), BinaryOp(condition).right());
    default: return builder_.Unary(spv::OpLogicalNot, condition);
  }
}

Inst* Words::Extend(Inst* word, uint32_t width, bool is_signed) {
  if (width == 32) return word;
  if (!is_signed) return Binary(spv::OpBitwiseAnd, word, static_cast<uint32_t>(LowBits(width)));
  if (SignedBits(word, kLookDepth) <= width) return word;
  if (!in_constant_ && Is(word, spv::OpUConvert) && BitWidth(SourceOf(word)->type()) == width) {
    Inst*& result = Earlier(spv::OpSConvert, word, width);
    return result ? result : result = builder_.Emit(spv::OpSConvert, word->type(), {SourceOf(word)});
  }
  // Not OpBitFieldSExtract, which NVIDIA's driver 580 gets wrong in about one generated program in fifty.
  return Binary(spv::OpShiftRightArithmetic, Binary(spv::OpShiftLeftLogical, word, 32 - width), 32 - width);
}

bool Words::IsSignFill(const Inst* fill, const Inst* word) {
  if (Is(fill, spv::OpShiftRightArithmetic))
    return BinaryOp(fill).left() == word && ConstantBits(BinaryOp(fill).right()) == 31U;
  if (ConstantBits(fill) == 0U) return ActiveBits(word) < 32;
  return ConstantBits(fill) == UINT32_MAX && SignedConstant(word).value_or(0) < 0;
}

Inst* Words::MultiplyHigh(Inst* a, Inst* b) {
  if (ConstantBits(a)) std::swap(a, b);
  if (const std::optional<uint64_t> right = ConstantBits(b)) {
    if (const std::optional<uint64_t> left = ConstantBits(a))
      return Constant(static_cast<uint32_t>(*left * *right >> 32));
    if (*right <= 1) return Constant(0);
    if (std::has_single_bit(*right)) return Binary(spv::OpShiftRightLogical, a, 32 - std::countr_zero(*right));
  }
  if (ActiveBits(a) + ActiveBits(b) <= 32) return Constant(0);
  if (!in_constant_) {
    return builder_.Extract(builder_.Emit(spv::OpUMulExtended, module_.StructType({a->type(), a->type()}), {a, b}), 1);
  }
  const auto low = [&](Inst* x) { return Extend(x, 16, false); };
  const auto high = [&](Inst* x) { return Binary(spv::OpShiftRightLogical, x, 16); };
  const auto multiply_add = [&](Inst* x, Inst* y, Inst* z) {
    return Binary(spv::OpIAdd, Binary(spv::OpIMul, x, y), z);
  };
  Inst* first = multiply_add(high(a), low(b), high(Binary(spv::OpIMul, low(a), low(b))));
  Inst* second = multiply_add(low(a), high(b), low(first));
  return Binary(spv::OpIAdd, multiply_add(high(a), high(b), high(first)), high(second));
}

}  // namespace spvlegal
