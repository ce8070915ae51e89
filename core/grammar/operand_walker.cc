#include "core/grammar/operand_walker.h"

namespace spvlegal::grammar {

const char* OperandWalker::Walk(const Entry& op, std::span<const uint32_t> words, uint32_t case_words) {
  words_ = words;
  case_words_ = case_words;
  fault_ = nullptr;
  kinds_.clear();
  WalkOperands(op.operands());
  if (!AtEnd()) fault_ = "it has too many operands";
  return fault_;
}

void OperandWalker::WalkOperands(std::span<const OperandSpec> specs) {
  for (const OperandSpec& spec : specs) {
    if (spec.quantifier == Quantifier::kOne || !AtEnd()) WalkOperand(spec.kind);
    while (spec.quantifier == Quantifier::kAny && !AtEnd()) WalkOperand(spec.kind);
  }
}

void OperandWalker::WalkOperand(Kind kind) {
  switch (kind) {
    case Kind::kLiteralString: WalkString(); return;
    case Kind::kLiteralContextDependentNumber:
      Take(Kind::kLiteralInteger);
      while (!AtEnd()) Take(Kind::kLiteralInteger);
      return;
    case Kind::kLiteralSpecConstantOpInteger: {
      const Entry* op = FindOp(Take(kind));
      if (op && op->has_type && op->op_class != OpClass::kConstant) {
        WalkOperands(op->operands());
      } else if (!fault_) {
        fault_ = "its operation is unknown";
      }
      return;
    }
    case Kind::kPairLiteralIntegerIdRef:
      for (uint32_t i = 0; i < case_words_; ++i) Take(Kind::kLiteralInteger);
      Take(Kind::kIdRef);
      return;
    case Kind::kPairIdRefLiteralInteger:
      Take(Kind::kIdRef);
      Take(Kind::kLiteralInteger);
      return;
    case Kind::kPairIdRefIdRef:
      Take(Kind::kIdRef);
      Take(Kind::kIdRef);
      return;
    default: break;
  }
  const Category category = CategoryOf(kind);
  const uint32_t value = Take(category == Category::kId ? Kind::kIdRef : kind);
  if (category == Category::kValueEnum) WalkEnumerant(kind, value);
  if (category == Category::kBitEnum) {
    for (uint32_t bits = value; bits != 0; bits &= bits - 1) WalkEnumerant(kind, bits & -bits);
  }
}

void OperandWalker::WalkEnumerant(Kind kind, uint32_t value) {
  if (fault_) return;
  if (const Entry* enumerant = FindEnumerant(kind, value)) {
    WalkOperands(enumerant->operands());
  } else {
    fault_ = "an operand has a value that SPIR-V does not define";
  }
}

void OperandWalker::WalkString() {
  const auto has_zero_byte = [](uint32_t word) { return ((word - 0x01010101) & ~word & 0x80808080) != 0; };
  while (!has_zero_byte(Take(Kind::kLiteralString))) {
  }
}

uint32_t OperandWalker::Take(Kind kind) {
  if (AtEnd()) {
    if (!fault_) fault_ = "it has too few operands";
    return 0;
  }
  kinds_.push_back(kind);
  return words_[kinds_.size() - 1];
}

}  // namespace spvlegal::grammar
