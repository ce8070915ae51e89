#include "passes/integers/limbs.h"

#include <algorithm>

#include "core/ir/query.h"
#include "passes/integers/retyper.h"

namespace spvlegal {

Inst* PackedType(Module& module, uint32_t width) {
  const uint32_t count = LimbCount(width);
  return count <= 4 ? module.VectorType(module.U32Type(), count)
                    : module.ArrayType(module.U32Type(), module.U32(count));
}

Number Limbs::Constant(uint32_t width, int64_t value) {
  Number a = {{}, width};
  for (; a.size() < LimbCount(width); value >>= 32) a.limbs.push_back(words_.Constant(static_cast<uint32_t>(value)));
  return a;
}

Inst* Limbs::Pack(const Number& a) {
  return a.size() == 1 ? a.limbs[0] : Gather(words_.builder(), PackedType(words_.builder().module(), a.width), a.limbs);
}

Number Limbs::Unpack(Inst* packed, uint32_t width) {
  if (width <= 32) return {{packed}, width};
  Number a = {{}, width};
  while (a.size() < LimbCount(width)) a.limbs.push_back(words_.Extract(packed, a.size()));
  return a;
}

Number Limbs::Resize(Number a, uint32_t width, bool is_signed) {
  if (width > a.width) a.limbs.back() = words_.Extend(a.limbs.back(), (a.width - 1) % 32 + 1, is_signed);
  const bool needs_sign = is_signed && LimbCount(width) > a.size();
  a.limbs.resize(LimbCount(width), needs_sign ? words_.SignFill(a.limbs.back()) : words_.Constant(0));
  a.width = width;
  return a;
}

Number Limbs::Select(Inst* condition, Number a, const Number& b) {
  for (uint32_t i = 0; i < a.size(); ++i) a.limbs[i] = words_.Select(condition, a.limbs[i], b.limbs[i]);
  return a;
}

// Returns whether the sum wrapped.
Inst* Limbs::AddCarrying(Inst*& sum, Inst* addend) {
  const uint32_t bits = ActiveBits(sum);
  const uint32_t addend_bits = ActiveBits(addend);
  sum = words_.Binary(spv::OpIAdd, sum, addend);
  const bool can_wrap = bits != 0 && addend_bits != 0 && std::max(bits, addend_bits) == 32;
  return can_wrap ? words_.Compare(spv::OpULessThan, sum, addend) : words_.builder().module().Bool(false);
}

Number Limbs::Add(Number a, const Number& b) {
  Inst* carry = words_.Constant(0);
  for (uint32_t i = 0; i + 1 < a.size(); ++i) {
    Inst* wrapped = AddCarrying(a.limbs[i], b.limbs[i]);
    carry = words_.Bit(words_.Either(wrapped, AddCarrying(a.limbs[i], carry)));
  }
  a.limbs.back() = words_.Binary(spv::OpIAdd, words_.Binary(spv::OpIAdd, a.limbs.back(), b.limbs.back()), carry);
  return a;
}

Number Limbs::Subtract(Number a, const Number& b) {
  Inst* borrow = words_.Constant(0);
  for (uint32_t i = 0; i < a.size(); ++i) {
    Inst* minuend = a.limbs[i];
    Inst* difference = words_.Binary(spv::OpISub, minuend, b.limbs[i]);
    a.limbs[i] = words_.Binary(spv::OpISub, difference, borrow);
    if (i + 1 == a.size()) break;
    Inst* wrapped = words_.Compare(spv::OpULessThan, minuend, b.limbs[i]);
    borrow = words_.Bit(words_.Either(wrapped, words_.Compare(spv::OpULessThan, difference, borrow)));
  }
  return a;
}

Number Limbs::Multiply(const Number& a, const Number& b) {
  Number product = Constant(a.width, 0);
  for (uint32_t i = 0; i < a.size(); ++i) {
    Number low = Constant(a.width, 0);
    Number high = low;
    for (uint32_t j = 0; i + j < a.size(); ++j) {
      low.limbs[i + j] = words_.Binary(spv::OpIMul, a.limbs[i], b.limbs[j]);
      if (i + j + 1 < a.size()) high.limbs[i + j + 1] = words_.MultiplyHigh(a.limbs[i], b.limbs[j]);
    }
    product = Add(Add(product, low), high);
  }
  return product;
}

Number Limbs::Bitwise(spv::Op op, Number a, const Number& b) {
  for (uint32_t i = 0; i < a.size(); ++i) a.limbs[i] = words_.Binary(op, a.limbs[i], b.limbs[i]);
  return a;
}

// First by whole limbs, one bit of the count at a time, then within limbs.
Number Limbs::Shift(spv::Op op, const Number& a, Inst* count) {
  const bool left = op == spv::OpShiftLeftLogical;
  const bool is_signed = op == spv::OpShiftRightArithmetic;
  std::vector<Inst*> limbs = left ? a.limbs : Extend(a, is_signed).limbs;
  if (a.size() == 1) return {{words_.Binary(op, limbs[0], count)}, a.width};

  Inst* fill = is_signed ? words_.SignFill(limbs.back()) : words_.Constant(0);
  // Bits now move toward limb 0 in either direction.
  if (left) std::ranges::reverse(limbs);
  for (uint32_t step = 1; step < a.size(); step *= 2) {
    Inst* moves = words_.Compare(spv::OpINotEqual, words_.Binary(spv::OpBitwiseAnd, count, step * 32), 0U);
    for (uint32_t i = 0; i < a.size(); ++i) {
      limbs[i] = words_.Select(moves, i + step < a.size() ? limbs[i + step] : fill, limbs[i]);
    }
  }
  Inst* bits = words_.Binary(spv::OpBitwiseAnd, count, 31);
  const std::optional<uint64_t> known = ConstantBits(bits);
  const spv::Op along = left ? op : spv::OpShiftRightLogical;
  const spv::Op against = left ? spv::OpShiftRightLogical : spv::OpShiftLeftLogical;
  for (uint32_t i = 0; i < a.size() && known != 0U; ++i) {
    if (i + 1 == a.size() || (is_signed && Words::IsSignFill(limbs[i + 1], limbs[i]))) {
      limbs[i] = words_.Binary(op, limbs[i], bits);
      continue;
    }
    // Two steps where the count may be 0, since a shift by 32 is undefined.
    Inst* entering = known ? words_.Binary(against, limbs[i + 1], static_cast<uint32_t>(32 - *known))
                           : words_.Binary(against, limbs[i + 1], 1);
    if (!known) entering = words_.Binary(against, entering, words_.Binary(spv::OpBitwiseXor, bits, 31));
    limbs[i] = words_.Binary(spv::OpBitwiseOr, words_.Binary(along, limbs[i], bits), entering);
  }
  if (left) std::ranges::reverse(limbs);
  return {limbs, a.width};
}

// Extends both numbers, and drops the upper limbs that cannot decide a comparison.
void Limbs::DropAlikeLimbs(Number& a, Number& b, bool& is_signed) {
  a = Extend(a, is_signed);
  b = Extend(b, is_signed);
  for (uint32_t top = a.size() - 1; top > 0; --top) {
    if (a.limbs[top] == b.limbs[top]) {
      is_signed = false;
    } else if (!Words::IsSignFill(a.limbs[top], a.limbs[top - 1]) ||
               !Words::IsSignFill(b.limbs[top], b.limbs[top - 1])) {
      return;
    }
    a.limbs.pop_back();
    b.limbs.pop_back();
  }
}

Inst* Limbs::Equal(const Number& a, const Number& b) {
  Number x = a;
  Number y = b;
  bool is_signed = false;
  DropAlikeLimbs(x, y, is_signed);
  Inst* equal = words_.Compare(spv::OpIEqual, x.limbs[0], y.limbs[0]);
  for (uint32_t i = 1; i < x.size(); ++i)
    equal = words_.Both(equal, words_.Compare(spv::OpIEqual, x.limbs[i], y.limbs[i]));
  return equal;
}

Inst* Limbs::Less(const Number& a, const Number& b, bool is_signed) {
  Number x = a;
  Number y = b;
  DropAlikeLimbs(x, y, is_signed);
  Inst* less = nullptr;
  for (uint32_t i = 0; i < x.size(); ++i) {
    const spv::Op op = is_signed && i + 1 == x.size() ? spv::OpSLessThan : spv::OpULessThan;
    Inst* here = words_.Compare(op, x.limbs[i], y.limbs[i]);
    less = less ? words_.Either(here, words_.Both(words_.Compare(spv::OpIEqual, x.limbs[i], y.limbs[i]), less)) : here;
  }
  return less;
}

// Chooses among the extended numbers, so that the result needs no second extension.
Number Limbs::Choose(bool least, const Number& a, const Number& b, bool is_signed) {
  const Number x = Extend(a, is_signed);
  const Number y = Extend(b, is_signed);
  return {Select(least ? Less(x, y, is_signed) : Less(y, x, is_signed), x, y).limbs, a.width};
}

}  // namespace spvlegal
