#ifndef SPVLEGAL_PASSES_POINTERS_OFFSET_H_
#define SPVLEGAL_PASSES_POINTERS_OFFSET_H_

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "core/ir/builder.h"
#include "passes/pointers/analysis/fact.h"

namespace spvlegal {

struct Term {
  Inst* index = nullptr;  // A 32-bit unsigned integer, read as signed.
  int32_t stride = 0;
  uint32_t bound = 0;  // The index is below this; 0 if nothing is promised.
};

// A byte offset kept as `constant + sum of index * stride`, so that no index has to be recovered by division.
class Offset {
 public:
  Offset() = default;
  explicit Offset(int64_t constant) : constant_(constant) {}
  Offset(int64_t constant, const Term& term) : constant_(constant), count_(1), terms_{term} {}

  int64_t constant() const { return constant_; }
  std::span<const Term> terms() const { return {terms_.data(), count_}; }
  bool is_constant() const { return count_ == 0; }
  Congruence congruence() const;
  // How far the terms can move it, if they all have bounds.
  std::optional<int64_t> Reach() const;

  Offset Plus(int64_t bytes) const;
  // Needs the builder only once there are more terms than fit.
  void Add(Builder& builder, const Term& term);
  // For a term that is known to fit.
  void Append(const Term& term) { terms_[count_++] = term; }

  // floor(constant / unit) + sum of index * (stride / unit). The unit has to divide each stride.
  Inst* InUnits(Builder& builder, int64_t unit) const;
  Inst* InBytes(Builder& builder) const { return InUnits(builder, 1); }
  // The same offset with one term of that stride, which has to divide all others.
  Offset Collapsed(Builder& builder, int64_t stride) const;
  // This offset where the condition holds, and else the lowest of its congruence.
  Offset ResetUnless(Builder& builder, Inst* condition) const;

 private:
  int64_t constant_ = 0;
  uint32_t count_ = 0;
  std::array<Term, 4> terms_;
};

// `bytes / divisor` for a signed value that is known to be a multiple. Unless the divisor is a power of two, the value
// may also be unsigned.
Inst* DivideExactly(Builder& builder, Inst* bytes, int64_t divisor);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_OFFSET_H_
