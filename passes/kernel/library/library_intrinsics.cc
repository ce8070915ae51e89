// LLVM's intrinsics, which its translators leave as imports when they have no instruction for them.
#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/query.h"
#include "passes/kernel/library/library_call.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal {
namespace {

struct Intrinsic {
  std::string_view name;
  std::string_view signature;
  OpenCLLIB::Entrypoints instruction;
};

constexpr Intrinsic kOnFloats[] = {
    {"acos", "n=", OpenCLLIB::Acos},      {"asin", "n=", OpenCLLIB::Asin},    {"atan", "n=", OpenCLLIB::Atan},
    {"atan2", "n==", OpenCLLIB::Atan2},   {"ceil", "n=", OpenCLLIB::Ceil},    {"copysign", "n==", OpenCLLIB::Copysign},
    {"cos", "n=", OpenCLLIB::Cos},        {"cosh", "n=", OpenCLLIB::Cosh},    {"exp", "n=", OpenCLLIB::Exp},
    {"exp10", "n=", OpenCLLIB::Exp10},    {"exp2", "n=", OpenCLLIB::Exp2},    {"fabs", "n=", OpenCLLIB::Fabs},
    {"floor", "n=", OpenCLLIB::Floor},    {"fma", "n===", OpenCLLIB::Fma},    {"fmuladd", "n===", OpenCLLIB::Mad},
    {"ldexp", "n=n", OpenCLLIB::Ldexp},   {"log", "n=", OpenCLLIB::Log},      {"log10", "n=", OpenCLLIB::Log10},
    {"log2", "n=", OpenCLLIB::Log2},      {"maxnum", "n==", OpenCLLIB::Fmax}, {"minnum", "n==", OpenCLLIB::Fmin},
    {"nearbyint", "n=", OpenCLLIB::Rint}, {"pow", "n==", OpenCLLIB::Pow},     {"powi", "n=i", OpenCLLIB::Pown},
    {"rint", "n=", OpenCLLIB::Rint},      {"round", "n=", OpenCLLIB::Round},  {"roundeven", "n=", OpenCLLIB::Rint},
    {"sin", "n=", OpenCLLIB::Sin},        {"sinh", "n=", OpenCLLIB::Sinh},    {"sqrt", "n=", OpenCLLIB::Sqrt},
    {"tan", "n=", OpenCLLIB::Tan},        {"tanh", "n=", OpenCLLIB::Tanh},    {"trunc", "n=", OpenCLLIB::Trunc},
};

// The flag of some only allows a result to be poison.
constexpr Intrinsic kOnIntegers[] = {
    {"abs", "n=b", OpenCLLIB::SAbs},          {"ctlz", "n=b", OpenCLLIB::Clz},
    {"ctpop", "n=", OpenCLLIB::Popcount},     {"cttz", "n=b", OpenCLLIB::Ctz},
    {"sadd_sat", "n==", OpenCLLIB::SAdd_sat}, {"smax", "n==", OpenCLLIB::SMax},
    {"smin", "n==", OpenCLLIB::SMin},         {"ssub_sat", "n==", OpenCLLIB::SSub_sat},
    {"uadd_sat", "n==", OpenCLLIB::UAdd_sat}, {"umax", "n==", OpenCLLIB::UMax},
    {"umin", "n==", OpenCLLIB::UMin},         {"usub_sat", "n==", OpenCLLIB::USub_sat},
};

bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }

// f32, i64, v4f16, or p4 for a pointer.
bool IsTypeName(std::string_view text) {
  if (TakePrefix(text, "v")) text.remove_prefix(std::min(text.find_first_not_of("0123456789"), text.size()));
  return (TakePrefix(text, "f") || TakePrefix(text, "i") || TakePrefix(text, "p")) && !text.empty() &&
         std::ranges::all_of(text, IsDigit);
}

Inst* TranslateStandard(const LibraryCall& call, std::span<const Intrinsic> table) {
  const auto found = std::ranges::find(table, call.name, &Intrinsic::name);
  if (found == table.end() || !call.Fits(found->signature)) return nullptr;
  const uint32_t width = BitWidth(call.type());
  if (width < 8 || width > 64 || !std::has_single_bit(width)) return nullptr;
  std::vector<Operand> operands = {call.module.InstructionSet("OpenCL.std"), Lit(found->instruction)};
  for (uint32_t i = 0; i < call.count() - (found->signature.ends_with('b') ? 1 : 0); ++i) {
    Inst* argument = call.arg(i);
    if (argument->type() != call.type()) {
      // An exponent.
      if (!IsInt(ScalarOf(argument->type())) || BitWidth(argument->type()) != 32) return nullptr;
      if (IsInt(argument->type())) {
        argument = call.builder.Splat(call.module.VectorType(argument->type(), Lanes(call.type())), argument);
      }
    }
    operands.emplace_back(argument);
  }
  return call.builder.Emit(spv::OpExtInst, call.type(), operands);
}

// Each class is a range of bit patterns. The mask has a bit for signalling and for quiet NaNs, and then for infinite,
// normal, subnormal and zero values, negative ones first, and positive ones in reverse.
Inst* TestClass(const LibraryCall& call) {
  if (!call.Fits("?ni") || !IsBool(ScalarOf(call.type()))) return nullptr;
  Inst* type = call.arg(0)->type();
  const std::optional<uint64_t> mask = ConstantBits(call.arg(1));
  const uint32_t width = BitWidth(type);
  const bool is_ieee =
      IsFloat(ScalarOf(type)) && ScalarOf(type)->size() == 1 && (width == 16 || width == 32 || width == 64);
  if (!mask || !is_ieee || Lanes(type) != Lanes(call.type())) return nullptr;
  const uint32_t fraction_bits = width == 64 ? 52 : (width == 32 ? 23 : 10);
  const uint64_t sign = uint64_t{1} << (width - 1);
  const uint64_t normal = uint64_t{1} << fraction_bits;
  const uint64_t infinity = sign - normal;
  const uint64_t quiet = infinity + normal / 2;

  Builder& builder = call.builder;
  Inst* bits = builder.Bitcast(call.module.VectorType(call.module.IntType(width), Lanes(type)), call.arg(0));
  Inst* result = call.module.Bool(false, call.type());
  const auto test = [&](uint32_t bit, uint64_t first, uint64_t count) {
    if ((*mask >> bit & 1) == 0) return;
    Inst* is_within = builder.Compare(spv::OpULessThan, builder.Binary(spv::OpISub, bits, first),
                                      call.module.Int(bits->type(), count));
    result = builder.Binary(spv::OpLogicalOr, result, is_within);
  };
  for (const uint64_t base : {sign, uint64_t{0}}) {
    const bool is_negative = base != 0;
    test(0, base + infinity + 1, quiet - infinity - 1);
    test(1, base + quiet, sign - quiet);
    test(is_negative ? 2 : 9, base + infinity, 1);
    test(is_negative ? 3 : 8, base + normal, infinity - normal);
    test(is_negative ? 4 : 7, base + 1, normal - 1);
    test(is_negative ? 5 : 6, base, 1);
  }
  return result;
}

}  // namespace

std::string IntrinsicName(std::string_view symbol) {
  if (!TakePrefix(symbol, "llvm.") && !TakePrefix(symbol, "spirv.llvm_")) return {};
  std::string name(symbol);
  std::ranges::replace(name, '.', '_');
  for (size_t last = name.rfind('_'); last != std::string::npos && IsTypeName(name.substr(last + 1));
       last = name.rfind('_')) {
    name.resize(last);
  }
  return name;
}

Inst* TranslateIntrinsicCall(const LibraryCall& call) {
  if (call.name == "is_fpclass") return TestClass(call);
  if (Inst* result = TranslateIntrinsicFormula(call)) return result;
  return IsFloat(ScalarOf(call.type())) ? TranslateStandard(call, kOnFloats) : TranslateStandard(call, kOnIntegers);
}

}  // namespace spvlegal
