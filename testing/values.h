// The contents of a buffer as a test writes them, and their comparison with what a dispatch left there.
#ifndef SPVLEGAL_TESTING_VALUES_H_
#define SPVLEGAL_TESTING_VALUES_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spvlegal::test {

struct Value {
  enum class Kind : uint8_t { kUnsigned, kSigned, kFloat };
  Kind kind = Kind::kUnsigned;
  uint8_t size = 1;   // In bytes.
  bool known = true;  // Else it compares equal to anything.
  uint64_t bits = 0;
};

// Parses "u32 1 0x10 0*4 5..8 f32 1.5 nan ? hex 00ff??", the notation of testdata/README.md. Throws
// std::runtime_error on anything else.
std::vector<Value> ParseValues(std::string_view text);

// Reads bytes as floats of `size` bytes each.
std::vector<Value> AsFloats(std::span<const uint8_t> bytes, uint8_t size);

std::vector<uint8_t> ValueBytes(std::span<const Value> values);

// Describes the first few differences. Floats agree if both are NaN or |got - want| <= tolerance * max(1, |want|); with
// no tolerance, other floats must have the same bits.
std::optional<std::string> Compare(std::span<const uint8_t> got, std::span<const Value> want, double tolerance);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_VALUES_H_
