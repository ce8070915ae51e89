#include "testing/generator/union_types.h"

#include <algorithm>
#include <array>

namespace spvlegal::test {
namespace {

constexpr uint32_t kIntegerCount = 3;
constexpr uint32_t kBoolIndex = 3;
constexpr uint32_t kPointerIndex = 4;

uint32_t AlignUp(uint32_t value, uint32_t step) { return (value + step - 1) / step * step; }

uint32_t EndOf(const Variant& variant) {
  return variant.fields.empty() ? 0 : variant.fields.back().offset + variant.fields.back().type->size;
}

}  // namespace

RichTypes::RichTypes(Random& random, Declarations& globals, bool is_rust)
    : random_(random), globals_(globals), is_rust_(is_rust) {
  for (const uint32_t size : {1, 2, 4}) types_.push_back({RichType::kInteger, Cat("%u", size * 8), size, size});
  types_.push_back({RichType::kBool, "%bool", 1, 1});
  types_.push_back(
      {RichType::kPointer, globals_.Pointer(is_rust ? "Generic" : "StorageBuffer", "%u32"), 4, 4, {}, true});
}

const RichType* RichTypes::Leaf() {
  if (random_.Percent(8)) return &types_[kBoolIndex];
  if (random_.Percent(8)) return &types_[kPointerIndex];
  return &types_[random_.Percent(50) ? kIntegerCount - 1 : random_.Below(kIntegerCount)];
}

const RichType* RichTypes::Any(uint32_t depth) {
  if (depth == 0) return Leaf();
  // A type that stands in several places has several neighbours.
  if (!made_.empty() && random_.Percent(25)) {
    if (const RichType* old = random_.Pick(made_); old->size <= 24 * depth) return old;
  }
  switch (random_.Below(is_rust_ ? 7 : 4)) {
    case 0: return Array(Any(depth - 1), 1 + random_.Below(3));
    case 1: return Struct(depth);
    case 2: return is_rust_ ? Struct(depth) : Union(depth);
    case 3: return Union(depth);
    case 4: return NicheEnum(depth);
    default: return Enum(depth);
  }
}

void RichTypes::AddFields(Variant& variant, uint32_t start, uint32_t depth, uint32_t limit) {
  for (uint32_t count = 1 + random_.Below(3); count > 0; --count) {
    const RichType* type = random_.Percent(45) ? Any(depth - 1) : Leaf();
    const uint32_t gap = random_.Percent(8) ? random_.Pick(std::array{4U, 60U, 68U, 124U, 300U, 5000U}) : 0;
    const uint32_t offset = AlignUp(start + gap, type->alignment);
    if (offset + type->size > limit) continue;
    variant.fields.push_back({offset, type});
    start = offset + type->size;
  }
}

std::string RichTypes::DeclareStruct(const std::vector<Field>& members) {
  const std::string name = Cat("%struct", ++count_);
  std::string definition = name + " = OpTypeStruct";
  for (size_t i = 0; i < members.size(); ++i) {
    definition += " " + members[i].type->name;
    globals_.Decorate(Cat("OpMemberDecorate ", name, " ", i, " Offset ", members[i].offset));
  }
  globals_.Add(definition);
  names_ += Cat("OpName ", name, " \"Type", count_, "\"\n");
  return name;
}

RichType& RichTypes::Finish(RichType::Kind kind, std::vector<Variant> variants) {
  RichType& type = types_.emplace_back(RichType{kind, "", 0, 1, std::move(variants)});
  for (Variant& variant : type.variants) {
    if (kind == RichType::kUnion) variant.view = DeclareStruct(variant.fields);
    for (const Field& field : variant.fields) {
      type.size = std::max(type.size, field.offset + field.type->size);
      type.alignment = std::max(type.alignment, field.type->alignment);
      type.has_pointer |= field.type->has_pointer;
    }
  }
  type.size = AlignUp(type.size, type.alignment);
  made_.push_back(&type);
  return type;
}

const RichType* RichTypes::DeclareAs(RichType& type, const std::vector<Field>& members) {
  type.name = DeclareStruct(members);
  size_marks_ += Cat("OpDecorateString ", type.name, " UserTypeGOOGLE \"S", type.size, "\"\n");
  return &type;
}

const RichType* RichTypes::Array(const RichType* element, uint32_t length) {
  Variant all;
  for (uint32_t i = 0; i < length; ++i) all.fields.push_back({i * element->size, element});
  RichType& type = Finish(RichType::kArray, {all});
  type.name = Cat("%array", ++count_);
  globals_.Add(Cat(type.name, " = OpTypeArray ", element->name, " ", globals_.Constant(length)));
  globals_.Decorate(Cat("OpDecorate ", type.name, " ArrayStride ", element->size));
  return &type;
}

const RichType* RichTypes::Struct(uint32_t depth) {
  Variant all;
  AddFields(all, 0, depth);
  return DeclareAs(Finish(RichType::kStruct, {all}), all.fields);
}

// rust-gpu declares the largest member. Zig declares any, and fills up with bytes.
const RichType* RichTypes::Union(uint32_t depth) {
  std::vector<Variant> variants(2 + random_.Below(2));
  for (Variant& variant : variants) variant.fields = {{0, random_.Percent(70) ? Struct(depth) : Any(depth - 1)}};
  const Variant shown = is_rust_ ? *std::ranges::max_element(variants, {}, EndOf) : random_.Pick(variants);
  RichType& type = Finish(RichType::kUnion, variants);
  std::vector<Field> members = shown.fields;
  if (const uint32_t end = EndOf(shown); !is_rust_ && end < type.size) {
    RichType& bytes = types_.emplace_back(RichType{RichType::kArray, Cat("%array", ++count_)});
    globals_.Add(Cat(bytes.name, " = OpTypeArray %u8 ", globals_.Constant(type.size - end)));
    globals_.Decorate(Cat("OpDecorate ", bytes.name, " ArrayStride 1"));
    members.push_back({end, &bytes});
  }
  return DeclareAs(type, members);
}

const RichType* RichTypes::Enum(uint32_t depth) {
  const Field tag = {0, &types_[random_.Below(kIntegerCount)]};
  std::vector<Variant> variants(2 + random_.Below(3), Variant{{tag}});
  for (Variant& variant : variants) {
    if (&variant == variants.data() || random_.Percent(70)) AddFields(variant, tag.type->size, depth);
  }
  return DeclareAs(Finish(RichType::kUnion, variants), {tag});
}

// The tag is a field of the largest variant, and the others lie around it.
const RichType* RichTypes::NicheEnum(uint32_t depth) {
  Variant full;
  if (random_.Percent(50)) AddFields(full, 0, depth);
  const RichType* leaf = &types_[random_.Percent(40) ? kPointerIndex : random_.Below(kIntegerCount)];
  const Field niche = {AlignUp(EndOf(full), leaf->alignment), leaf};
  full.fields.push_back(niche);
  if (random_.Percent(70)) AddFields(full, EndOf(full), depth);
  Variant other;
  if (random_.Percent(50)) AddFields(other, 0, depth, niche.offset);
  other.fields.push_back(niche);
  if (random_.Percent(50)) AddFields(other, EndOf(other), depth, EndOf(full));
  return DeclareAs(Finish(RichType::kUnion, {full, other}), {niche});
}

}  // namespace spvlegal::test
