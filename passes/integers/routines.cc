#include "passes/integers/routines.h"

#include <algorithm>
#include <bit>

#include "core/grammar/grammar.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

bool FitsOneLimb(const Number& a) {
  return std::all_of(a.limbs.begin() + 1, a.limbs.end(), [](const Inst* limb) { return ConstantBits(limb) == 0U; });
}

// The position of the only set bit of a constant.
std::optional<uint32_t> SingleBit(const Number& a) {
  std::optional<uint32_t> position;
  for (uint32_t i = 0; i < a.size(); ++i) {
    const std::optional<uint64_t> bits = ConstantBits(a.limbs[i]);
    if (bits == 0U) continue;
    if (position || !bits || !std::has_single_bit(*bits)) return std::nullopt;
    position = i * 32 + static_cast<uint32_t>(std::countr_zero(*bits));
  }
  return position;
}

// Long division in 16-bit digits, for a divisor that is one digit.
Number DivideByDigit(Limbs& limbs, bool remainder, Number a, Inst* divisor) {
  Words& w = limbs.words();
  Inst* rest = w.Constant(0);
  const auto step = [&](Inst* digit, uint32_t bits) {
    Inst* dividend = w.Binary(spv::OpBitwiseOr, w.Binary(spv::OpShiftLeftLogical, rest, bits), digit);
    rest = w.Binary(spv::OpUMod, dividend, divisor);
    return w.Binary(spv::OpUDiv, dividend, divisor);
  };
  a.limbs.back() = step(a.limbs.back(), 0);
  for (uint32_t i = a.size() - 1; i-- > 0;) {
    Inst* high = w.Binary(spv::OpShiftLeftLogical, step(w.Binary(spv::OpShiftRightLogical, a.limbs[i], 16), 16), 16);
    a.limbs[i] = w.Binary(spv::OpBitwiseOr, high, step(w.Extend(a.limbs[i], 16, false), 16));
  }
  return remainder ? limbs.Resize(NumberOf(rest), a.width, false) : a;
}

Number DivideWords(Limbs& limbs, bool remainder, const Number& a, const Number& b) {
  Inst* result = limbs.words().Binary(remainder ? spv::OpUMod : spv::OpUDiv, a.limbs[0], b.limbs[0]);
  return limbs.Resize(NumberOf(result), a.width, false);
}

// One round for each bit that the quotient can have.
Inst* DivideByShifting(Limbs& limbs, bool remainder, const Number& a, const Number& b) {
  Words& w = limbs.words();
  Inst* top = limbs.HighestBit(a);
  Inst* distance = w.Binary(spv::OpISub, top, limbs.HighestBit(b));
  const Number aligned = limbs.Shift(spv::OpShiftLeftLogical, b, distance);
  const std::vector<Inst*> results = w.builder().While(
      {limbs.Pack(limbs.Constant(a.width, 0)), limbs.Pack(a), limbs.Pack(aligned), distance},
      [&](std::span<Inst* const> values) { return w.Compare(spv::OpSGreaterThanEqual, values[3], 0U); },
      [&](std::span<Inst*> values) {
        Number quotient = limbs.Shift(spv::OpShiftLeftLogical, limbs.Unpack(values[0], a.width), 1);
        const Number rest = limbs.Unpack(values[1], a.width);
        const Number divisor = limbs.Unpack(values[2], a.width);
        Inst* fits = w.Negation(limbs.Less(rest, divisor, false));
        quotient.limbs[0] = w.Binary(spv::OpBitwiseOr, quotient.limbs[0], w.Bit(fits));
        values[0] = limbs.Pack(quotient);
        values[1] = limbs.Pack(limbs.Select(fits, limbs.Subtract(rest, divisor), rest));
        values[2] = limbs.Pack(limbs.Shift(spv::OpShiftRightLogical, divisor, 1));
        values[3] = w.Binary(spv::OpISub, values[3], 1);
      });
  return results[remainder ? 1 : 0];
}

// Keeps the top bits, with a sticky one for all below them, so that the conversion of those is the only rounding.
// With `to_odd`, they all fit a float, and the rounding is left to a later conversion to fewer bits.
Inst* RoundToFloat(Limbs& limbs, Inst* type, const Number& a, bool to_odd) {
  Words& w = limbs.words();
  Builder& b = w.builder();
  Module& module = b.module();
  b.set_no_contraction(true);
  const bool is_double = BitWidth(type) == 64;
  const uint32_t whole = is_double ? 64 : 32;
  const uint32_t kept = to_odd ? 24 : whole;
  Number top = a;
  Inst* dropped = w.Constant(0);
  if (a.width > kept) {
    dropped = w.Binary(spv::OpISub, limbs.HighestBit(a), kept - 1);
    dropped = w.Select(w.Compare(spv::OpSLessThan, dropped, 0U), w.Constant(0), dropped);
    top = limbs.Shift(spv::OpShiftRightLogical, a, dropped);
    Inst* inexact = w.Compare(spv::OpULessThan, limbs.LowestBit(a), dropped);
    top.limbs[0] = w.Binary(spv::OpBitwiseOr, top.limbs[0], w.Bit(inexact));
  }
  Inst* value = b.Emit(spv::OpConvertUToF, type, {top.limbs[0]});
  if (is_double) {
    Inst* high = b.Binary(spv::OpFMul, b.Emit(spv::OpConvertUToF, type, {top.limbs[1]}), module.Float(type, 0x1p32));
    value = b.Binary(spv::OpFAdd, high, value);
  }
  // A half has overflowed long before any bit is dropped.
  if (a.width <= kept || BitWidth(type) == 16) return value;
  if (!is_double) dropped = limbs.Min(NumberOf(dropped), NumberOf(w.Constant(127)), false).limbs[0];
  Inst* scale = w.Binary(spv::OpIAdd, dropped, is_double ? 1023 : 127);
  scale = w.Binary(spv::OpShiftLeftLogical, scale, is_double ? 20 : 23);
  if (is_double) scale = limbs.Pack({{w.Constant(0), scale}, 64});
  return b.Binary(spv::OpFMul, value, b.Bitcast(type, scale));
}

Number TruncateFloat(Limbs& limbs, uint32_t width, Inst* value) {
  Words& w = limbs.words();
  Builder& b = w.builder();
  const uint32_t float_width = BitWidth(value->type());
  const bool is_double = float_width == 64;
  const uint32_t top_fraction_bits = is_double ? 20 : 23;
  const uint32_t fraction_bits = is_double ? 52 : 23;
  const uint32_t bias = is_double ? 1023 : 127;

  Number significand = limbs.Unpack(b.Bitcast(PackedType(b.module(), float_width), value), float_width);
  Inst* top = significand.limbs.back();
  significand.limbs.back() =
      w.Binary(spv::OpBitwiseOr, w.Extend(top, top_fraction_bits, false), 1U << top_fraction_bits);
  significand = limbs.Resize(significand, width, false);
  Inst* exponent = w.Binary(spv::OpShiftRightLogical, w.Extend(top, 31, false), top_fraction_bits);
  Inst* point = w.Constant(bias + fraction_bits);
  const Number small = limbs.Shift(spv::OpShiftRightLogical, significand, w.Binary(spv::OpISub, point, exponent));
  const Number large = limbs.Shift(spv::OpShiftLeftLogical, significand, w.Binary(spv::OpISub, exponent, point));
  Number result = limbs.Select(w.Compare(spv::OpULessThan, exponent, point), small, large);
  result = limbs.Select(w.Compare(spv::OpULessThan, exponent, bias), limbs.Constant(width, 0), result);
  return limbs.NegateIf(w.Compare(spv::OpSLessThan, top, 0U), result);
}

Number ScanIdentity(Limbs& limbs, spv::Op op, uint32_t width) {
  if (op == spv::OpGroupNonUniformSMax || op == spv::OpGroupNonUniformSMin) {
    const Number least = limbs.Shift(spv::OpShiftLeftLogical, limbs.Constant(width, 1), width - 1);
    return op == spv::OpGroupNonUniformSMax ? least : limbs.Not(least);
  }
  if (op == spv::OpGroupNonUniformUMin) return limbs.Constant(width, -1);
  return limbs.Constant(width, op == spv::OpGroupNonUniformIMul ? 1 : 0);
}

Number ScanStep(Limbs& limbs, spv::Op op, const Number& a, const Number& b) {
  switch (op) {
    case spv::OpGroupNonUniformIAdd: return limbs.Add(a, b);
    case spv::OpGroupNonUniformIMul: return limbs.Multiply(a, b);
    case spv::OpGroupNonUniformSMin:
    case spv::OpGroupNonUniformUMin: return limbs.Min(a, b, op == spv::OpGroupNonUniformSMin);
    default: return limbs.Max(a, b, op == spv::OpGroupNonUniformSMax);
  }
}

// All invocations walk over the active ones together, and each takes in the values that concern it.
Inst* ScanByShuffling(Limbs& limbs, spv::Op op, spv::GroupOperation operation, Inst* cluster, const Number& a) {
  Words& w = limbs.words();
  Builder& b = w.builder();
  Module& module = b.module();
  Inst* word = module.U32Type();
  Inst* ballot_type = module.VectorType(word, 4);
  Inst* scope = w.Constant(spv::ScopeSubgroup);
  Inst* active = b.Emit(spv::OpGroupNonUniformBallot, ballot_type, {scope, module.Bool(true)});
  Inst* last = b.Emit(spv::OpGroupNonUniformBallotFindMSB, word, {scope, active});
  Inst* self = b.Emit(spv::OpGroupNonUniformBallotBitCount, word,
                      {scope, Lit(spv::GroupOperationExclusiveScan), module.Int(ballot_type, UINT32_MAX)});
  const auto concerns = [&](Inst* other) {
    if (operation == spv::GroupOperationInclusiveScan) return w.Compare(spv::OpULessThanEqual, other, self);
    if (operation == spv::GroupOperationExclusiveScan) return w.Compare(spv::OpULessThan, other, self);
    if (!cluster) return module.Bool(true);
    return w.Compare(spv::OpULessThan, w.Binary(spv::OpBitwiseXor, other, self), cluster);
  };
  return b.While(
      {limbs.Pack(ScanIdentity(limbs, op, a.width)), w.Constant(0)},
      [&](std::span<Inst* const> values) { return w.Compare(spv::OpULessThanEqual, values[1], last); },
      [&](std::span<Inst*> values) {
        Number other = a;
        for (Inst*& limb : other.limbs) limb = b.Emit(spv::OpGroupNonUniformShuffle, word, {scope, limb, values[1]});
        Inst* is_active = b.Emit(spv::OpGroupNonUniformBallotBitExtract, module.BoolType(), {scope, active, values[1]});
        Inst* counts = w.Both(is_active, concerns(values[1]));
        const Number total = limbs.Unpack(values[0], a.width);
        values[0] = limbs.Pack(limbs.Select(counts, ScanStep(limbs, op, total, other), total));
        values[1] = w.Binary(spv::OpIAdd, values[1], 1);
      })[0];
}

}  // namespace

Inst* Routines::Call(const std::string& name, Inst* result_type, const std::vector<Inst*>& arguments,
                     const Body& body) {
  Function*& function = functions_[name];
  if (!function) {
    std::vector<Inst*> types(arguments.size());
    std::ranges::transform(arguments, types.begin(), &Inst::type);
    function = module_.NewFunction(result_type, types, name);
    Builder builder(module_);
    Limbs limbs(builder.StartFunction(function));
    builder.Emit(spv::OpReturnValue, nullptr, {body(limbs, function->parameters())});
  }
  return limbs_.words().builder().Call(function, std::vector<Operand>(arguments.begin(), arguments.end()));
}

// Both are whole limbs.
Number Routines::DivideUnsigned(bool remainder, const Number& a, const Number& b) {
  if (FitsOneLimb(a) && FitsOneLimb(b)) return DivideWords(limbs_, remainder, a, b);
  if (const std::optional<uint32_t> bit = SingleBit(b)) {
    if (!remainder) return limbs_.Shift(spv::OpShiftRightLogical, a, *bit);
    return limbs_.Bitwise(spv::OpBitwiseAnd, a, limbs_.Mask(a.width, module_.U32(*bit)));
  }
  if (FitsOneLimb(b) && ActiveBits(b.limbs[0]) <= 16) return DivideByDigit(limbs_, remainder, a, b.limbs[0]);
  const uint32_t width = a.width;
  if (FitsOneLimb(a)) {
    // A divisor of more than one limb is larger than this dividend. The low word is divided either way: keep it from 0.
    Number small = limbs_.Resize(NumberOf(b.limbs[0]), width, false);
    Inst* fits = limbs_.Equal(b, small);
    small.limbs[0] = limbs_.words().Select(fits, b.limbs[0], module_.U32(1));
    return limbs_.Select(fits, DivideWords(limbs_, remainder, a, small), remainder ? a : limbs_.Constant(width, 0));
  }
  const auto body = [&](Limbs& limbs, std::span<Inst* const> parameters) {
    const Number x = limbs.Unpack(parameters[0], width);
    const Number y = limbs.Unpack(parameters[1], width);
    const Number both = limbs.Bitwise(spv::OpBitwiseOr, x, y);
    return limbs.words().builder().IfElse(
        limbs.Equal(both, limbs.Resize(NumberOf(both.limbs[0]), width, false)),
        [&] { return limbs.Pack(DivideWords(limbs, remainder, x, y)); },
        [&] { return DivideByShifting(limbs, remainder, x, y); });
  };
  const std::string name = (remainder ? "remainder_u" : "divide_u") + std::to_string(width);
  return limbs_.Unpack(Call(name, PackedType(module_, width), {limbs_.Pack(a), limbs_.Pack(b)}, body), width);
}

Number Routines::Divide(spv::Op op, const Number& a, const Number& b) {
  Words& w = limbs_.words();
  const bool is_signed = op != spv::OpUDiv && op != spv::OpUMod;
  const bool remainder = op != spv::OpUDiv && op != spv::OpSDiv;
  const Number x = limbs_.Extend(a, is_signed);
  const Number y = limbs_.Extend(b, is_signed);
  if (!is_signed) return {DivideUnsigned(remainder, x, y).limbs, a.width};
  if (op == spv::OpSDiv && a.size() == 1) return {{w.Binary(op, x.limbs[0], y.limbs[0])}, a.width};

  // The magnitude of a sign-extended word is an unsigned word.
  const auto magnitude = [&](const Number& n, Inst* negative) {
    const bool is_word = n.size() == 2 && Words::IsSignFill(n.limbs[1], n.limbs[0]);
    return limbs_.Resize(limbs_.NegateIf(negative, is_word ? NumberOf(n.limbs[0]) : n), n.width, false);
  };
  Inst* x_negative = limbs_.IsNegative(x);
  Inst* y_negative = limbs_.IsNegative(y);
  Inst* differ = w.Compare(spv::OpSLessThan, w.Binary(spv::OpBitwiseXor, x.limbs.back(), y.limbs.back()), 0U);
  const Number dividend = magnitude(x, x_negative);
  Number result = DivideUnsigned(remainder, dividend, magnitude(y, y_negative));
  result = limbs_.NegateIf(remainder ? x_negative : differ, result);
  if (op == spv::OpSMod) {
    Inst* wraps = w.Both(differ, w.Negation(limbs_.Equal(result, limbs_.Constant(x.width, 0))));
    result = limbs_.Select(wraps, limbs_.Add(result, y), result);
  }
  return {result.limbs, a.width};
}

Inst* Routines::UnsignedToFloat(Inst* type, const Number& a, bool to_odd) {
  if (FitsOneLimb(a) && !to_odd) return limbs_.words().builder().Emit(spv::OpConvertUToF, type, {a.limbs[0]});
  std::string name = "u" + std::to_string(a.width) + "_to_f" + std::to_string(BitWidth(type));
  if (to_odd) name += "_odd";
  return Call(name, type, {limbs_.Pack(a)}, [&](Limbs& limbs, std::span<Inst* const> parameters) {
    return RoundToFloat(limbs, type, limbs.Unpack(parameters[0], a.width), to_odd);
  });
}

Inst* Routines::ToFloat(Inst* type, const Number& a, bool is_signed) {
  Builder& builder = limbs_.words().builder();
  const Number x = limbs_.Extend(a, is_signed);
  if (!is_signed && FitsOneLimb(x)) return builder.Emit(spv::OpConvertUToF, type, {x.limbs[0]});
  if (is_signed && (x.size() == 1 || (x.size() == 2 && Words::IsSignFill(x.limbs[1], x.limbs[0])))) {
    return builder.Emit(spv::OpConvertSToF, type, {x.limbs[0]});
  }
  // A float of another encoding, such as bfloat16, has its own range and no arithmetic.
  const bool is_encoded = type->size() > 1;
  Inst* negative = is_signed ? limbs_.IsNegative(x) : nullptr;
  const Number magnitude = negative ? limbs_.NegateIf(negative, x) : x;
  Inst* value = UnsignedToFloat(is_encoded ? module_.FloatType(32) : type, magnitude, is_encoded);
  if (negative) value = builder.Select(negative, builder.Unary(spv::OpFNegate, value), value);
  return is_encoded ? builder.Emit(spv::OpFConvert, type, {value}) : value;
}

Number Routines::FromFloat(uint32_t width, Inst* value, bool is_signed) {
  if (width <= 32) {
    const spv::Op op = is_signed ? spv::OpConvertFToS : spv::OpConvertFToU;
    return {{limbs_.words().builder().Emit(op, module_.U32Type(), {value})}, width};
  }
  if (BitWidth(value->type()) < 32) {
    value = limbs_.words().builder().Emit(spv::OpFConvert, module_.FloatType(32), {value});
  }
  const uint32_t whole = LimbCount(width) * 32;
  const std::string name = "f" + std::to_string(BitWidth(value->type())) + "_to_i" + std::to_string(whole);
  const auto body = [&](Limbs& limbs, std::span<Inst* const> parameters) {
    return limbs.Pack(TruncateFloat(limbs, whole, parameters[0]));
  };
  return limbs_.Unpack(Call(name, PackedType(module_, whole), {value}, body), width);
}

Number Routines::Scan(spv::Op op, spv::GroupOperation operation, Inst* cluster, const Number& a) {
  std::string name(grammar::OpName(op).substr(2));
  for (const uint32_t detail : {a.width, uint32_t{operation}}) name.append("_").append(std::to_string(detail));
  const auto body = [&](Limbs& limbs, std::span<Inst* const> parameters) {
    Inst* size = cluster ? parameters[1] : nullptr;
    return ScanByShuffling(limbs, op, operation, size, limbs.Unpack(parameters[0], a.width));
  };
  std::vector<Inst*> arguments = {limbs_.Pack(a)};
  if (cluster) arguments.push_back(cluster);
  return limbs_.Unpack(Call(name, PackedType(module_, a.width), arguments, body), a.width);
}

}  // namespace spvlegal
