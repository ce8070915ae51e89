// The single steps of a pointer program.
#include <algorithm>

#include "testing/generator/pointer_maker.h"

namespace spvlegal::test {

bool PointerMaker::Try(const std::string& text, const Effect& effect) {
  std::vector<PointerState> states = code_.states;
  if (!std::ranges::all_of(states, effect)) return false;
  code_.states = std::move(states);
  code_.text += text;
  code_.effects.push_back(effect);
  return true;
}

PointerMaker::Pointer PointerMaker::AnyPointer() {
  const size_t count = code_.pointers.size();
  return code_.pointers[count - 1 - random_.Below(random_.Percent(60) ? std::min<size_t>(count, 3) : count)];
}

void PointerMaker::AddSteps(uint32_t count) {
  for (; count > 0; --count) {
    const uint32_t kind = random_.Percent(40) ? random_.Below(3) : random_.Pick(step_kinds_);
    std::optional<Pointer> pointer = AnyPointer();
    for (uint32_t levels = kind == 0 ? 1 : (kind < 3 ? 3 : 0); levels > 0 && pointer; --levels) {
      if (pointer->pointee->parts.empty()) break;
      pointer = Member(*pointer, random_.Below(pointer->pointee->parts.size()), random_.Percent(40));
      if (pointer) code_.pointers.push_back(*pointer);
    }
    const bool can_nest = code_.depth < 3;
    if (kind == 1 && pointer) Load(*pointer);
    if (kind == 2 && pointer) Store(*pointer);
    if (kind == 3) Cast();
    if (kind == 4) Offset();
    if (kind == 5) Copy();
    if (kind == 6) Select();
    if (kind == 7) Compare();
    if (kind == 8) UseHolder();
    if (kind == 9 && can_nest) If();
    if (kind == 10 && can_nest) Loop();
    if (kind == 11 && can_nest) NewHelper();
  }
}

uint32_t PointerMaker::Bits(uint32_t mask) {
  const uint32_t id = NewId();
  const uint32_t from = AnyNumber();
  const uint32_t shift = random_.Below(6);
  Try(Cat(Id(id), "s = OpShiftRightLogical %u32 ", Id(from), " ", globals_.Constant(shift), "\n", Id(id),
          " = OpBitwiseAnd %u32 ", Id(id), "s ", globals_.Constant(mask), "\n"),
      [=](PointerState& state) {
        state.values[id] = (state.values[from] >> shift) & mask;
        return true;
      });
  return id;
}

// The bool is Id(id) + "b".
uint32_t PointerMaker::Condition() {
  const uint32_t id = Bits(1);
  code_.text += Cat(Id(id), "b = OpINotEqual %bool ", Id(id), " ", globals_.Constant(0), "\n");
  return id;
}

void PointerMaker::Cast() {
  const Pointer from = AnyPointer();
  const Pointer to{NewId(), globals_.RandomType(random_), from.storage};
  const bool is_added =
      Try(Cat(Id(to.id), " = OpBitcast ", TypeOf(to), " ", Id(from.id), "\n"), [=](PointerState& state) {
        state.values[to.id] = state.values[from.id];
        return true;
      });
  if (is_added) code_.pointers.push_back(to);
}

void PointerMaker::Offset() {
  const Pointer from = AnyPointer();
  const Pointer to{NewId(), from.pointee, from.storage};
  const uint32_t dynamic = random_.Percent(40) ? Bits(random_.Percent(50) ? 1 : 3) : 0;
  const uint32_t fixed = random_.Below(7) - 2;
  const std::string index = dynamic != 0 ? Id(dynamic) : globals_.Constant(fixed);
  const char* op = random_.Percent(50) ? " = OpPtrAccessChain " : " = OpInBoundsPtrAccessChain ";
  const bool is_added =
      Try(Cat(Id(to.id), op, TypeOf(to), " ", Id(from.id), " ", index, "\n"), [=](PointerState& state) {
        state.values[to.id] = state.values[from.id] + (dynamic != 0 ? state.values[dynamic] : fixed) * to.pointee->size;
        return state.Holds(state.values[from.id], 1, 1) && state.Holds(state.values[to.id], 1, 1) &&
               !state.LeavesArray(state.values[from.id], state.values[to.id], to.pointee);
      });
  if (is_added) code_.pointers.push_back(to);
}

std::optional<PointerMaker::Pointer> PointerMaker::Member(const Pointer& base, uint32_t index, bool is_dynamic) {
  const DataType* type = base.pointee;
  const uint32_t dynamic = is_dynamic && !type->is_struct ? Bits(static_cast<uint32_t>(type->parts.size() - 1)) : 0;
  const Pointer to{NewId(), type->parts[index], base.storage};
  const std::string operand = dynamic != 0 ? Id(dynamic) : globals_.Constant(index);
  const bool is_added = Try(
      Cat(Id(to.id), " = OpAccessChain ", TypeOf(to), " ", Id(base.id), " ", operand, "\n"), [=](PointerState& state) {
        state.values[to.id] = state.values[base.id] + type->OffsetOf(dynamic != 0 ? state.values[dynamic] : index);
        return state.Holds(state.values[base.id], type->size, type->alignment);
      });
  return is_added ? std::optional(to) : std::nullopt;
}

namespace {

// Makes `to` from the scalar `to` + "r".
std::string ToNumber(const DataType* type, const std::string& to, const std::string& thirty_two) {
  if (type->size == 4) return Cat(to, type->name == "u32" ? " = OpCopyObject %u32 " : " = OpBitcast %u32 ", to, "r\n");
  if (type->size < 4) return Cat(to, " = OpUConvert %u32 ", to, "r\n");
  return Cat(to, "l = OpUConvert %u32 ", to, "r\n", to, "t = OpShiftRightLogical %u64 ", to, "r ", thirty_two, "\n", to,
             "h = OpUConvert %u32 ", to, "t\n", to, " = OpIAdd %u32 ", to, "l ", to, "h\n");
}

// Makes the scalar `from` + "r".
std::string FromNumber(const DataType* type, const std::string& from, const std::string& thirty_two) {
  if (type->size <= 4) {
    const char* op = type->size < 4 ? "OpUConvert" : (type->name == "u32" ? "OpCopyObject" : "OpBitcast");
    return Cat(from, "r = ", op, " %", type->name, " ", from, "\n");
  }
  return Cat(from, "n = OpNot %u32 ", from, "\n", from, "w = OpUConvert %u64 ", from, "n\n", from,
             "h = OpShiftLeftLogical %u64 ", from, "w ", thirty_two, "\n", from, "l = OpUConvert %u64 ", from, "\n",
             from, "r = OpBitwiseOr %u64 ", from, "l ", from, "h\n");
}

}  // namespace

void PointerMaker::Load(const Pointer& pointer) {
  const DataType* type = pointer.pointee;
  if (!type->parts.empty()) return;
  const uint32_t id = NewId();
  const uint32_t sum = sum_;
  const std::string name = Id(id);
  const std::string rest = Cat(ToNumber(type, name, globals_.Constant(32)), name, "a = OpLoad %u32 %sum\n", name,
                               "m = OpIMul %u32 ", name, "a ", globals_.Constant(33), "\n", name, "x = OpIAdd %u32 ",
                               name, "m ", name, "\nOpStore %sum ", name, "x\n");
  for (const uint32_t alignment : {type->alignment, 1U}) {
    const char* operand = alignment == type->alignment ? "" : " Aligned 1";
    if (Try(Cat(name, "r = OpLoad %", type->name, " ", Id(pointer.id), operand, "\n", rest), [=](PointerState& state) {
          if (!state.Holds(state.values[pointer.id], type->size, alignment)) return false;
          state.values[id] = state.Load(state.values[pointer.id], type->size);
          state.values[sum] = state.values[sum] * 33 + state.values[id];
          return true;
        })) {
      return code_.numbers.push_back(id);
    }
  }
}

void PointerMaker::Store(const Pointer& pointer) {
  const DataType* type = pointer.pointee;
  if (!type->parts.empty()) return;
  const uint32_t id = NewId();
  const uint32_t from = AnyNumber();
  const uint32_t added = random_.Word();
  const std::string value = Cat(Id(id), " = OpIAdd %u32 ", Id(from), " ", globals_.Constant(added), "\n",
                                FromNumber(type, Id(id), globals_.Constant(32)));
  for (const uint32_t alignment : {type->alignment, 1U}) {
    const char* operand = alignment == type->alignment ? "" : " Aligned 1";
    if (Try(Cat(value, "OpStore ", Id(pointer.id), " ", Id(id), "r", operand, "\n"), [=](PointerState& state) {
          if (!state.Holds(state.values[pointer.id], type->size, alignment)) return false;
          state.Store(state.values[pointer.id], type->size, state.values[from] + added);
          return true;
        })) {
      return;
    }
  }
}

// Another pointer of the same type, by a cast if the program has casts, or else the same one.
PointerMaker::Pointer PointerMaker::Alike(const Pointer& pointer) {
  std::vector<Pointer> others;
  const bool may_cast = std::ranges::count(step_kinds_, 3) != 0 && random_.Percent(40);
  std::ranges::copy_if(code_.pointers, std::back_inserter(others), [&](const Pointer& other) {
    return other.id != pointer.id && other.storage == pointer.storage && (may_cast || other.pointee == pointer.pointee);
  });
  if (others.empty()) return pointer;
  Pointer from = random_.Pick(others);
  if (from.pointee == pointer.pointee) return from;
  const Pointer to{NewId(), pointer.pointee, pointer.storage};
  Try(Cat(Id(to.id), " = OpBitcast ", TypeOf(to), " ", Id(from.id), "\n"), [=](PointerState& state) {
    state.values[to.id] = state.values[from.id];
    return true;
  });
  return to;
}

// Its id has no value in the model, and so reads as 0.
PointerMaker::Pointer PointerMaker::NullLike(const Pointer& pointer) {
  const Pointer null{NewId(), pointer.pointee, pointer.storage};
  globals_.Add(Cat(Id(null.id), " = OpConstantNull ", TypeOf(null)));
  return null;
}

void PointerMaker::Copy() {
  const Pointer to = AnyPointer();
  const Pointer from = Alike(to);
  const DataType* type = to.pointee;
  const std::string value = Id(NewId());
  const std::string text = random_.Percent(50) ? Cat("OpCopyMemory ", Id(to.id), " ", Id(from.id), "\n")
                                               : Cat(value, " = OpLoad %", type->name, " ", Id(from.id), "\nOpStore ",
                                                     Id(to.id), " ", value, "\n");
  Try(text, [=](PointerState& state) {
    const uint32_t source = state.values[from.id];
    const uint32_t target = state.values[to.id];
    if (!state.Holds(source, type->size, type->alignment) || !state.Holds(target, type->size, type->alignment) ||
        std::max(source, target) - std::min(source, target) < type->size) {
      return false;
    }
    for (uint32_t i = 0; i < type->size; ++i) state.Byte(target + i) = state.Byte(source + i);
    return true;
  });
}

void PointerMaker::Select() {
  const Pointer first = AnyPointer();
  const Pointer second = random_.Percent(15) ? NullLike(first) : Alike(first);
  const Pointer to{NewId(), first.pointee, first.storage};
  const uint32_t condition = Condition();
  Try(Cat(Id(to.id), " = OpSelect ", TypeOf(to), " ", Id(condition), "b ", Id(first.id), " ", Id(second.id), "\n"),
      [=](PointerState& state) {
        state.values[to.id] = state.values[state.values[condition] != 0 ? first.id : second.id];
        return true;
      });
  code_.pointers.push_back(to);
}

// Equality, or the distance of two pointers into one variable.
void PointerMaker::Compare() {
  const Pointer first = AnyPointer();
  const Pointer second = random_.Percent(30) ? NullLike(first) : Alike(first);
  const uint32_t id = NewId();
  const uint32_t sum = sum_;
  const std::string name = Id(id);
  const bool is_distance = random_.Percent(30);
  const bool wants_equal = random_.Percent(50);
  const std::string text =
      is_distance ? Cat(name, "l = OpConvertPtrToU %u32 ", Id(first.id), "\n", name, "r = OpConvertPtrToU %u32 ",
                        Id(second.id), "\n", name, " = OpISub %u32 ", name, "l ", name, "r\n")
                  : Cat(name, wants_equal ? "b = OpPtrEqual %bool " : "b = OpPtrNotEqual %bool ", Id(first.id), " ",
                        Id(second.id), "\n", name, " = OpSelect %u32 ", name, "b ", globals_.Constant(~0U), " ",
                        globals_.Constant(0), "\n");
  const std::string add =
      Cat(name, "a = OpLoad %u32 %sum\n", name, "x = OpIAdd %u32 ", name, "a ", name, "\nOpStore %sum ", name, "x\n");
  const bool is_added = Try(text + add, [=](PointerState& state) {
    const uint32_t left = state.values[first.id];
    const uint32_t right = state.values[second.id];
    state.values[id] = is_distance ? left - right : ((left == right) == wants_equal ? ~0U : 0);
    state.values[sum] += state.values[id];
    return !is_distance || left >> 16 == right >> 16;
  });
  if (is_added) code_.numbers.push_back(id);
}

void PointerMaker::UseHolder() {
  if (code_.holders.empty()) return;
  const Holder holder = random_.Pick(code_.holders);
  const uint32_t dynamic = !holder.is_struct && random_.Percent(50) ? Bits(1) : 0;
  const uint32_t fixed = random_.Below(2);
  const bool stores = random_.Percent(50);
  const Pointer value = stores ? Alike(holder.like) : Pointer{NewId(), holder.like.pointee, holder.like.storage};
  if (value.id == holder.like.id && std::ranges::count(code_.pointers, value.id, &Pointer::id) == 0) return;
  const std::string place = Id(NewId());
  const uint32_t member = fixed + (holder.is_struct ? 1 : 0);
  std::string text;
  if (dynamic == 0 && random_.Percent(30)) {
    text = Cat(place, " = OpLoad ", holder.type, " ", holder.variable, "\n",
               stores ? Cat(place, "i = OpCompositeInsert ", holder.type, " ", Id(value.id), " ", place, " ", member,
                            "\nOpStore ", holder.variable, " ", place, "i\n")
                      : Cat(Id(value.id), " = OpCompositeExtract ", TypeOf(value), " ", place, " ", member, "\n"));
  } else {
    text = Cat(place, " = OpAccessChain ", globals_.Pointer(holder.storage, TypeOf(value)), " ", holder.variable, " ",
               dynamic != 0 ? Id(dynamic) : globals_.Constant(member), "\n",
               stores ? Cat("OpStore ", place, " ", Id(value.id), "\n")
                      : Cat(Id(value.id), " = OpLoad ", TypeOf(value), " ", place, "\n"));
  }
  Try(text, [=](PointerState& state) {
    const uint32_t cell = holder.cells + (dynamic != 0 ? state.values[dynamic] : fixed);
    state.values[stores ? cell : value.id] = state.values[stores ? value.id : cell];
    return true;
  });
  if (!stores) code_.pointers.push_back(value);
}

}  // namespace spvlegal::test
