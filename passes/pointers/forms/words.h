// The second form of access: values split into and joined from 32-bit words.
#ifndef SPVLEGAL_PASSES_POINTERS_FORMS_WORDS_H_
#define SPVLEGAL_PASSES_POINTERS_FORMS_WORDS_H_

#include <cstdint>
#include <functional>
#include <map>

#include "core/pass/pass_context.h"
#include "passes/pointers/forms/storage.h"

namespace spvlegal {

// A cell of 32 bits, or half of one of 64. One that is only moved whole, as half of a long, may be of any type.
struct Word {
  Inst* pointer;
  Inst* shift = nullptr;  // For a half: 0 or 32.
};

// The scalars of one access that have no cell of their own. Positions count in bytes from the start of the access.
class WordAccess {
 public:
  // Gives the word at an offset that is a multiple of 4.
  using WordPointer = std::function<Word(const Offset&)>;

  WordAccess(PassContext& context, Builder& builder, Storage& storage, const Access& access, const Offset& start,
             WordPointer word_pointer);

  Inst* Load(Inst* scalar_type, int64_t position);
  // Stores wait for Flush, so that neighbours can fill a word together.
  void Store(Inst* scalar, int64_t position);
  void Flush();

 private:
  struct PendingWord {
    Inst* bits = nullptr;
    uint32_t mask = 0;
  };

  // At most 4 bytes, in the low bits; the rest is anything.
  Inst* ReadBits(int64_t position, int64_t size);
  Inst* ReadWord(int64_t word);
  void WriteBits(Inst* bits, int64_t position, int64_t size);
  void WriteMasked(const Word& word, Inst* bits, Inst* mask);
  void WriteUnaligned(int64_t position, const PendingWord& word);
  Inst* Fetch(const Word& word);
  Word WordAround(Inst* byte_offset);
  Inst* ShiftOf(Inst* byte_offset);
  bool MayStraddle(int64_t position, int64_t size) const;

  PassContext& context_;
  Builder& b_;
  Module& module_;
  Storage& storage_;
  const Access& access_;
  Offset start_;
  WordPointer word_pointer_;
  // Whether the place of each byte within its word is known, and then where the access starts in one.
  bool is_static_;
  int64_t phase_;
  bool is_partial_ = false;  // Of the bits that are being read.
  std::map<int64_t, Inst*> loaded_;
  std::map<int64_t, PendingWord> pending_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_FORMS_WORDS_H_
