#ifndef SPVLEGAL_PASSES_INTEGERS_WORDS_H_
#define SPVLEGAL_PASSES_INTEGERS_WORDS_H_

#include <cstdint>
#include <map>
#include <tuple>

#include "core/ir/builder.h"

namespace spvlegal {

// How many low bits of a 32-bit value may be set, from a short look at how it was computed.
uint32_t ActiveBits(const Inst* word);

// Arithmetic on unsigned 32-bit scalars and on bools. It leaves out what known bits make needless, and reuses what it
// emitted earlier in the block, so the cursor may only move forward within a block.
class Words {
 public:
  explicit Words(Builder& builder) : builder_(builder), module_(builder.module()) {}

  Builder& builder() const { return builder_; }
  Inst* Constant(uint32_t value) const { return module_.U32(value); }

  Inst* Binary(spv::Op op, Inst* a, Inst* b);
  Inst* Binary(spv::Op op, Inst* a, uint32_t b) { return Binary(op, a, Constant(b)); }
  Inst* Compare(spv::Op op, Inst* a, Inst* b);
  Inst* Compare(spv::Op op, Inst* a, uint32_t b) { return Compare(op, a, Constant(b)); }
  Inst* Select(Inst* condition, Inst* a, Inst* b) { return builder_.Select(condition, a, b); }
  Inst* Extract(Inst* composite, uint32_t index);
  // 1 or 0.
  Inst* Bit(Inst* condition) { return Select(condition, Constant(1), Constant(0)); }
  Inst* Both(Inst* a, Inst* b);
  Inst* Either(Inst* a, Inst* b);
  Inst* Negation(Inst* condition);

  // Fills the bits above the low `width` with zeros, or with the sign.
  Inst* Extend(Inst* word, uint32_t width, bool is_signed);
  // All ones if the word is negative, else zero.
  Inst* SignFill(Inst* word) { return Binary(spv::OpShiftRightArithmetic, word, 31); }
  static bool IsSignFill(const Inst* fill, const Inst* word);
  // The upper half of the unsigned product.
  Inst* MultiplyHigh(Inst* a, Inst* b);

  // Restricts the operations to those that OpSpecConstantOp takes, as far as possible.
  void set_in_constant(bool in_constant) { in_constant_ = in_constant; }

 private:
  Inst* Simplify(spv::Op op, Inst* a, uint32_t b);
  Inst*& Earlier(spv::Op op, const Inst* a, uint32_t b);

  Builder& builder_;
  Module& module_;
  const Block* block_ = nullptr;
  std::map<std::tuple<spv::Op, uint32_t, uint32_t>, Inst*> earlier_;
  bool in_constant_ = false;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_WORDS_H_
