// The part of Limbs that counts, finds and moves bits.
#include <algorithm>

#include "core/ir/query.h"
#include "passes/integers/limbs.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

// The position of a set bit of limb `index`, or `otherwise` if the limb is zero.
Inst* SearchLimb(Words& words, GLSLstd450 search, const Number& a, uint32_t index, Inst* otherwise) {
  Inst* limb = a.limbs[index];
  if (ConstantBits(limb) == 0U) return otherwise;
  Inst* position = words.builder().Glsl(search, limb->type(), {limb});
  if (index == 0 && ConstantBits(otherwise) == UINT32_MAX) return position;
  position = words.Binary(spv::OpIAdd, position, index * 32);
  return words.Select(words.Compare(spv::OpINotEqual, limb, 0U), position, otherwise);
}

}  // namespace

Inst* Limbs::CountBits(const Number& a) {
  Inst* count = words_.Constant(0);
  for (Inst* limb : Extend(a, false).limbs) {
    if (ConstantBits(limb) != 0U)
      count = words_.Binary(spv::OpIAdd, count, words_.builder().Unary(spv::OpBitCount, limb));
  }
  return count;
}

Inst* Limbs::LowestBit(const Number& a) {
  const Number whole = Extend(a, false);
  Inst* position = words_.Constant(UINT32_MAX);
  for (uint32_t i = a.size(); i-- > 0;) position = SearchLimb(words_, GLSLstd450FindILsb, whole, i, position);
  return position;
}

Inst* Limbs::HighestBit(const Number& a) {
  const Number whole = Extend(a, false);
  Inst* position = words_.Constant(UINT32_MAX);
  for (uint32_t i = 0; i < a.size(); ++i) position = SearchLimb(words_, GLSLstd450FindUMsb, whole, i, position);
  return position;
}

Number Limbs::Reverse(const Number& a) {
  Number whole = {{a.limbs.rbegin(), a.limbs.rend()}, a.size() * 32};
  for (Inst*& limb : whole.limbs) limb = words_.builder().Unary(spv::OpBitReverse, limb);
  return Resize(Shift(spv::OpShiftRightLogical, whole, whole.width - a.width), a.width, false);
}

Number Limbs::Mask(uint32_t width, Inst* count) {
  Inst* bit = words_.Binary(spv::OpShiftLeftLogical, words_.Constant(1), words_.Binary(spv::OpBitwiseAnd, count, 31));
  Inst* partial = words_.Binary(spv::OpISub, bit, 1);
  Number mask = Constant(width, -1);
  for (uint32_t i = 0; i < mask.size(); ++i) {
    Inst* limb = words_.Select(words_.Compare(spv::OpULessThan, count, i * 32), words_.Constant(0), partial);
    mask.limbs[i] = words_.Select(words_.Compare(spv::OpULessThan, count, i * 32 + 32), limb, mask.limbs[i]);
  }
  return mask;
}

Number Limbs::ExtractField(const Number& a, Inst* offset, Inst* count, bool is_signed) {
  if (a.size() == 1) {
    const spv::Op op = is_signed ? spv::OpBitFieldSExtract : spv::OpBitFieldUExtract;
    return {{words_.builder().Emit(op, a.limbs[0]->type(), {a.limbs[0], offset, count})}, a.width};
  }
  const Number mask = Mask(a.width, count);
  Number field = Bitwise(spv::OpBitwiseAnd, Shift(spv::OpShiftRightLogical, a, offset), mask);
  if (!is_signed) return field;
  const Number sign = Bitwise(spv::OpBitwiseXor, mask, Shift(spv::OpShiftRightLogical, mask, 1));
  return Subtract(Bitwise(spv::OpBitwiseXor, field, sign), sign);
}

Number Limbs::InsertField(const Number& a, const Number& field, Inst* offset, Inst* count) {
  if (a.size() == 1) {
    Inst* word = a.limbs[0];
    return {{words_.builder().Emit(spv::OpBitFieldInsert, word->type(), {word, field.limbs[0], offset, count})},
            a.width};
  }
  const Number mask = Shift(spv::OpShiftLeftLogical, Mask(a.width, count), offset);
  const Number changes = Bitwise(spv::OpBitwiseXor, a, Shift(spv::OpShiftLeftLogical, field, offset));
  return Bitwise(spv::OpBitwiseXor, a, Bitwise(spv::OpBitwiseAnd, changes, mask));
}

std::vector<Number> Limbs::Recut(const std::vector<Number>& sources, uint32_t width) {
  const uint32_t from = sources[0].width;
  std::vector<Number> results(sources.size() * from / width, Constant(width, 0));
  for (uint32_t at = 0; at < results.size() * width;) {
    const uint32_t source_bit = at % from;
    const uint32_t result_bit = at % width;
    const uint32_t room = std::min(32 - result_bit % 32, width - result_bit);
    const uint32_t count = std::min({room, 32 - source_bit % 32, from - source_bit});
    Inst* piece = words_.Binary(spv::OpShiftRightLogical, sources[at / from].limbs[source_bit / 32], source_bit % 32);
    // What lies above the last piece of a limb falls off, or is beyond the width.
    if (count < room) piece = words_.Extend(piece, count, false);
    Inst*& limb = results[at / width].limbs[result_bit / 32];
    limb = words_.Binary(spv::OpBitwiseOr, limb, words_.Binary(spv::OpShiftLeftLogical, piece, result_bit % 32));
    at += count;
  }
  return results;
}

}  // namespace spvlegal
