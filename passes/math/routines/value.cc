#include "passes/math/routines/value.h"

namespace spvlegal::math {
namespace {

bool HoldsFloats(Val a) { return IsFloat(ScalarOf(a.type())); }

// The operand that gives its type to the other.
Val Leader(Val a, Val b) { return a.is_number() || (!b.is_number() && b.lanes() > a.lanes()) ? b : a; }

Val Arithmetic(spv::Op on_floats, spv::Op on_integers, Val a, Val b) {
  return Binary(HoldsFloats(Leader(a, b)) ? on_floats : on_integers, a, b);
}

Val Compare(spv::Op on_floats, spv::Op on_integers, Val a, Val b) {
  const Val leader = Leader(a, b);
  const spv::Op op = HoldsFloats(leader) ? on_floats : on_integers;
  return leader.With(leader.emitter().Compare(op, leader.Like(a).inst(), leader.Like(b).inst()));
}

Val Unary(spv::Op op, Val a) { return a.With(a.emitter().Unary(op, a.inst())); }

std::string TypeSuffix(Val a) {
  const std::string lanes = a.lanes() == 1 ? "" : "v" + std::to_string(a.lanes());
  return "_" + lanes + (HoldsFloats(a) ? "f" : IsSigned(ScalarOf(a.type())) ? "i" : "u") + std::to_string(a.width());
}

Function* MakeHelper(const Emitter& caller, const std::string& name,
                     const std::function<Val(std::span<const Val>)>& body, const std::vector<Val>& arguments) {
  Module& module = caller.module();
  std::vector<Inst*> types;
  types.reserve(arguments.size());
  for (const Val& argument : arguments) types.push_back(argument.type());
  Function* function = module.NewFunction(module.VoidType(), types, name);
  Emitter emitter(module, caller.helpers());
  emitter.StartFunction(function).set_no_contraction(true);
  std::vector<Val> parameters;
  for (Inst* parameter : function->parameters()) parameters.emplace_back(emitter, parameter);
  const Val result = body(parameters);
  emitter.Emit(spv::OpReturnValue, nullptr, {result.inst()});
  function->set_type(result.type());
  return function;
}

}  // namespace

Val Val::Like(Val other) const {
  if (!other.is_number()) return other.lanes() < lanes() ? With(emitter_->Splat(type(), other.inst())) : other;
  if (HoldsFloats(*this)) return With(module().Float(type(), other.number_));
  return Bits(static_cast<uint64_t>(static_cast<int64_t>(other.number_)));
}

Val Val::operator[](uint32_t index) const { return IsScalar(type()) ? *this : With(emitter_->Extract(inst_, index)); }

Val Binary(spv::Op op, Val a, Val b) {
  const Val leader = Leader(a, b);
  return leader.With(leader.emitter().Binary(op, leader.Like(a).inst(), leader.Like(b).inst()));
}

Val operator+(Val a, Val b) { return Arithmetic(spv::OpFAdd, spv::OpIAdd, a, b); }
Val operator-(Val a, Val b) { return Arithmetic(spv::OpFSub, spv::OpISub, a, b); }
Val operator*(Val a, Val b) { return Arithmetic(spv::OpFMul, spv::OpIMul, a, b); }
Val operator/(Val a, Val b) { return Arithmetic(spv::OpFDiv, spv::OpSDiv, a, b); }
Val operator-(Val a) { return Unary(HoldsFloats(a) ? spv::OpFNegate : spv::OpSNegate, a); }
Val operator&(Val a, Val b) { return Binary(spv::OpBitwiseAnd, a, b); }
Val operator|(Val a, Val b) { return Binary(spv::OpBitwiseOr, a, b); }
Val operator^(Val a, Val b) { return Binary(spv::OpBitwiseXor, a, b); }
Val operator~(Val a) { return Unary(spv::OpNot, a); }
Val operator<<(Val a, Val b) { return Binary(spv::OpShiftLeftLogical, a, b); }
Val operator>>(Val a, Val b) { return Binary(spv::OpShiftRightLogical, a, b); }
Val operator==(Val a, Val b) { return Compare(spv::OpFOrdEqual, spv::OpIEqual, a, b); }
Val operator!=(Val a, Val b) { return Compare(spv::OpFUnordNotEqual, spv::OpINotEqual, a, b); }
Val operator<(Val a, Val b) { return Compare(spv::OpFOrdLessThan, spv::OpSLessThan, a, b); }
Val operator<=(Val a, Val b) { return Compare(spv::OpFOrdLessThanEqual, spv::OpSLessThanEqual, a, b); }
Val operator>(Val a, Val b) { return Compare(spv::OpFOrdGreaterThan, spv::OpSGreaterThan, a, b); }
Val operator>=(Val a, Val b) { return Compare(spv::OpFOrdGreaterThanEqual, spv::OpSGreaterThanEqual, a, b); }
Val operator&&(Val a, Val b) { return Binary(spv::OpLogicalAnd, a, b); }
Val operator||(Val a, Val b) { return Binary(spv::OpLogicalOr, a, b); }
Val operator!(Val a) { return Unary(spv::OpLogicalNot, a); }

Val ShiftSigned(Val a, Val count) { return Binary(spv::OpShiftRightArithmetic, a, count); }
Val Below(Val a, Val b) { return Compare(spv::OpFOrdLessThan, spv::OpULessThan, a, b); }

Val Select(Val condition, Val if_true, Val if_false) {
  const Val leader = Leader(if_true, if_false);
  Emitter& emitter = leader.emitter();
  Inst* choice = condition.inst();
  if (condition.lanes() < leader.lanes()) {
    choice = emitter.Splat(leader.module().VectorType(condition.type(), leader.lanes()), choice);
  }
  Inst* first = leader.Like(if_true).inst();
  return leader.With(emitter.Select(choice, first, leader.Like(if_false).inst()));
}

Val IfElse(Val condition, const std::function<Val()>& then, const std::function<Val()>& otherwise) {
  return condition.With(
      condition.emitter().IfElse(condition.inst(), [&] { return then().inst(); }, [&] { return otherwise().inst(); }));
}

Val Glsl(GLSLstd450 instruction, Val a, std::initializer_list<Val> others) {
  std::vector<Operand> arguments = {a.inst()};
  for (const Val& other : others) arguments.emplace_back(a.Like(other).inst());
  return a.With(a.emitter().Glsl(instruction, a.type(), arguments));
}

Val Abs(Val a) { return Glsl(HoldsFloats(a) ? GLSLstd450FAbs : GLSLstd450SAbs, a); }
Val Min(Val a, Val b) { return Glsl(HoldsFloats(a) ? GLSLstd450FMin : GLSLstd450SMin, a, {b}); }
Val Max(Val a, Val b) { return Glsl(HoldsFloats(a) ? GLSLstd450FMax : GLSLstd450SMax, a, {b}); }
Val Clamp(Val a, Val low, Val high) { return Min(Max(a, low), high); }
Val Floor(Val a) { return Glsl(GLSLstd450Floor, a); }
Val Sqrt(Val a) { return Glsl(GLSLstd450Sqrt, a); }

// On doubles, lavapipe's Trunc and RoundEven miss ties, signs and large numbers. Its Floor and Ceil are right.
Val Trunc(Val a) {
  if (a.width() != 64) return Glsl(GLSLstd450Trunc, a);
  const Val negative = a < 0;
  const Val floor = Floor(a);
  return Select(negative, Glsl(GLSLstd450Ceil, a), floor);
}

Val Rint(Val a) {
  if (a.width() != 64) return Glsl(GLSLstd450RoundEven, a);
  const Val whole = Trunc(a);
  const Val rest = Abs(a - whole);
  const Val half = whole * 0.5;
  const Val moves = Select(Floor(half) == half, rest > 0.5, rest >= 0.5);
  return Select(moves, whole + Glsl(GLSLstd450FSign, a), whole);
}

Val Nearest(Val a) { return a.width() == 64 ? Floor(a + 0.5) : Glsl(GLSLstd450RoundEven, a); }

Val Mad(Val a, Val b, Val c) {
  const Val result = Glsl(GLSLstd450Fma, Leader(a, b).Like(a), {b, c});
  result.module().Decorate(result.inst(), spv::DecorationNoContraction);
  return result;
}

Val Convert(spv::Op op, Inst* type, Val a) { return a.With(a.emitter().Emit(op, type, {a.inst()})); }
Val Bitcast(Inst* type, Val a) { return a.With(a.emitter().Bitcast(type, a.inst())); }

Val ResizeInt(Val a, uint32_t width, bool sign_extend) {
  return a.With(a.emitter().ResizeInt(a.IntType(width), a.inst(), sign_extend));
}

Val ResizeFloat(Val a, uint32_t width) {
  return a.width() == width ? a : Convert(spv::OpFConvert, a.FloatType(width), a);
}

Val ToInt(Val a) { return Convert(spv::OpConvertFToS, a.IntType(32), a); }
Val ToFloat(Val a, uint32_t width) { return Convert(spv::OpConvertSToF, a.FloatType(width), a); }

Val Pair(Val first, Val second) {
  Inst* type = first.module().StructType({first.type(), second.type()});
  return first.With(first.emitter().Construct(type, {first.inst(), second.inst()}));
}

Val FromLanes(uint32_t count, const std::function<Val(uint32_t)>& lane) {
  const Val first = lane(0);
  if (count == 1) return first;
  std::vector<Operand> parts = {first.inst()};
  for (uint32_t i = 1; i < count; ++i) parts.emplace_back(lane(i).inst());
  return first.With(first.emitter().Construct(first.module().VectorType(first.type(), count), parts));
}

Val Routine::operator()(std::span<const Val> arguments) const {
  if (unary_) return unary_(arguments[0]);
  return binary_ ? binary_(arguments[0], arguments[1]) : ternary_(arguments[0], arguments[1], arguments[2]);
}

Val CallHelper(std::string_view name, const std::function<Val(std::span<const Val>)>& body,
               const std::vector<Val>& arguments) {
  Emitter& caller = arguments[0].emitter();
  std::string full_name(name);
  std::vector<Operand> operands;
  for (const Val& argument : arguments) {
    full_name += TypeSuffix(argument);
    operands.emplace_back(argument.inst());
  }
  Function*& helper = caller.helpers()[full_name];
  if (!helper) helper = MakeHelper(caller, full_name, body, arguments);
  return {caller, caller.Call(helper, operands)};
}

}  // namespace spvlegal::math
