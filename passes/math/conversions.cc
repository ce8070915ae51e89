#include "passes/math/conversions.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/ir/views.h"
#include "passes/math/routines/float_bits.h"
#include "passes/math/routines/integer_functions.h"
#include "passes/math/routines/rounding.h"

namespace spvlegal {
namespace math {
namespace {

struct Conversion {
  spv::Op op;
  uint32_t width;  // Of the result.
  bool saturates;
  std::optional<spv::FPRoundingMode> rounding;
};

Val SaturateInteger(Val x, bool from_signed, bool to_signed, uint32_t width) {
  const uint32_t from_bits = x.width() - (from_signed ? 1 : 0);
  const uint32_t to_bits = width - (to_signed ? 1 : 0);
  if (from_signed && !to_signed) x = Max(x, 0);
  if (to_bits < from_bits) {
    const Val largest = x.Bits(LowBits(to_bits));
    x = from_signed && to_signed ? Clamp(x, x.Bits(~LowBits(to_bits)), largest) : UnsignedMin(x, largest);
  }
  return ResizeInt(x, width, from_signed && to_signed);
}

Val RoundToWhole(Val x, spv::FPRoundingMode mode) {
  switch (mode) {
    case spv::FPRoundingModeRTE: return Rint(x);
    case spv::FPRoundingModeRTP: return Glsl(GLSLstd450Ceil, x);
    case spv::FPRoundingModeRTN: return Floor(x);
    default: return x;
  }
}

Val FloatToInteger(Val value, const Conversion& conversion) {
  const Val x = RoundToWhole(ResizeFloat(value, std::max(value.width(), 32U)),
                             conversion.rounding.value_or(spv::FPRoundingModeRTZ));
  const Val converted = Convert(conversion.op, x.IntType(conversion.width), x);
  if (!conversion.saturates) return converted;
  const bool is_signed = conversion.op == spv::OpConvertFToS;
  const uint32_t bits = conversion.width - (is_signed ? 1 : 0);
  const double end = std::ldexp(1, static_cast<int>(bits));
  const Val below_end = Select(x >= end, converted.Bits(LowBits(bits)), converted);
  const Val in_range = Select(x <= (is_signed ? -end : 0), converted.Bits(is_signed ? ~LowBits(bits) : 0), below_end);
  return Select(IsNan(x), 0, in_range);
}

Val ConvertScalar(Val x, const Conversion& conversion) {
  const uint32_t width = conversion.width;
  const spv::FPRoundingMode mode = conversion.rounding.value_or(spv::FPRoundingModeRTE);
  switch (conversion.op) {
    case spv::OpSatConvertSToU: return SaturateInteger(x, true, false, width);
    case spv::OpSatConvertUToS: return SaturateInteger(x, false, true, width);
    case spv::OpSConvert: return SaturateInteger(x, true, true, width);
    case spv::OpUConvert: return SaturateInteger(x, false, false, width);
    case spv::OpConvertSToF: return RoundIntToFloat(x, true, width, mode);
    case spv::OpConvertUToF: return RoundIntToFloat(x, false, width, mode);
    case spv::OpFConvert: return FromWords(width, {NarrowFloatBits(x, width, mode), 0});
    default: return FloatToInteger(x, conversion);
  }
}

// Whether the plain instruction would give another result.
bool NeedsCode(const Inst* inst, bool saturates, bool rounds) {
  switch (inst->op()) {
    case spv::OpSatConvertSToU:
    case spv::OpSatConvertUToS: return true;
    case spv::OpSConvert:
    case spv::OpUConvert: return saturates;
    case spv::OpConvertFToS:
    case spv::OpConvertFToU: return saturates || rounds;
    case spv::OpConvertSToF:
    case spv::OpConvertUToF:
      return rounds && static_cast<int>(BitWidth(SourceOf(inst)->type())) > FormatOf(BitWidth(inst->type())).precision;
    // Drivers make a half of a double by way of a float, and so round twice.
    case spv::OpFConvert: return BitWidth(inst->type()) * (rounds ? 1 : 2) < BitWidth(SourceOf(inst)->type());
    default: return false;
  }
}

bool IsResize(spv::Op op) { return op == spv::OpUConvert || op == spv::OpSConvert || op == spv::OpFConvert; }

bool Lower(PassContext& context, Emitter& emitter, Inst* inst) {
  // clang writes such a conversion for convert_int(int), though SPIR-V wants the widths to differ.
  if (IsResize(inst->op()) && BitWidth(inst->type()) == BitWidth(SourceOf(inst)->type())) {
    emitter.Replace(inst, emitter.Before(inst).Bitcast(inst->type(), SourceOf(inst)));
    return true;
  }
  const bool saturates = inst->Has(spv::DecorationSaturatedConversion);
  const std::optional<uint32_t> rounding = inst->DecorationValue(spv::DecorationFPRoundingMode);
  if (!NeedsCode(inst, saturates, rounding.has_value())) {
    if (saturates) context.module().Undecorate(inst, spv::DecorationSaturatedConversion);
    if (rounding) context.module().Undecorate(inst, spv::DecorationFPRoundingMode);
    return saturates || rounding;
  }
  emitter.Before(inst);
  const Val x(emitter, SourceOf(inst));
  Conversion conversion = {inst->op(), BitWidth(inst->type()), saturates, std::nullopt};
  if (rounding) conversion.rounding = static_cast<spv::FPRoundingMode>(*rounding);
  if (std::max(x.width(), conversion.width) > 64) {
    context.Error(Code::kUnsupported, inst, "a saturated or rounded conversion takes numbers of at most 64 bits");
    return false;
  }
  const Val result = FromLanes(x.lanes(), [&](uint32_t lane) { return ConvertScalar(x[lane], conversion); });
  emitter.Replace(inst, Bitcast(inst->type(), result).inst());
  return true;
}

}  // namespace
}  // namespace math

bool LowerConversions(PassContext& context) {
  Module& module = context.module();
  math::Helpers helpers;
  math::Emitter emitter(module, helpers);
  bool changed = false;
  module.ForEachInst([&](Inst* inst) { changed |= math::Lower(context, emitter, inst); });
  return changed;
}

}  // namespace spvlegal
