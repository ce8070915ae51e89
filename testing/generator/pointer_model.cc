#include "testing/generator/pointer_model.h"

#include <algorithm>

namespace spvlegal::test {

uint32_t DataType::OffsetOf(uint32_t part) const {
  uint32_t offset = 0;
  for (uint32_t i = 0; i < part; ++i) offset += parts[i]->size;
  return offset;
}

Declarations::Declarations() {
  const DataType* byte = Scalar("u8", 1, "OpTypeInt 8 0");
  const DataType* half = Scalar("u16", 2, "OpTypeInt 16 0");
  const DataType* word = Scalar("u32", 4, "OpTypeInt 32 0");
  const DataType* signed_word = Scalar("i32", 4, "OpTypeInt 32 1");
  const DataType* real = Scalar("f32", 4, "OpTypeFloat 32");
  const DataType* wide = Scalar("u64", 8, "OpTypeInt 64 0");
  Add("%vec4 = OpTypeVector %u32 4");
  const DataType* vector = &types_.emplace_back(DataType{"vec4", 16, 16, {word, word, word, word}});
  const DataType* pair = Struct({word, real});
  const DataType* mixed = Struct({half, byte, byte, signed_word, Array(half, 2), word});
  const DataType* quad = Array(word, 4);
  for (const DataType* element : {word, byte, half, real, wide, vector, pair, mixed, quad}) {
    Array(element, kWindow / element->size);
  }
  Struct({quad, pair, pair, Array(word, 8)});
  Struct({vector, mixed, wide, Array(byte, 8), Array(pair, 2)});
}

const DataType* Declarations::Scalar(const std::string& name, uint32_t size, const std::string& definition) {
  Add(Cat("%", name, " = ", definition));
  return &types_.emplace_back(DataType{name, size, size, {}});
}

const DataType* Declarations::Array(const DataType* element, uint32_t length) {
  const std::string name = Cat(element->name, "x", length);
  Add(Cat("%", name, " = OpTypeArray %", element->name, " ", Constant(length)));
  Decorate(Cat("OpDecorate %", name, " ArrayStride ", element->size));
  return &types_.emplace_back(DataType{name, element->size * length, element->alignment, {length, element}});
}

const DataType* Declarations::Struct(const std::vector<const DataType*>& members) {
  DataType type{Cat("s", types_.size()), 0, 1, members, true};
  std::string definition = Cat("%", type.name, " = OpTypeStruct");
  for (size_t i = 0; i < members.size(); ++i) {
    definition += " %" + members[i]->name;
    Decorate(Cat("OpMemberDecorate %", type.name, " ", i, " Offset ", type.size));
    type.size += members[i]->size;
    type.alignment = std::max(type.alignment, members[i]->alignment);
  }
  Add(definition);
  return &types_.emplace_back(type);
}

const DataType* Declarations::RandomType(Random& random) const {
  return &types_[random.Below(random.Percent(60) ? 6 : types_.size())];
}

const DataType* Declarations::RandomWindowType(Random& random) const {
  while (true) {
    const DataType* type = &types_[random.Below(types_.size())];
    if (type->size == kWindow) return type;
  }
}

std::string Declarations::Declare(const std::string& definition) {
  const auto [found, is_new] = names_.emplace(definition, Cat("%g", names_.size()));
  if (is_new) Add(Cat(found->second, " = ", definition));
  return found->second;
}

bool PointerState::Holds(uint32_t address, uint32_t size, uint32_t alignment) const {
  const uint32_t offset = address & 0xFFFF;
  return (address >> 16) - 1 < windows.size() && offset + size <= kWindow && offset % alignment == 0;
}

bool PointerState::LeavesArray(uint32_t from, uint32_t to, const DataType* pointee) const {
  uint32_t start = from & ~0xFFFFU;
  for (const DataType* type = window_types.at((from >> 16) - 1); !type->parts.empty();) {
    if (!type->is_struct && type->parts[0] == pointee) return to - start >= type->size;
    size_t part = 0;
    for (; from - start >= type->parts[part]->size; ++part) start += type->parts[part]->size;
    type = type->parts[part];
  }
  return false;
}

// A 64-bit word is known by the sum of its halves, and is made from a value and its complement.
uint32_t PointerState::Load(uint32_t address, uint32_t size) {
  if (size == 8) return Load(address, 4) + Load(address + 4, 4);
  uint32_t value = 0;
  for (uint32_t i = 0; i < size; ++i) value |= uint32_t{Byte(address + i)} << (8 * i);
  return value;
}

void PointerState::Store(uint32_t address, uint32_t size, uint32_t value) {
  const uint64_t bits = value | (uint64_t{~value} << 32);
  for (uint32_t i = 0; i < size; ++i) Byte(address + i) = static_cast<uint8_t>(bits >> (8 * i));
}

}  // namespace spvlegal::test
