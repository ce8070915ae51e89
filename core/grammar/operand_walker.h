#ifndef SPVLEGAL_CORE_GRAMMAR_OPERAND_WALKER_H_
#define SPVLEGAL_CORE_GRAMMAR_OPERAND_WALKER_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/grammar/grammar.h"

namespace spvlegal::grammar {

// Tells the kind of each operand word of an instruction. One walker serves many instructions without allocating.
class OperandWalker {
 public:
  // `words` follow the result. `case_words` is the width of an OpSwitch literal. Returns null, or what is wrong.
  const char* Walk(const Entry& op, std::span<const uint32_t> words, uint32_t case_words = 1);

  // One per word. Ids of all sorts are kIdRef; enumerants have their enum's kind.
  std::span<const Kind> kinds() const { return kinds_; }

 private:
  void WalkOperands(std::span<const OperandSpec> specs);
  void WalkOperand(Kind kind);
  void WalkEnumerant(Kind kind, uint32_t value);
  void WalkString();
  uint32_t Take(Kind kind);
  bool AtEnd() const { return fault_ || kinds_.size() == words_.size(); }

  std::span<const uint32_t> words_;
  std::vector<Kind> kinds_;
  uint32_t case_words_ = 1;
  const char* fault_ = nullptr;
};

}  // namespace spvlegal::grammar

#endif  // SPVLEGAL_CORE_GRAMMAR_OPERAND_WALKER_H_
