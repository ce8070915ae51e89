// The functions that are OpenCL.std instructions, comparisons and conversions.
#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/kernel/library/library_call.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal {
namespace {

struct Named {
  std::string_view name;
  std::string_view signature;
  spv::Op op;
};

constexpr Named kPredicates[] = {
    {"isequal", "nnn", spv::OpFOrdEqual},
    {"isnotequal", "nnn", spv::OpFUnordNotEqual},
    {"isgreater", "nnn", spv::OpFOrdGreaterThan},
    {"isgreaterequal", "nnn", spv::OpFOrdGreaterThanEqual},
    {"isless", "nnn", spv::OpFOrdLessThan},
    {"islessequal", "nnn", spv::OpFOrdLessThanEqual},
    {"islessgreater", "nnn", spv::OpFOrdNotEqual},
    {"isordered", "nnn", spv::OpOrdered},
    {"isunordered", "nnn", spv::OpUnordered},
    {"isfinite", "nn", spv::OpIsFinite},
    {"isinf", "nn", spv::OpIsInf},
    {"isnan", "nn", spv::OpIsNan},
    {"isnormal", "nn", spv::OpIsNormal},
    {"signbit", "nn", spv::OpSignBitSet},
};

constexpr Named kBitOperations[] = {
    {"bit_reverse", "n=", spv::OpBitReverse},
    {"bitfield_insert", "n==ii", spv::OpBitFieldInsert},
    {"bitfield_extract_signed", "n=ii", spv::OpBitFieldSExtract},
    {"bitfield_extract_unsigned", "n=ii", spv::OpBitFieldUExtract},
};

std::optional<uint32_t> FindInstruction(std::string_view name) {
  for (uint32_t number = 0; number <= OpenCLLIB::UMad_hi; ++number) {
    if (grammar::OpenClInstructionName(number) == name) return number;
  }
  return std::nullopt;
}

Inst* EmitStandard(const LibraryCall& call, uint32_t number, std::vector<Operand> operands) {
  operands.insert(operands.begin(), {call.module.InstructionSet("OpenCL.std"), Lit(number)});
  return call.builder.Emit(spv::OpExtInst, call.type(), operands);
}

// vload4 is vloadn with a count, and vstore_half2_rtz is vstore_halfn_r with a mode.
Inst* TranslateVectorAccess(const LibraryCall& call, std::string_view name) {
  const bool is_load = name.starts_with("vload");
  if (!call.Fits(is_load ? "nip" : "vnip")) return nullptr;
  const std::optional<spv::FPRoundingMode> rounding = TakeRounding(name);
  std::string instruction(name.substr(0, name.find_first_of("0123456789")));
  Inst* data = is_load ? call.type() : call.arg(0)->type();
  if (IsVector(data)) {
    instruction += 'n';
  } else if (instruction.ends_with("a_half")) {
    instruction = is_load ? "vload_half" : "vstore_half";
  }
  const std::optional<uint32_t> number = FindInstruction(rounding ? instruction + "_r" : instruction);
  if (!number) return nullptr;
  std::vector<Operand> operands = call.args();
  Inst* pointer = operands.back().id();
  Inst* element = name.find("half") != std::string_view::npos ? call.module.FloatType(16) : ScalarOf(data);
  operands.back() = call.builder.Bitcast(call.module.PointerType(StorageOf(pointer->type()), element), pointer);
  if (is_load && IsVector(data)) operands.emplace_back(Lit(Lanes(data)));
  if (rounding) operands.emplace_back(Lit(*rounding));
  return EmitStandard(call, *number, operands);
}

Inst* TranslateStandard(const LibraryCall& call, std::string_view name) {
  if (name.starts_with("vload") || name.starts_with("vstore")) return TranslateVectorAccess(call, name);
  if (call.count() == 0) return nullptr;
  std::optional<uint32_t> number = FindInstruction(name);
  if (!number && IsInt(ScalarOf(call.arg(0)->type()))) {
    number = FindInstruction((call.is_signed ? "s_" : "u_") + std::string(name));
  } else if (name == "clamp" || name == "min" || name == "max") {
    number = FindInstruction("f" + std::string(name) + (name == "clamp" ? "" : "_common"));
  }
  if (!number || (name != "printf" && !call.Fits(name == "prefetch" ? "vpi" : "nn|??"))) return nullptr;
  std::vector<Operand> operands = call.args();
  for (Operand& operand : operands) {
    // As in min(float4, float).
    Inst* type = operand.id()->type();
    if (!IsScalar(type)) continue;
    operand = call.builder.Splat(call.module.VectorType(type, Lanes(call.type())), operand.id());
  }
  return EmitStandard(call, *number, operands);
}

spv::Op ConversionOp(const LibraryCall& call, bool to_signed, bool saturates) {
  const bool from_float = IsFloat(ScalarOf(call.arg(0)->type()));
  if (IsFloat(ScalarOf(call.type()))) {
    if (from_float) return spv::OpFConvert;
    return call.is_signed ? spv::OpConvertSToF : spv::OpConvertUToF;
  }
  if (from_float) return to_signed ? spv::OpConvertFToS : spv::OpConvertFToU;
  if (saturates && to_signed != call.is_signed) return to_signed ? spv::OpSatConvertUToS : spv::OpSatConvertSToU;
  return call.is_signed ? spv::OpSConvert : spv::OpUConvert;
}

Inst* TranslateConversion(const LibraryCall& call, std::string_view target) {
  if (!call.Fits("nn") || Lanes(call.type()) != Lanes(call.arg(0)->type())) return nullptr;
  const std::optional<spv::FPRoundingMode> rounding = TakeRounding(target);
  const bool saturates = TakeSuffix(target, "_sat");
  const spv::Op op = ConversionOp(call, !target.starts_with('u'), saturates);
  const bool changes_sign = op == spv::OpSatConvertUToS || op == spv::OpSatConvertSToU;
  Inst* source = call.arg(0);
  if (call.type() == source->type() && !changes_sign) return source;
  Inst* result = call.builder.Emit(op, call.type(), {source});
  if (saturates && !changes_sign) call.module.Decorate(result, spv::DecorationSaturatedConversion);
  if (rounding && (IsFloat(ScalarOf(call.type())) || IsFloat(ScalarOf(source->type())))) {
    call.module.Decorate(result, spv::DecorationFPRoundingMode, {Lit(*rounding)});
  }
  return result;
}

Inst* TranslateReduction(const LibraryCall& call) {
  Builder& builder = call.builder;
  if (call.name == "dot" && call.Fits("nnn") && IsFloat(call.type())) {
    return builder.Emit(IsVector(call.arg(0)->type()) ? spv::OpDot : spv::OpFMul, call.type(), call.args());
  }
  if ((call.name != "any" && call.name != "all") || !call.Fits("in")) return nullptr;
  Inst* value = call.arg(0);
  Inst* signs = builder.Compare(spv::OpSLessThan, value, call.module.Null(value->type()));
  if (!IsVector(signs->type())) return call.FromTruth(signs);
  return call.FromTruth(builder.Emit(call.name == "any" ? spv::OpAny : spv::OpAll, call.module.BoolType(), {signs}));
}

}  // namespace

Inst* TranslateMathCall(const LibraryCall& call) {
  std::string_view name = call.name;
  if (const Named* test = std::ranges::find(kPredicates, name, &Named::name);
      test != std::end(kPredicates) && call.Fits(test->signature)) {
    Inst* type = call.module.VectorType(call.module.BoolType(), Lanes(call.type()));
    return call.FromTruth(call.builder.Emit(test->op, type, call.args()));
  }
  if (const Named* bits = std::ranges::find(kBitOperations, name, &Named::name);
      bits != std::end(kBitOperations) && call.Fits(bits->signature)) {
    return call.builder.Emit(bits->op, call.type(), call.args());
  }
  if (TakePrefix(name, "convert_")) return TranslateConversion(call, name);
  if (Inst* reduction = TranslateReduction(call)) return reduction;
  TakePrefix(name, "__spirv_ocl_");
  return TranslateStandard(call, name.substr(0, name.find("_R")));
}

}  // namespace spvlegal
