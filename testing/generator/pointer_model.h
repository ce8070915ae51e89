#ifndef SPVLEGAL_TESTING_GENERATOR_POINTER_MODEL_H_
#define SPVLEGAL_TESTING_GENERATOR_POINTER_MODEL_H_

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "testing/generator/program.h"

namespace spvlegal::test {

inline constexpr uint32_t kPointerInvocations = 4;
// Each invocation sees this many bytes of each variable.
inline constexpr uint32_t kWindow = 64;

// A type without padding. Its assembly name is "%" + name.
struct DataType {
  std::string name;
  uint32_t size;
  uint32_t alignment;
  std::vector<const DataType*> parts;  // None for a scalar.
  bool is_struct = false;

  uint32_t OffsetOf(uint32_t part) const;
};

// The types that programs use, and the declarations of all that a program has asked for.
class Declarations {
 public:
  Declarations();

  const DataType* u8() const { return &types_[0]; }
  const DataType* u32() const { return &types_[2]; }
  const DataType* RandomType(Random& random) const;
  // One of kWindow bytes.
  const DataType* RandomWindowType(Random& random) const;

  // Declares `definition` once, and returns its name.
  std::string Declare(const std::string& definition);
  std::string Constant(uint32_t value) { return Declare(Cat("OpConstant %u32 ", value)); }
  std::string Pointer(const std::string& storage, const std::string& pointee) {
    return Declare(Cat("OpTypePointer ", storage, " ", pointee));
  }
  void Add(const std::string& line) { globals_ += line + "\n"; }
  void Decorate(const std::string& line) { decorations_ += line + "\n"; }
  std::string Text() const { return decorations_ + globals_; }

 private:
  const DataType* Scalar(const std::string& name, uint32_t size, const std::string& definition);
  const DataType* Array(const DataType* element, uint32_t length);
  const DataType* Struct(const std::vector<const DataType*>& members);

  std::deque<DataType> types_;
  std::map<std::string, std::string> names_;
  std::string decorations_;
  std::string globals_;
};

// A pointer's value: the window of a variable, and an offset in it. 0 is null.
constexpr uint32_t Address(uint32_t window, uint32_t offset) { return ((window + 1) << 16) | offset; }

// The state of one invocation.
struct PointerState {
  std::vector<std::array<uint8_t, kWindow>> windows;
  std::vector<const DataType*> window_types;
  std::map<uint32_t, uint32_t> values;  // Of the program's ids, and of its cells that hold pointers.

  // Whether a whole, aligned object is there.
  bool Holds(uint32_t address, uint32_t size, uint32_t alignment) const;
  // In a shader, arithmetic on a pointer to an element of an array has to stay in that array.
  bool LeavesArray(uint32_t from, uint32_t to, const DataType* pointee) const;
  uint8_t& Byte(uint32_t address) { return windows.at((address >> 16) - 1).at(address & 0xFFFF); }
  uint32_t Load(uint32_t address, uint32_t size);
  void Store(uint32_t address, uint32_t size, uint32_t value);
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_GENERATOR_POINTER_MODEL_H_
