#ifndef SPVLEGAL_TESTING_GENERATOR_POINTER_MAKER_H_
#define SPVLEGAL_TESTING_GENERATOR_POINTER_MAKER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "testing/generator/pointer_model.h"

namespace spvlegal::test {

// Writes a program and runs it at the same time, so that it can leave out each step that would be undefined in some
// invocation. Each step is assembly text and a function that does the same to the model.
class PointerMaker {
 public:
  explicit PointerMaker(uint32_t seed);

  Program Make();

 private:
  // Returns false if it is undefined.
  using Effect = std::function<bool(PointerState&)>;

  struct Pointer {
    uint32_t id;
    const DataType* pointee;
    std::string storage;
  };
  // A place for two pointers of one type.
  struct Holder {
    uint32_t cells;  // The first of two in PointerState::values.
    Pointer like;
    std::string variable;
    std::string storage;
    std::string type;
    bool is_struct;  // {u32, pointer, pointer}, else an array.
  };
  struct Helper {
    std::string name;
    std::vector<Pointer> parameters;
    uint32_t number;  // The last parameter.
    Pointer result;
    Effect body;
  };
  // A stretch of code, with what is in scope at its end and the invocations that run it.
  struct Code {
    std::string text;
    std::string block;
    std::vector<Effect> effects;
    std::vector<Pointer> pointers;
    std::vector<uint32_t> numbers;
    std::vector<Holder> holders;
    std::vector<PointerState> states;
    uint32_t depth = 0;
  };

  // pointer_program.cc: the frame.
  void AddVariable(const std::string& storage);
  void ForEachScalar(const Pointer& pointer, const std::function<void(const Pointer&)>& visit);
  void AddHolder();
  std::string Assembly();

  // pointer_steps.cc: single steps.
  bool Try(const std::string& text, const Effect& effect);
  void AddSteps(uint32_t count);
  void Cast();
  void Offset();
  std::optional<Pointer> Member(const Pointer& base, uint32_t index, bool is_dynamic);
  void Load(const Pointer& pointer);
  void Store(const Pointer& pointer);
  void Copy();
  void Select();
  void Compare();
  void UseHolder();
  uint32_t Bits(uint32_t mask);
  uint32_t Condition();
  Pointer Alike(const Pointer& pointer);
  Pointer NullLike(const Pointer& pointer);

  // pointer_flow.cc: steps that hold others.
  void If();
  void Loop();
  void NewHelper();
  void Call(const Helper& helper, const std::vector<Pointer>& arguments);
  Code Inner(const std::string& block) const;

  uint32_t NewId() { return ++id_count_; }
  static std::string Id(uint32_t id) { return Cat("%v", id); }
  std::string Label() { return Cat("%b", NewId()); }
  std::string Shown(const std::string& storage) const { return is_generic_ ? "Generic" : storage; }
  std::string TypeOf(const Pointer& pointer) { return globals_.Pointer(pointer.storage, "%" + pointer.pointee->name); }
  Pointer AnyPointer();
  uint32_t AnyNumber() { return random_.Pick(code_.numbers); }

  Random random_;
  Declarations globals_;
  bool is_generic_;
  std::vector<uint32_t> step_kinds_;  // Each program uses some kinds only, so that the cheap forms get tested too.
  uint32_t id_count_ = 0;
  uint32_t sum_ = 0;  // A cell that takes in every number that is read.
  Code code_;
  std::vector<Helper> helpers_;
  std::string helper_text_;
  std::string locals_;
  std::string interface_;
  std::vector<Pointer> variables_;
  std::vector<uint32_t> buffer_windows_;
  std::vector<Words> buffers_;
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_GENERATOR_POINTER_MAKER_H_
