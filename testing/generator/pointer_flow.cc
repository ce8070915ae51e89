// The steps of a pointer program that hold other steps: branches, loops and calls.
#include <algorithm>
#include <utility>

#include "testing/generator/pointer_maker.h"

namespace spvlegal::test {
namespace {

bool RunAll(const std::vector<std::function<bool(PointerState&)>>& effects, PointerState& state) {
  return std::ranges::all_of(effects, [&](const auto& effect) { return effect(state); });
}

}  // namespace

PointerMaker::Code PointerMaker::Inner(const std::string& block) const {
  Code inner = code_;
  inner.text = block + " = OpLabel\n";
  inner.block = block;
  inner.effects.clear();
  ++inner.depth;
  return inner;
}

// With a phi of pointers. The condition may be a test for null, so that one arm can use the pointer.
void PointerMaker::If() {
  const Pointer like = AnyPointer();
  uint32_t condition = 0;
  if (random_.Percent(25)) {
    condition = NewId();
    Try(Cat(Id(condition), "b = OpPtrNotEqual %bool ", Id(like.id), " ", Id(NullLike(like).id), "\n"),
        [=](PointerState& state) {
          state.values[condition] = state.values[like.id] != 0 ? 1 : 0;
          return true;
        });
  } else {
    condition = Condition();
  }
  const std::array<std::string, 3> labels = {Label(), Label(), Label()};
  const Pointer phi{NewId(), like.pointee, like.storage};
  std::string text = Cat("OpBranchConditional ", Id(condition), "b ", labels[1], " ", labels[0], "\n");
  std::string incoming;
  std::array<std::vector<Effect>, 2> effects;
  for (uint32_t arm = 0; arm < 2; ++arm) {
    Code outer = std::exchange(code_, Inner(labels[arm]));
    std::erase_if(code_.states, [&](const PointerState& state) { return state.values.at(condition) != arm; });
    AddSteps(random_.Below(5));
    const Pointer value = random_.Percent(10) ? NullLike(like) : Alike(like);
    text += Cat(code_.text, "OpBranch ", labels[2], "\n");
    incoming += Cat(" ", Id(value.id), " ", code_.block);
    effects[arm] = std::move(code_.effects);
    effects[arm].emplace_back([=](PointerState& state) {
      state.values[phi.id] = state.values[value.id];
      return true;
    });
    code_ = std::move(outer);
  }
  Try(Cat(text, labels[2], " = OpLabel\n", Id(phi.id), " = OpPhi ", TypeOf(phi), incoming, "\n"),
      [=](PointerState& state) { return RunAll(effects[state.values[condition]], state); });
  code_.block = labels[2];
  code_.pointers.push_back(phi);
}

// Runs two or three times and carries a pointer. It is written for its first round, and dropped if a later one fails.
void PointerMaker::Loop() {
  const Pointer first = AnyPointer();
  const uint32_t extra = Bits(1);
  const Pointer phi{NewId(), first.pointee, first.storage};
  const uint32_t counter = NewId();
  const std::string header = Label();
  const std::string after = Label();
  Code outer = std::exchange(code_, Inner(header));
  code_.text.clear();
  code_.pointers.push_back(phi);
  code_.numbers.push_back(counter);
  for (PointerState& state : code_.states) {
    state.values[phi.id] = state.values[first.id];
    state.values[counter] = 0;
  }
  AddSteps(1 + random_.Below(5));
  if (random_.Percent(60)) {
    code_.pointers.insert(code_.pointers.end(), 3, phi);
    Offset();
  }
  const bool has_stepped = code_.pointers.back().pointee == phi.pointee && code_.pointers.back().storage == phi.storage;
  const Pointer next = has_stepped ? code_.pointers.back() : Alike(phi);
  const Code body = std::exchange(code_, std::move(outer));

  const std::string count = Id(counter);
  const std::string text =
      Cat("OpBranch ", header, "\n", header, " = OpLabel\n", Id(phi.id), " = OpPhi ", TypeOf(phi), " ", Id(first.id),
          " ", code_.block, " ", Id(next.id), " ", body.block, "\n", count, " = OpPhi %u32 ", globals_.Constant(0), " ",
          code_.block, " ", count, "n ", body.block, "\n", body.text, count, "n = OpIAdd %u32 ", count, " ",
          globals_.Constant(1), "\n", count, "b = OpULessThanEqual %bool ", count, " ", Id(extra),
          "\nOpBranchConditional ", count, "b ", header, " ", after, "\n", after, " = OpLabel\n");
  const bool is_added = Try(text, [=, effects = body.effects](PointerState& state) {
    for (uint32_t round = 0; round < state.values[extra] + 2; ++round) {
      state.values[phi.id] = state.values[round == 0 ? first.id : next.id];
      state.values[counter] = round;
      if (!RunAll(effects, state)) return false;
    }
    return true;
  });
  if (!is_added) return;
  code_.block = after;
  code_.pointers.push_back(next);
}

// Writes a function for the arguments at hand, or calls an old one with new arguments.
void PointerMaker::NewHelper() {
  std::vector<Pointer> arguments;
  if (!helpers_.empty() && random_.Percent(60)) {
    const Helper helper = random_.Pick(helpers_);
    for (const Pointer& parameter : helper.parameters) {
      arguments.push_back(Alike(parameter));
      if (arguments.back().id == parameter.id) return;
    }
    return Call(helper, arguments);
  }
  Helper helper{.name = Cat("%helper", NewId()), .number = NewId()};
  for (uint32_t count = 1 + random_.Below(3); count > 0; --count) {
    arguments.push_back(!arguments.empty() && random_.Percent(50) ? Alike(arguments[0]) : AnyPointer());
    helper.parameters.push_back({NewId(), arguments.back().pointee, arguments.back().storage});
  }
  const uint32_t number = code_.numbers[0];
  Code outer = std::exchange(code_, Inner(Label()));
  for (PointerState& state : code_.states) {
    for (size_t i = 0; i < arguments.size(); ++i) state.values[helper.parameters[i].id] = state.values[arguments[i].id];
    state.values[helper.number] = state.values[number];
  }
  code_.pointers = helper.parameters;
  code_.numbers = {helper.number};
  std::erase_if(code_.holders, [](const Holder& holder) { return !holder.variable.starts_with("%private"); });
  AddSteps(1 + random_.Below(7));
  helper.result = AnyPointer();
  helper.body = [effects = code_.effects](PointerState& state) { return RunAll(effects, state); };

  std::string type = "OpTypeFunction " + TypeOf(helper.result);
  std::string parameters;
  for (const Pointer& parameter : helper.parameters) {
    type += " " + TypeOf(parameter);
    parameters += Cat(Id(parameter.id), " = OpFunctionParameter ", TypeOf(parameter), "\n");
  }
  helper_text_ += Cat(helper.name, " = OpFunction ", TypeOf(helper.result), " None ", globals_.Declare(type + " %u32"),
                      "\n", parameters, Id(helper.number), " = OpFunctionParameter %u32\n", code_.text,
                      "OpReturnValue ", Id(helper.result.id), "\nOpFunctionEnd\n");
  code_ = std::move(outer);
  helpers_.push_back(helper);
  Call(helper, arguments);
}

void PointerMaker::Call(const Helper& helper, const std::vector<Pointer>& arguments) {
  const Pointer result{NewId(), helper.result.pointee, helper.result.storage};
  const uint32_t number = code_.numbers[0];
  std::string text = Cat(Id(result.id), " = OpFunctionCall ", TypeOf(result), " ", helper.name);
  for (const Pointer& argument : arguments) text += " " + Id(argument.id);
  const bool is_added = Try(Cat(text, " ", Id(number), "\n"), [=](PointerState& state) {
    for (size_t i = 0; i < arguments.size(); ++i) state.values[helper.parameters[i].id] = state.values[arguments[i].id];
    state.values[helper.number] = state.values[number];
    if (!helper.body(state)) return false;
    state.values[result.id] = state.values[helper.result.id];
    return true;
  });
  if (is_added) code_.pointers.push_back(result);
}

}  // namespace spvlegal::test
