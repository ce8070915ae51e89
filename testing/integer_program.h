// Writes a compute shader on integers of any width, and works out natively what each of its values must be.
#ifndef SPVLEGAL_TESTING_INTEGER_PROGRAM_H_
#define SPVLEGAL_TESTING_INTEGER_PROGRAM_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "api/spvlegal.hpp"

namespace spvlegal::test {

using U128 = unsigned __int128;
using I128 = __int128;

// None where SPIR-V leaves the result undefined.
using Answer = std::optional<U128>;

U128 Truncated(U128 bits, uint32_t width);
I128 Signed(U128 bits, uint32_t width);

// An integer, or a vector of them.
struct Term {
  std::string id;
  uint32_t width = 0;
  std::vector<Answer> answers;  // For each lane of each invocation.
};

class IntegerProgram {
 public:
  static constexpr uint32_t kInvocations = 1024;

  IntegerProgram(uint32_t lanes, uint64_t seed) : lanes_(lanes), random_(seed) {}

  // Run-time values: the width's edge cases, in all pairs for two inputs in a row, then random ones of every size.
  // Each is cut from a wider number.
  Term Input(uint32_t width);
  Term Constant(uint32_t width, U128 bits);
  // `text` is lines of assembly. In it %a, %b... are the operands, %r is the result, and other ids that start with
  // %_ are its own. %T is the result's type and %P a pair of that; %B, %I32, %F64 and the like have the program's
  // lanes; %K7 is a constant of type %T, and %k7 a 32-bit scalar.
  Term Compute(uint32_t width, const std::string& text, const std::vector<Term>& operands,
               const std::function<Answer(std::span<const U128>)>& reference);
  void Check(const Term& term, const std::string& label);

  // Legalizes, runs and compares. Returns what is wrong, or "".
  std::string Run(const std::vector<api::Option>& options) const;

 private:
  struct Output {
    Term term;
    std::string label;
    uint32_t first_row;
  };

  std::string Global(const std::string& id, const std::string& definition);
  std::string Type(char kind, uint32_t width, uint32_t lanes);
  std::string Literal(uint32_t width, U128 bits, uint32_t lanes);
  std::string Emit(const std::string& instruction);
  std::string Slot(const std::string& buffer, uint32_t row);
  std::string Resized(const std::string& id, uint32_t from, uint32_t to);
  std::string Resolve(const std::string& name, const Term& result, const std::vector<Term>& operands);
  U128 Sample(uint32_t width, uint32_t position);
  std::string Compare(const std::vector<uint32_t>& words) const;

  uint32_t lanes_;
  std::mt19937_64 random_;
  std::set<std::string> declared_;
  std::string globals_;
  std::string code_;
  uint32_t next_id_ = 0;
  uint32_t input_count_ = 0;
  std::vector<uint32_t> input_words_;  // A row of kInvocations for each word.
  std::vector<Output> outputs_;
  uint32_t output_rows_ = 0;
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_INTEGER_PROGRAM_H_
