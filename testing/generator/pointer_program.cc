#include "testing/generator/pointer_program.h"

#include <algorithm>

#include "testing/generator/pointer_maker.h"

namespace spvlegal::test {

PointerMaker::PointerMaker(uint32_t seed) : random_(seed), is_generic_(random_.Percent(60)) {
  const uint32_t chance = random_.Pick(std::vector<uint32_t>{25, 50, 100});
  step_kinds_ = {0};
  for (uint32_t kind = 3; kind < 12; ++kind) {
    if (random_.Percent(chance)) step_kinds_.push_back(kind);
  }
  sum_ = NewId();
  code_.block = "%start";
  code_.states.resize(kPointerInvocations);
}

// A variable of the program. In shared memory, each invocation has one element of an array.
void PointerMaker::AddVariable(const std::string& storage) {
  const Pointer pointer{NewId(), globals_.RandomWindowType(random_), Shown(storage)};
  const auto window = static_cast<uint32_t>(variables_.size());
  const bool is_buffer = storage == "StorageBuffer";
  const bool is_shared = is_buffer || storage == "Workgroup";
  const std::string name = is_shared ? Id(pointer.id) + "v" : Id(pointer.id);
  std::string type = "%" + pointer.pointee->name;
  if (is_buffer) {
    globals_.Add(Cat(name, "a = OpTypeRuntimeArray ", type, "\n", name, "t = OpTypeStruct ", name, "a"));
    globals_.Decorate(Cat("OpDecorate ", name, "a ArrayStride ", kWindow, "\nOpDecorate ", name,
                          "t Block\nOpMemberDecorate ", name, "t 0 Offset 0\nOpDecorate ", name,
                          " DescriptorSet 0\nOpDecorate ", name, " Binding ", buffers_.size()));
    type = name + "t";
    buffers_.emplace_back();
    buffer_windows_.push_back(window);
  } else if (is_shared) {
    type = globals_.Declare(Cat("OpTypeArray ", type, " ", globals_.Constant(kPointerInvocations)));
  }
  const std::string definition = Cat(name, " = OpVariable ", globals_.Pointer(pointer.storage, type), " ", storage);
  storage == "Function" ? void(locals_ += definition + "\n") : globals_.Add(definition);
  if (storage != "Function") interface_ += " " + name;
  if (is_shared) {
    code_.text += Cat(Id(pointer.id), " = OpAccessChain ", TypeOf(pointer), " ", name, " ",
                      is_buffer ? globals_.Constant(0) : "", " %invocation\n");
  }
  for (PointerState& state : code_.states) {
    state.windows.emplace_back();
    state.window_types.push_back(pointer.pointee);
    state.values[pointer.id] = Address(window, 0);
    for (uint32_t offset = 0; is_buffer && offset < kWindow; offset += 4) {
      state.Store(Address(window, offset), 4, buffers_.back().emplace_back(random_.Word()));
    }
  }
  if (!is_buffer) ForEachScalar(pointer, [&](const Pointer& scalar) { Store(scalar); });
  variables_.push_back(pointer);
}

void PointerMaker::ForEachScalar(const Pointer& pointer, const std::function<void(const Pointer&)>& visit) {
  if (pointer.pointee->parts.empty()) visit(pointer);
  for (uint32_t i = 0; i < pointer.pointee->parts.size(); ++i) {
    if (const std::optional<Pointer> part = Member(pointer, i, false)) ForEachScalar(*part, visit);
  }
}

void PointerMaker::AddHolder() {
  const bool is_private = random_.Percent(40);
  const std::string storage = is_private ? "Private" : "Function";
  const Pointer like = AnyPointer();
  const std::string pointer = TypeOf(like);
  Holder holder{NewId(),        like, Cat(is_private ? "%private" : "%local", NewId()),
                Shown(storage), "",   random_.Percent(50)};
  holder.type = globals_.Declare(holder.is_struct ? Cat("OpTypeStruct %u32 ", pointer, " ", pointer)
                                                  : Cat("OpTypeArray ", pointer, " ", globals_.Constant(2)));
  const std::string definition =
      Cat(holder.variable, " = OpVariable ", globals_.Pointer(holder.storage, holder.type), " ", storage);
  is_private ? globals_.Add(definition) : void(locals_ += definition + "\n");
  if (is_private) interface_ += " " + holder.variable;
  const Pointer other = Alike(like);
  Try(Cat(holder.variable, "i = OpCompositeConstruct ", holder.type, " ", holder.is_struct ? globals_.Constant(7) : "",
          " ", Id(like.id), " ", Id(other.id), "\nOpStore ", holder.variable, " ", holder.variable, "i\n"),
      [=](PointerState& state) {
        state.values[holder.cells] = state.values[like.id];
        state.values[holder.cells + 1] = state.values[other.id];
        return true;
      });
  code_.holders.push_back(holder);
}

// Buffer 0 has a word for each invocation: its input, and afterwards the sum of all it read.
Program PointerMaker::Make() {
  globals_.Add(
      "%void = OpTypeVoid\n%bool = OpTypeBool\n%words = OpTypeRuntimeArray %u32\n%block = OpTypeStruct %words");
  globals_.Add(Cat("%results = OpVariable ", globals_.Pointer(Shown("StorageBuffer"), "%block"), " StorageBuffer"));
  globals_.Add(Cat("%index = OpVariable ", globals_.Pointer(Shown("Input"), "%u32"), " Input"));
  globals_.Add(Cat("%sum = OpVariable ", globals_.Pointer(Shown("Private"), "%u32"), " Private"));
  const uint32_t input = NewId();
  code_.text = Cat("%invocation = OpLoad %u32 %index\n%result = OpAccessChain ",
                   globals_.Pointer(Shown("StorageBuffer"), "%u32"), " %results ", globals_.Constant(0),
                   " %invocation\n", Id(input), " = OpLoad %u32 %result\nOpStore %sum ", globals_.Constant(0), "\n");
  code_.numbers = {input};
  buffers_.emplace_back();
  for (PointerState& state : code_.states) state.values[input] = buffers_[0].emplace_back(random_.Word());

  std::string storage;
  for (uint32_t count = 1 + random_.Below(4); count > 0; --count) {
    if (storage.empty() || is_generic_ || random_.Percent(50)) {
      storage = random_.Pick(std::array{"StorageBuffer", "StorageBuffer", "Function", "Private", "Workgroup"});
    }
    AddVariable(storage);
  }
  code_.pointers = variables_;
  for (uint32_t rounds = 1 + random_.Below(3); rounds > 0; --rounds) {
    AddSteps(3 + random_.Below(15));
    if (std::ranges::count(step_kinds_, 8) != 0) AddHolder();
  }
  AddSteps(random_.Below(15));
  for (uint32_t window = 0; window < variables_.size(); ++window) {
    if (std::ranges::count(buffer_windows_, window) != 0) continue;
    ForEachScalar(variables_[window], [&](const Pointer& scalar) { Load(scalar); });
  }

  Program program{.assembly = Assembly(), .before = buffers_, .after = std::vector<Words>(buffers_.size())};
  for (PointerState& state : code_.states) {
    program.after[0].push_back(state.values[sum_]);
    for (size_t i = 0; i < buffer_windows_.size(); ++i) {
      for (uint32_t offset = 0; offset < kWindow; offset += 4) {
        program.after[i + 1].push_back(state.Load(Address(buffer_windows_[i], offset), 4));
      }
    }
  }
  return program;
}

std::string PointerMaker::Assembly() {
  const std::string type = globals_.Declare("OpTypeFunction %void");
  return Cat(R"(OpCapability Shader
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index %results %sum)",
             interface_, "\nOpExecutionMode %main LocalSize ", kPointerInvocations, R"( 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %words ArrayStride 4
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %results DescriptorSet 0
OpDecorate %results Binding 0
)",
             globals_.Text(), helper_text_, "%main = OpFunction %void None ", type, "\n%start = OpLabel\n", locals_,
             code_.text, "%total = OpLoad %u32 %sum\nOpStore %result %total\nOpReturn\nOpFunctionEnd\n");
}

Program PointerProgram(uint32_t seed) { return PointerMaker(seed).Make(); }

}  // namespace spvlegal::test
