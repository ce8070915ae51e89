#ifndef SPVLEGAL_PASSES_INTEGERS_INTERVAL_H_
#define SPVLEGAL_PASSES_INTEGERS_INTERVAL_H_

#include <cstdint>

#include "spirv/unified1/spirv.hpp"

namespace spvlegal {

// Integers of up to 64 bits, read as signed. Both ends belong to it.
struct Interval {
  int64_t least;
  int64_t most;

  static Interval Empty() { return {INT64_MAX, INT64_MIN}; }
  static Interval Full(uint32_t width);

  bool operator==(const Interval&) const = default;
  bool empty() const { return least > most; }
  bool Within(int64_t low, int64_t high) const { return least >= low && most <= high; }
  bool IsUnsignedWord() const { return Within(0, UINT32_MAX); }
  bool IsSignedWord() const { return Within(INT32_MIN, INT32_MAX); }
};

Interval Join(Interval a, Interval b);
// Moves each end that `grown` has moved on to one of a few landmarks.
Interval Widen(Interval old, Interval grown);
// The part of `a` that stands in an integer comparison with some value of `b`.
Interval Restrict(Interval a, spv::Op relation, Interval b);
// The results of a binary operation; all of the width if it may wrap, or is not known.
Interval Apply(spv::Op op, Interval a, Interval b, uint32_t width);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_INTERVAL_H_
