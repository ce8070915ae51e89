#ifndef SPVLEGAL_PASSES_POINTERS_ANALYSIS_FACT_H_
#define SPVLEGAL_PASSES_POINTERS_ANALYSIS_FACT_H_

#include <cstdint>
#include <numeric>
#include <utility>

#include "passes/pointers/analysis/paths.h"
#include "passes/pointers/analysis/roots.h"

namespace spvlegal {

constexpr int64_t FloorMod(int64_t value, int64_t modulus) { return ((value % modulus) + modulus) % modulus; }
constexpr int64_t FloorDiv(int64_t value, int64_t divisor) { return (value - FloorMod(value, divisor)) / divisor; }

// The offsets `first + k * period` for any k. A period of 0 leaves just one.
struct Congruence {
  int64_t first = 0;
  int64_t period = 0;

  static Congruence Of(int64_t offset, int64_t period) {
    return {period == 0 ? offset : FloorMod(offset, period), period};
  }
  Congruence Join(const Congruence& other) const {
    return Of(first, std::gcd(std::gcd(period, other.period), first - other.first));
  }
  bool IsMultipleOf(int64_t unit) const { return first % unit == 0 && period % unit == 0; }
  bool operator==(const Congruence&) const = default;
};

// What is known of a pointer, of a handle, or of data that may hold an address. The default is that of OpUndef.
struct Fact {
  RootSet roots = 0;
  PathId path = kNoPath;
  Congruence offset;  // Meaningless without roots.
  // May be null or any other integer, so its address has to be carried along.
  bool may_be_integer = false;
  // Invocations may differ in which descriptor it stands for.
  bool non_uniform = false;
  // Of data: it was computed from addresses, but may be no address, as a difference is.
  bool is_derived = false;
  // Of data: it was read from a buffer that the program stores addresses in, but so may the host.
  bool may_be_from_host = false;
  // The code that made it from something that is no address of ours, and whether that rules out any access through
  // it. If not, it is only an integer that shares a place with real pointers, as in a union.
  bool is_surely_foreign = false;
  const Inst* foreign = nullptr;

  bool operator==(const Fact&) const = default;
};

// Of the pointer that such data becomes.
inline Fact FromData(Fact fact) {
  fact.may_be_integer = fact.non_uniform = true;
  fact.is_derived = false;
  return fact;
}

inline Fact FromHost(const Inst* origin, Fact fact) {
  if (!std::exchange(fact.is_surely_foreign, true)) fact.foreign = origin;
  return fact;
}

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_ANALYSIS_FACT_H_
