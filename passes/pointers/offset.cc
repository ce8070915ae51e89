#include "passes/pointers/offset.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/analysis/layout.h"

namespace spvlegal {

Congruence Offset::congruence() const {
  int64_t period = 0;
  for (const Term& term : terms()) period = std::gcd(period, int64_t{term.stride});
  return Congruence::Of(constant_, period);
}

std::optional<int64_t> Offset::Reach() const {
  int64_t reach = 0;
  for (const Term& term : terms()) {
    if (term.bound == 0 || term.stride < 0) return std::nullopt;
    reach += std::min<int64_t>(int64_t{term.bound - 1} * term.stride, Layout::kHuge);
  }
  return reach;
}

Offset Offset::Plus(int64_t bytes) const {
  Offset sum = *this;
  sum.constant_ += bytes;
  return sum;
}

void Offset::Add(Builder& builder, const Term& term) {
  if (count_ == terms_.size()) *this = Collapsed(builder, congruence().period);
  Append(term);
}

Inst* Offset::InUnits(Builder& builder, int64_t unit) const {
  Inst* sum = builder.module().U32(0);
  for (const Term& term : terms()) {
    sum = builder.Binary(spv::OpIAdd, sum,
                         builder.Binary(spv::OpIMul, term.index, static_cast<uint64_t>(term.stride / unit)));
  }
  return builder.Binary(spv::OpIAdd, sum, static_cast<uint64_t>(FloorDiv(constant_, unit)));
}

Offset Offset::Collapsed(Builder& builder, int64_t stride) const {
  if (is_constant()) return *this;
  return {constant_, {Plus(-constant_).InUnits(builder, stride), static_cast<int32_t>(stride)}};
}

Offset Offset::ResetUnless(Builder& builder, Inst* condition) const {
  if (is_constant()) return *this;
  const Congruence known = congruence();
  Inst* index = builder.Select(condition, InUnits(builder, known.period), builder.module().U32(0));
  return {known.first, {index, static_cast<int32_t>(known.period)}};
}

Inst* DivideExactly(Builder& builder, Inst* bytes, int64_t divisor) {
  const auto bits = static_cast<uint64_t>(divisor);
  const int zeros = std::countr_zero(bits);
  // Newton's steps, from the three bits in which an odd number is its own inverse.
  const uint64_t odd = bits >> zeros;
  uint64_t inverse = odd;
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return builder.Binary(spv::OpShiftRightArithmetic, builder.Binary(spv::OpIMul, bytes, inverse),
                        static_cast<uint64_t>(zeros));
}

}  // namespace spvlegal
