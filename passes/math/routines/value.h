// Operators over the builder, so that a math routine reads like its formula.
#ifndef SPVLEGAL_PASSES_MATH_ROUTINES_VALUE_H_
#define SPVLEGAL_PASSES_MATH_ROUTINES_VALUE_H_

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal::math {

// The helper functions that a pass has made, by name.
using Helpers = std::map<std::string, Function*>;

class Emitter : public Builder {
 public:
  Emitter(Module& module, Helpers& helpers) : Builder(module), helpers_(helpers) {}
  Helpers& helpers() const { return helpers_; }

 private:
  Helpers& helpers_;
};

// A value of the program, or a number that takes the type of the value that it is combined with. A scalar that is
// combined with a vector fills its lanes.
class Val {
 public:
  Val(Emitter& emitter, Inst* inst) : emitter_(&emitter), inst_(inst) {}
  template <typename T>
    requires std::is_arithmetic_v<T>
  Val(T number) : number_(static_cast<double>(number)) {}  // NOLINT(google-explicit-constructor)

  bool is_number() const { return inst_ == nullptr; }
  Emitter& emitter() const { return *emitter_; }
  Module& module() const { return emitter_->module(); }
  Inst* inst() const { return inst_; }
  Inst* type() const { return inst_->type(); }
  uint32_t width() const { return BitWidth(type()); }
  uint32_t lanes() const { return Lanes(type()); }

  // Another value of the same function.
  Val With(Inst* inst) const { return {*emitter_, inst}; }
  // `other` in this value's type.
  Val Like(Val other) const;
  // Constants: of this value's type, and of a 32-bit integer type with as many lanes.
  Val Bits(uint64_t bits) const { return With(module().Int(type(), bits)); }
  Val Word(int64_t number) const { return With(module().Int(IntType(32), static_cast<uint64_t>(number))); }
  // With as many lanes.
  Inst* IntType(uint32_t width) const { return module().VectorType(module().IntType(width), lanes()); }
  Inst* FloatType(uint32_t width) const { return module().VectorType(module().FloatType(width), lanes()); }
  // A lane or a member. A scalar is each of its lanes.
  Val operator[](uint32_t index) const;

 private:
  Emitter* emitter_ = nullptr;
  Inst* inst_ = nullptr;
  double number_ = 0;
};

// On integers, division and order are signed and >> is logical. On floats, only != holds for a NaN.
Val operator+(Val a, Val b);
Val operator-(Val a, Val b);
Val operator*(Val a, Val b);
Val operator/(Val a, Val b);
Val operator-(Val a);
Val operator&(Val a, Val b);
Val operator|(Val a, Val b);
Val operator^(Val a, Val b);
Val operator~(Val a);
Val operator<<(Val a, Val b);
Val operator>>(Val a, Val b);
Val operator==(Val a, Val b);
Val operator!=(Val a, Val b);
Val operator<(Val a, Val b);
Val operator<=(Val a, Val b);
Val operator>(Val a, Val b);
Val operator>=(Val a, Val b);
Val operator&&(Val a, Val b);
Val operator||(Val a, Val b);
Val operator!(Val a);

Val Binary(spv::Op op, Val a, Val b);
Val ShiftSigned(Val a, Val count);
// Unsigned a < b.
Val Below(Val a, Val b);
// One of the choices must be no bare number.
Val Select(Val condition, Val if_true, Val if_false);
// Branches, where Select computes both.
Val IfElse(Val condition, const std::function<Val()>& then, const std::function<Val()>& otherwise);

// A GLSL.std.450 instruction with the type of its first argument.
Val Glsl(GLSLstd450 instruction, Val a, std::initializer_list<Val> others = {});
Val Abs(Val a);
// Signed on integers; undefined for a NaN.
Val Min(Val a, Val b);
Val Max(Val a, Val b);
Val Clamp(Val a, Val low, Val high);
Val Floor(Val a);
Val Trunc(Val a);
// Ties go to even.
Val Rint(Val a);
// A cheaper Rint for range reductions: near a tie, either neighbour.
Val Nearest(Val a);
Val Sqrt(Val a);
// a * b + c with one rounding or two.
Val Mad(Val a, Val b, Val c);

Val Convert(spv::Op op, Inst* type, Val a);
Val Bitcast(Inst* type, Val a);
Val ResizeInt(Val a, uint32_t width, bool sign_extend = false);
Val ResizeFloat(Val a, uint32_t width);
// Between a float and a signed 32-bit integer.
Val ToInt(Val a);
Val ToFloat(Val a, uint32_t width);

// A struct of the two, for a routine with two results.
Val Pair(Val first, Val second);
// The vector of lane(0) to lane(count - 1), or a scalar for one lane.
Val FromLanes(uint32_t count, const std::function<Val(uint32_t)>& lane);

// A routine of one to three arguments.
class Routine {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  constexpr Routine(Val (*unary)(Val)) : unary_(unary) {}
  constexpr Routine(Val (*binary)(Val, Val)) : binary_(binary) {}
  constexpr Routine(Val (*ternary)(Val, Val, Val)) : ternary_(ternary) {}
  // NOLINTEND(google-explicit-constructor)
  Val operator()(std::span<const Val> arguments) const;

 private:
  Val (*unary_)(Val) = nullptr;
  Val (*binary_)(Val, Val) = nullptr;
  Val (*ternary_)(Val, Val, Val) = nullptr;
};

// Calls a helper function with that body, made once per name and argument types. All float arithmetic in a helper
// is NoContraction, so the driver keeps its order and its roundings.
Val CallHelper(std::string_view name, const std::function<Val(std::span<const Val>)>& body,
               const std::vector<Val>& arguments);

}  // namespace spvlegal::math

#endif  // SPVLEGAL_PASSES_MATH_ROUTINES_VALUE_H_
