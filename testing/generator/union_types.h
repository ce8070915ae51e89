#ifndef SPVLEGAL_TESTING_GENERATOR_UNION_TYPES_H_
#define SPVLEGAL_TESTING_GENERATOR_UNION_TYPES_H_

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "testing/generator/pointer_model.h"
#include "testing/generator/program.h"

namespace spvlegal::test {

struct RichType;

struct Field {
  uint32_t offset;
  const RichType* type;
};

// One way to read a type's bytes. A struct or an array has one, a union or an enum several.
struct Variant {
  std::vector<Field> fields;
  std::string view;  // A struct of just these fields.
};

// A type whose declaration may leave out much of its data.
struct RichType {
  enum Kind : uint8_t { kInteger, kBool, kPointer, kStruct, kArray, kUnion };

  Kind kind;
  std::string name;
  uint32_t size = 0;
  uint32_t alignment = 1;
  std::vector<Variant> variants;
  bool has_pointer = false;
};

// Makes random types, and declares them as rust-gpu or Zig would.
class RichTypes {
 public:
  RichTypes(Random& random, Declarations& globals, bool is_rust);

  const RichType* Any(uint32_t depth);
  const RichType* Array(const RichType* element, uint32_t length);
  // Lines that a module may have or lack.
  const std::string& names() const { return names_; }
  const std::string& size_marks() const { return size_marks_; }

 private:
  const RichType* Leaf();
  const RichType* Struct(uint32_t depth);
  const RichType* Union(uint32_t depth);
  const RichType* Enum(uint32_t depth);
  const RichType* NicheEnum(uint32_t depth);
  // Appends fields from `start` on that end by `limit`.
  void AddFields(Variant& variant, uint32_t start, uint32_t depth, uint32_t limit = UINT32_MAX);
  // Measures the type and declares the views of its variants.
  RichType& Finish(RichType::Kind kind, std::vector<Variant> variants);
  const RichType* DeclareAs(RichType& type, const std::vector<Field>& members);
  std::string DeclareStruct(const std::vector<Field>& members);

  Random& random_;
  Declarations& globals_;
  bool is_rust_;
  std::deque<RichType> types_;
  std::vector<const RichType*> made_;
  uint32_t count_ = 0;
  std::string names_;
  std::string size_marks_;
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_GENERATOR_UNION_TYPES_H_
