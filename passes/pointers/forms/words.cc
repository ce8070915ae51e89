#include "passes/pointers/forms/words.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "core/ir/query.h"

namespace spvlegal {
namespace {

constexpr uint32_t kFullWord = 0xFFFFFFFF;

uint64_t Bits(int64_t bytes) { return static_cast<uint64_t>(bytes) * 8; }

uint32_t WidthOf(const Inst* scalar_type) {
  if (IsPointer(scalar_type)) return 64;
  return IsBool(scalar_type) ? 8 : BitWidth(scalar_type);
}

}  // namespace

WordAccess::WordAccess(PassContext& context, Builder& builder, Storage& storage, const Access& access,
                       const Offset& start, WordPointer word_pointer)
    : context_(context),
      b_(builder),
      module_(builder.module()),
      storage_(storage),
      access_(access),
      start_(start),
      word_pointer_(std::move(word_pointer)),
      is_static_(start.congruence().period % 4 == 0),
      phase_(is_static_ ? FloorMod(start.constant(), 4) : 0) {}

Inst* WordAccess::Load(Inst* scalar_type, int64_t position) {
  context_.Remark(access_.inst, "words: the memory cannot hold this value as it is, or is used at several types");
  const uint32_t width = WidthOf(scalar_type);
  const int64_t size = (width + 7) / 8;
  std::vector<Operand> words;
  for (int64_t done = 0; done < size; done += 4) {
    words.emplace_back(ReadBits(position + done, std::min<int64_t>(4, size - done)));
  }
  if (IsBool(scalar_type)) {
    return b_.Compare(spv::OpINotEqual, b_.Binary(spv::OpBitwiseAnd, words[0].id(), 0xFF), module_.U32(0));
  }
  if (width == 64) return b_.Bitcast(scalar_type, b_.Construct(module_.VectorType(module_.U32Type(), 2), words));
  Inst* integer = IsInt(scalar_type) ? scalar_type : module_.IntType(width);
  Inst* value = b_.ResizeInt(integer, words[0].id());
  for (size_t i = 1; i < words.size(); ++i) {
    value = b_.Binary(spv::OpBitwiseOr, value,
                      b_.Binary(spv::OpShiftLeftLogical, b_.ResizeInt(integer, words[i].id()), 32 * i));
  }
  return b_.Bitcast(scalar_type, value);
}

void WordAccess::Store(Inst* scalar, int64_t position) {
  context_.Remark(access_.inst, "words: the memory cannot hold this value as it is, or is used at several types");
  const uint32_t width = WidthOf(scalar->type());
  if (IsBool(scalar->type())) return WriteBits(b_.Select(scalar, module_.U32(1), module_.U32(0)), position, 1);
  if (width == 64) {
    Inst* words = b_.Bitcast(module_.VectorType(module_.U32Type(), 2), scalar);
    WriteBits(b_.Extract(words, 0), position, 4);
    return WriteBits(b_.Extract(words, 1), position + 4, 4);
  }
  Inst* integer = IsInt(scalar->type()) ? scalar : b_.Bitcast(module_.IntType(width), scalar);
  for (int64_t done = 0, size = (width + 7) / 8; done < size; done += 4) {
    Inst* bits = b_.ResizeInt(module_.U32Type(), b_.Binary(spv::OpShiftRightLogical, integer, Bits(done)));
    WriteBits(bits, position + done, std::min<int64_t>(4, size - done));
  }
}

Inst* WordAccess::Fetch(const Word& word) {
  Inst* cell = storage_.Load(access_, word.pointer);
  if (storage_.is_shared() && (is_partial_ || word.shift)) storage_.partial_words().loads.push_back(cell);
  if (!word.shift) return b_.Bitcast(module_.U32Type(), cell);
  return b_.ResizeInt(module_.U32Type(), b_.Binary(spv::OpShiftRightLogical, cell, word.shift));
}

Inst* WordAccess::ReadWord(int64_t word) {
  Inst*& value = loaded_[word];
  if (!value) value = Fetch(word_pointer_(start_.Plus(4 * word - phase_)));
  return value;
}

Word WordAccess::WordAround(Inst* byte_offset) {
  return word_pointer_({0, {b_.Binary(spv::OpShiftRightLogical, byte_offset, 2), 4}});
}

Inst* WordAccess::ShiftOf(Inst* byte_offset) {
  return b_.Binary(spv::OpShiftLeftLogical, b_.Binary(spv::OpBitwiseAnd, byte_offset, 3), 3);
}

bool WordAccess::MayStraddle(int64_t position, int64_t size) const {
  return size > 2 || (size == 2 && !start_.Plus(position).congruence().IsMultipleOf(2));
}

Inst* WordAccess::ReadBits(int64_t position, int64_t size) {
  is_partial_ = size < 4 || !is_static_ || (phase_ + position) % 4 != 0;
  if (is_static_) {
    const int64_t word = (phase_ + position) / 4;
    const int64_t skipped = (phase_ + position) % 4;
    Inst* low = b_.Binary(spv::OpShiftRightLogical, ReadWord(word), Bits(skipped));
    if (skipped + size <= 4) return low;
    return b_.Binary(spv::OpBitwiseOr, low, b_.Binary(spv::OpShiftLeftLogical, ReadWord(word + 1), Bits(4 - skipped)));
  }
  Inst* first = start_.Plus(position).InBytes(b_);
  Inst* shift = ShiftOf(first);
  Inst* low = b_.Binary(spv::OpShiftRightLogical, Fetch(WordAround(first)), shift);
  if (!MayStraddle(position, size)) return low;
  // The word of the last byte is never out of range. Two shifts, since one by 32 is undefined.
  Inst* last = Fetch(WordAround(b_.Binary(spv::OpIAdd, first, static_cast<uint64_t>(size - 1))));
  last = b_.Binary(spv::OpShiftLeftLogical, last, 1);
  return b_.Binary(spv::OpBitwiseOr, low,
                   b_.Binary(spv::OpShiftLeftLogical, last, b_.Binary(spv::OpBitwiseXor, shift, 31)));
}

// `bits` is zero above its size.
void WordAccess::WriteBits(Inst* bits, int64_t position, int64_t size) {
  const auto add = [&](int64_t word, Inst* placed, uint64_t mask) {
    PendingWord& pending = pending_[word];
    // Members of a given layout may overlap; the later one wins.
    if ((pending.mask & mask) != 0) pending.bits = b_.Binary(spv::OpBitwiseAnd, pending.bits, ~mask);
    pending.bits = pending.bits ? b_.Binary(spv::OpBitwiseOr, pending.bits, placed) : placed;
    pending.mask |= static_cast<uint32_t>(mask);
  };
  const int64_t word = (phase_ + position) / 4;
  const int64_t skipped = (phase_ + position) % 4;
  const uint64_t mask = LowBits(static_cast<uint32_t>(Bits(size))) << Bits(skipped);
  add(word, b_.Binary(spv::OpShiftLeftLogical, bits, Bits(skipped)), mask);
  if (skipped + size > 4) add(word + 1, b_.Binary(spv::OpShiftRightLogical, bits, Bits(4 - skipped)), mask >> 32);
}

void WordAccess::Flush() {
  for (const auto& [word, pending] : pending_) {
    if (!is_static_) {
      WriteUnaligned(4 * word, pending);
    } else if (const Word place = word_pointer_(start_.Plus(4 * word - phase_));
               pending.mask == kFullWord && !place.shift) {
      storage_.Store(access_, place.pointer, b_.Bitcast(Pointee(place.pointer->type()), pending.bits));
    } else {
      WriteMasked(place, pending.bits, module_.U32(pending.mask));
    }
  }
}

void WordAccess::WriteUnaligned(int64_t position, const PendingWord& word) {
  const auto size = static_cast<int64_t>(std::bit_width(word.mask) / 8);
  Inst* mask = module_.U32(word.mask);
  Inst* first = start_.Plus(position).InBytes(b_);
  Inst* shift = ShiftOf(first);
  Word place = WordAround(first);
  Inst* low_bits = b_.Binary(spv::OpShiftLeftLogical, word.bits, shift);
  WriteMasked(place, low_bits, b_.Binary(spv::OpShiftLeftLogical, mask, shift));
  if (!MayStraddle(position, size)) return;
  // If nothing straddles, the mask is empty.
  Inst* back = b_.Binary(spv::OpBitwiseXor, shift, 31);
  const auto overflow = [&](Inst* value) {
    return b_.Binary(spv::OpShiftRightLogical, b_.Binary(spv::OpShiftRightLogical, value, 1), back);
  };
  place = WordAround(b_.Binary(spv::OpIAdd, first, static_cast<uint64_t>(size - 1)));
  Inst* high_bits = overflow(word.bits);
  WriteMasked(place, high_bits, overflow(mask));
}

void WordAccess::WriteMasked(const Word& word, Inst* bits, Inst* mask) {
  Inst* pointer = word.pointer;
  Inst* type = Pointee(pointer->type());
  if (word.shift) {
    bits = b_.Binary(spv::OpShiftLeftLogical, b_.ResizeInt(type, bits), word.shift);
    mask = b_.Binary(spv::OpShiftLeftLogical, b_.ResizeInt(type, mask), word.shift);
  }
  Inst* others = b_.Binary(spv::OpBitwiseXor, mask, LowBits(BitWidth(type)));
  if (!storage_.is_shared()) {
    Inst* kept = b_.Binary(spv::OpBitwiseAnd, storage_.Load(access_, pointer), others);
    return storage_.Store(access_, pointer, b_.Binary(spv::OpBitwiseOr, kept, bits));
  }
  context_.Remark(access_.inst, "atomics for bytes: other invocations may write the rest of the word");
  const spv::Scope scope = ScopeOfWords(module_, storage_.storage());
  // The new ones are not cleared first, so invocations that store the same value never undo each other.
  Inst* relaxed = module_.U32(spv::MemorySemanticsMaskNone);
  Inst* kept = b_.Binary(spv::OpBitwiseOr, others, bits);
  storage_.partial_words().stores.push_back(
      b_.Emit(spv::OpAtomicAnd, type, {pointer, module_.U32(scope), relaxed, kept}));
  if (ConstantBits(bits) != 0U) b_.Emit(spv::OpAtomicOr, type, {pointer, module_.U32(scope), relaxed, bits});
}

}  // namespace spvlegal
