// Runs one instruction on many inputs: as an OpenCL kernel, through spvlegal, on the device.
#ifndef SPVLEGAL_TESTING_MATH_EVALUATE_H_
#define SPVLEGAL_TESTING_MATH_EVALUATE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace spvlegal::test {

struct NumberType {
  bool is_float;
  uint32_t width;
};
constexpr NumberType Floats(uint32_t width) { return {true, width}; }
constexpr NumberType Integers(uint32_t width) { return {false, width}; }

struct Argument {
  NumberType type;
  std::vector<uint64_t> bits;  // Lane by lane.
};

struct Operation {
  // Assembly that computes %r, of type %R, from %a0, %a1 and so on. It may use %cl (OpenCL.std), %Bool (as many lanes
  // as %R), %zero (an %R) and %second (a pointer to the second result).
  std::string code;
  NumberType result;
  std::optional<NumberType> second;
  std::vector<std::string> decorations;  // Of %r.
  uint32_t lanes = 1;
  bool scalar_result = false;
};

// The code that applies an OpenCL.std instruction to all arguments.
std::string CallOpenCl(const std::string& name, size_t argument_count, bool has_second = false);

struct Results {
  std::vector<uint64_t> first;
  std::vector<uint64_t> second;
};

// The environment variable SPVLEGAL_FLAGS can give further arguments for spvlegal.
//
// Throws std::runtime_error if spvlegal refuses the kernel, or if the output needs the arithmetic capability of a type
// that the operation does not have.
Results Evaluate(const Operation& operation, const std::vector<Argument>& arguments);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_MATH_EVALUATE_H_
