#include "testing/generator/union_program.h"

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <vector>

#include "testing/generator/union_types.h"

namespace spvlegal::test {
namespace {

constexpr uint32_t kInputWords = 64;

// What an object holds: a number for a leaf, else a variant and its fields.
struct Content {
  uint32_t number = 0;
  uint32_t variant = 0;
  std::vector<Content> fields;
};

// An object, and the fields that lead to it from its variable.
struct Place {
  const RichType* type;
  Content* content;
  uint32_t variable;
  std::vector<uint32_t> path;
};

struct Variable {
  std::string pointer;
  const RichType* type;
  Content content;
};

class UnionMaker {
 public:
  explicit UnionMaker(uint32_t seed)
      : random_(seed),
        is_rust_(random_.Percent(75)),
        detour_chance_(random_.Pick(std::array{0U, 10U, 30U})),
        view_chance_(is_rust_ ? random_.Pick(std::array{0U, 50U, 100U}) : 100),
        types_(random_, globals_, is_rust_) {}

  Program Make() {
    globals_.Add(
        "%void = OpTypeVoid\n%bool = OpTypeBool\n%words = OpTypeRuntimeArray %u32\n%block = OpTypeStruct %words");
    for (const char* name : {"%input", "%output"}) AddGlobal(name, "%block", "StorageBuffer");
    for (uint32_t i = 0; i < kInputWords; ++i) input_.push_back(random_.Word());
    const RichType* type = types_.Any(1 + random_.Below(3));
    for (uint32_t count = 2 + random_.Below(3); count > 0; --count) {
      AddVariable(type);
      if (random_.Percent(40)) type = random_.Pick(AllPlaces()).type;
      if (random_.Percent(15)) type = types_.Any(2);
    }
    for (uint32_t count = 2 + random_.Below(8); count > 0; --count) {
      const Place place = random_.Pick(AllPlaces());
      if (random_.Percent(25)) {
        Write(Reach(place), place.type, *place.content);
      } else {
        Move(place);
      }
    }
    for (const Variable& variable : variables_) Read(variable.pointer, variable.type, variable.content);
    std::vector<Words> before = {input_, Words(output_.size())};
    std::vector<Words> after = {input_, output_};
    return {Assembly(), before, after, types_.names(), types_.size_marks()};
  }

 private:
  std::string PointerTo(const std::string& type) { return globals_.Pointer(is_rust_ ? "Generic" : "Function", type); }
  std::string NewId() { return Cat("%v", ++id_count_); }

  template <typename... Parts>
  std::string Emit(const char* op, const Parts&... parts) {
    const std::string id = NewId();
    code_ += Cat(id, " = ", op, Cat(" ", parts)..., "\n");
    return id;
  }

  void Store(const std::string& pointer, const std::string& value) {
    code_ += Cat("OpStore ", pointer, " ", value, "\n");
  }

  void AddGlobal(const std::string& name, const std::string& type, const std::string& storage) {
    globals_.Add(Cat(name, " = OpVariable ", globals_.Pointer(is_rust_ ? "Generic" : storage, type), " ", storage));
    interface_ += " " + name;
  }

  std::string NewLocal(const std::string& type) {
    const std::string id = NewId();
    locals_ += Cat(id, " = OpVariable ", PointerTo(type), " Function\n");
    return id;
  }

  void AddVariable(const RichType* type) {
    std::string pointer = NewId();
    if (random_.Percent(60)) {
      pointer = NewLocal(type->name);
    } else {
      const bool is_shared = !type->has_pointer && type->size < 2000 && random_.Percent(40);
      AddGlobal(pointer, type->name, is_shared ? "Workgroup" : "Private");
      if (!is_rust_) pointer = Emit("OpBitcast", PointerTo(type->name), pointer);
    }
    Variable& variable = variables_.emplace_back(Variable{pointer, type});
    Write(pointer, type, variable.content);
  }

  std::vector<Place> AllPlaces() {
    std::vector<Place> places;
    for (uint32_t i = 0; i < variables_.size(); ++i) places.push_back({variables_[i].type, &variables_[i].content, i});
    for (size_t done = 0; done < places.size(); ++done) {
      const Place place = places[done];
      for (uint32_t i = 0; i < place.content->fields.size(); ++i) {
        Place part = {place.type->variants[place.content->variant].fields[i].type, &place.content->fields[i],
                      place.variable, place.path};
        part.path.push_back(i);
        if (!part.type->variants.empty()) places.push_back(part);
      }
    }
    return places;
  }

  std::string WordPointer(const char* buffer, uint32_t index) {
    return Emit("OpAccessChain", globals_.Pointer(is_rust_ ? "Generic" : "StorageBuffer", "%u32"), buffer,
                globals_.Constant(0), globals_.Constant(index));
  }

  // A number that no compiler can know.
  std::string Hidden(uint32_t number) {
    const uint32_t index = random_.Below(kInputWords);
    return Emit("OpBitwiseXor", "%u32", Emit("OpLoad", "%u32", WordPointer("%input", index)),
                globals_.Constant(input_[index] ^ number));
  }

  std::string HiddenTrue() { return Emit("OpIEqual", "%bool", Hidden(1), globals_.Constant(1)); }

  std::string ThroughCall(const std::string& type, const std::string& value) {
    const std::string name = "%pass" + type.substr(1);
    if (helper_names_.insert(name).second) {
      helpers_ += Cat(name, " = OpFunction ", type, " None ", globals_.Declare(Cat("OpTypeFunction ", type, " ", type)),
                      "\n", name, "p = OpFunctionParameter ", type, "\n", name, "b = OpLabel\nOpReturnValue ", name,
                      "p\nOpFunctionEnd\n");
    }
    return Emit("OpFunctionCall", type, name, value);
  }

  std::string ThroughLocal(const std::string& type, const std::string& value) {
    const std::string local = NewLocal(type);
    Store(local, value);
    return Emit("OpLoad", type, local);
  }

  std::string ThroughPhi(const std::string& type, const std::string& value) {
    const std::string test = HiddenTrue();
    const std::string taken = NewId();
    const std::string other = NewId();
    const std::string merge = NewId();
    code_ += Cat("OpBranchConditional ", test, " ", taken, " ", other, "\n", taken, " = OpLabel\nOpBranch ", merge,
                 "\n", other, " = OpLabel\nOpBranch ", merge, "\n", merge, " = OpLabel\n");
    return Emit("OpPhi", type, value, taken, globals_.Declare("OpUndef " + type), other);
  }

  // The same value or address, by a longer way.
  std::string Detour(const std::string& type, const std::string& value) {
    switch (random_.Below(4)) {
      case 0: return ThroughCall(type, value);
      case 1: return ThroughLocal(type, value);
      case 2: return ThroughPhi(type, value);
      default: return Emit("OpSelect", type, HiddenTrue(), value, globals_.Declare("OpUndef " + type));
    }
  }

  std::string Pointer(const char* op, const std::string& pointee, const std::string& operands) {
    const std::string pointer = Emit(op, PointerTo(pointee), operands);
    return random_.Percent(detour_chance_) ? Detour(PointerTo(pointee), pointer) : pointer;
  }

  std::string FieldOf(const std::string& pointer, const RichType* type, uint32_t variant, uint32_t index) {
    const Field& field = type->variants[variant].fields[index];
    if (type->kind != RichType::kUnion) {
      const bool is_hidden = type->kind == RichType::kArray && random_.Percent(30);
      return Pointer("OpAccessChain", field.type->name,
                     Cat(pointer, " ", is_hidden ? Hidden(index) : globals_.Constant(index)));
    }
    if (random_.Percent(view_chance_) && (field.offset != 0 || random_.Percent(50))) {
      const std::string view = Pointer("OpBitcast", type->variants[variant].view, pointer);
      return Pointer("OpAccessChain", field.type->name, Cat(view, " ", globals_.Constant(index)));
    }
    if (field.offset == 0) return Pointer("OpBitcast", field.type->name, pointer);
    const std::string bytes = Emit("OpBitcast", PointerTo("%u8"), pointer);
    return Pointer("OpBitcast", field.type->name,
                   Emit("OpPtrAccessChain", PointerTo("%u8"), bytes, globals_.Constant(field.offset)));
  }

  std::string Reach(const Place& place) {
    std::string pointer = variables_[place.variable].pointer;
    const RichType* type = variables_[place.variable].type;
    const Content* content = &variables_[place.variable].content;
    for (const uint32_t index : place.path) {
      pointer = FieldOf(pointer, type, content->variant, index);
      type = type->variants[content->variant].fields[index].type;
      content = &content->fields[index];
    }
    return pointer;
  }

  void Write(const std::string& pointer, const RichType* type, Content& content) {
    if (type->variants.empty()) return WriteLeaf(pointer, type, content);
    content.variant = random_.Below(type->variants.size());
    const std::vector<Field>& fields = type->variants[content.variant].fields;
    content.fields.assign(fields.size(), {});
    for (uint32_t i = 0; i < fields.size(); ++i)
      Write(FieldOf(pointer, type, content.variant, i), fields[i].type, content.fields[i]);
  }

  void WriteLeaf(const std::string& pointer, const RichType* type, Content& content) {
    const uint32_t index = random_.Below(kInputWords);
    std::string value = WordPointer("%input", index);
    content.number = input_[index];
    if (type->kind != RichType::kPointer) value = Emit("OpLoad", "%u32", value);
    if (type->kind == RichType::kBool) {
      value = Emit("OpULessThan", "%bool", value, globals_.Constant(1U << 31));
      content.number = content.number < 1U << 31 ? 1 : 0;
    } else if (type->size < 4) {
      value = Emit("OpUConvert", type->name, value);
      content.number &= (1U << (8 * type->size)) - 1;
    }
    Store(pointer, value);
  }

  void Read(const std::string& pointer, const RichType* type, const Content& content) {
    for (uint32_t i = 0; i < content.fields.size(); ++i) {
      Read(FieldOf(pointer, type, content.variant, i), type->variants[content.variant].fields[i].type,
           content.fields[i]);
    }
    if (!type->variants.empty()) return;
    std::string value = Emit("OpLoad", type->name, pointer);
    if (type->kind == RichType::kPointer) {
      value = Emit("OpLoad", "%u32", value);
    } else if (type->kind == RichType::kBool) {
      value = Emit("OpSelect", "%u32", value, globals_.Constant(1), globals_.Constant(0));
    } else if (type->size < 4) {
      value = Emit("OpUConvert", "%u32", value);
    }
    Store(WordPointer("%output", static_cast<uint32_t>(output_.size())), value);
    output_.push_back(content.number);
  }

  void Move(const Place& target) {
    std::vector<Place> sources = AllPlaces();
    std::erase_if(sources,
                  [&](const Place& each) { return each.type != target.type || each.content == target.content; });
    if (sources.empty()) return;
    const Place source = random_.Pick(sources);
    const std::string& type = target.type->name;
    std::string from = Reach(source);
    if (random_.Percent(20)) {
      const std::string other = Reach(random_.Pick(sources));
      from = Emit("OpSelect", PointerTo(type), HiddenTrue(), from, other);
    }
    const std::string to = Reach(target);
    if (random_.Percent(15)) {
      code_ += Cat("OpCopyMemory ", to, " ", from, "\n");
    } else if (random_.Percent(15)) {
      code_ += Cat("OpCopyMemorySized ", to, " ", from, " ", globals_.Constant(target.type->size), "\n");
    } else {
      std::string value = Emit("OpLoad", type, from);
      while (random_.Percent(45)) value = Detour(type, value);
      Store(to, value);
    }
    *target.content = Content(*source.content);
  }

  std::string Assembly() {
    const std::string type = globals_.Declare("OpTypeFunction %void");
    return Cat(R"(OpCapability Shader
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main")",
               interface_, "\nOpExecutionMode %main LocalSize 1 1 1\n", is_rust_ ? "" : "OpSource Zig 0\n",
               R"(OpDecorate %words ArrayStride 4
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %input DescriptorSet 0
OpDecorate %input Binding 0
OpDecorate %output DescriptorSet 0
OpDecorate %output Binding 1
)",
               globals_.Text(), helpers_, "%main = OpFunction %void None ", type, "\n%start = OpLabel\n", locals_,
               code_, "OpReturn\nOpFunctionEnd\n");
  }

  Random random_;
  bool is_rust_;
  uint32_t detour_chance_;
  uint32_t view_chance_;  // Of reaching a field through its variant's struct, rather than by a step in bytes.
  Declarations globals_;
  RichTypes types_;
  std::deque<Variable> variables_;
  Words input_;
  Words output_;
  uint32_t id_count_ = 0;
  std::set<std::string> helper_names_;
  std::string helpers_;
  std::string interface_;
  std::string locals_;
  std::string code_;
};

}  // namespace

Program UnionProgram(uint32_t seed) { return UnionMaker(seed).Make(); }

}  // namespace spvlegal::test
