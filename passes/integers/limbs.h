// Integer arithmetic of any width, on 32-bit limbs.
#ifndef SPVLEGAL_PASSES_INTEGERS_LIMBS_H_
#define SPVLEGAL_PASSES_INTEGERS_LIMBS_H_

#include <cstdint>
#include <vector>

#include "passes/integers/words.h"

namespace spvlegal {

constexpr uint32_t LimbCount(uint32_t width) { return (width + 31) / 32; }

// The lowest limb comes first. The bits of the last one beyond `width` hold anything: an operation that depends on
// them extends its operands, so sums, products and copies need no mask.
struct Number {
  std::vector<Inst*> limbs;
  uint32_t width = 0;

  uint32_t size() const { return static_cast<uint32_t>(limbs.size()); }
};

inline Number NumberOf(Inst* word) { return {{word}, 32}; }

// What holds a number as one value: a word, a vector of words, or an array of them.
Inst* PackedType(Module& module, uint32_t width);

// The operands of an operation have one width, which is that of the result.
class Limbs {
 public:
  explicit Limbs(Builder& builder) : words_(builder) {}

  Words& words() { return words_; }

  Number Constant(uint32_t width, int64_t value);
  Inst* Pack(const Number& a);
  Number Unpack(Inst* packed, uint32_t width);
  Number Resize(Number a, uint32_t width, bool is_signed);
  // Resizes to whole limbs.
  Number Extend(const Number& a, bool is_signed) { return Resize(a, a.size() * 32, is_signed); }
  Number Select(Inst* condition, Number a, const Number& b);

  Number Add(Number a, const Number& b);
  Number Subtract(Number a, const Number& b);
  Number Multiply(const Number& a, const Number& b);
  Number Negate(const Number& a) { return Subtract(Constant(a.width, 0), a); }
  Number NegateIf(Inst* condition, const Number& a) { return Select(condition, Negate(a), a); }
  Number Bitwise(spv::Op op, Number a, const Number& b);
  Number Not(const Number& a) { return Bitwise(spv::OpBitwiseXor, a, Constant(a.width, -1)); }
  // `count` is a word, below the width.
  Number Shift(spv::Op op, const Number& a, Inst* count);
  Number Shift(spv::Op op, const Number& a, uint32_t count) { return Shift(op, a, words_.Constant(count)); }

  Inst* Equal(const Number& a, const Number& b);
  Inst* Less(const Number& a, const Number& b, bool is_signed);
  Inst* IsNegative(const Number& a) { return words_.Compare(spv::OpSLessThan, Extend(a, true).limbs.back(), 0U); }
  Number Min(const Number& a, const Number& b, bool is_signed) { return Choose(true, a, b, is_signed); }
  Number Max(const Number& a, const Number& b, bool is_signed) { return Choose(false, a, b, is_signed); }

  // limb_bits.cc. The first three give a word, and the searches -1 if no bit is set.
  Inst* CountBits(const Number& a);
  Inst* LowestBit(const Number& a);
  Inst* HighestBit(const Number& a);
  Number Reverse(const Number& a);
  // The low `count` bits set, for a count up to the width.
  Number Mask(uint32_t width, Inst* count);
  Number ExtractField(const Number& a, Inst* offset, Inst* count, bool is_signed);
  Number InsertField(const Number& a, const Number& field, Inst* offset, Inst* count);
  // Cuts the bits of `sources`, laid end to end, into numbers of `width` bits.
  std::vector<Number> Recut(const std::vector<Number>& sources, uint32_t width);

 private:
  Inst* AddCarrying(Inst*& sum, Inst* addend);
  Number Choose(bool least, const Number& a, const Number& b, bool is_signed);
  void DropAlikeLimbs(Number& a, Number& b, bool& is_signed);

  Words words_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_LIMBS_H_
