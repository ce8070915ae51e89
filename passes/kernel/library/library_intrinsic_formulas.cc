// LLVM's intrinsics for which OpenCL's library has no one function.
#include <bit>
#include <string_view>
#include <vector>

#include "core/ir/query.h"
#include "passes/kernel/library/library_call.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal {
namespace {

// OpenCL's functions take no other widths.
bool HasLibraryWidth(const Inst* type) {
  return BitWidth(type) >= 8 && BitWidth(type) <= 64 && std::has_single_bit(BitWidth(type));
}

Inst* OpenCl(const LibraryCall& call, OpenCLLIB::Entrypoints function, std::vector<Operand> arguments) {
  Inst* type = arguments.front().id()->type();
  arguments.insert(arguments.begin(), {call.module.InstructionSet("OpenCL.std"), Lit(function)});
  return call.builder.Emit(spv::OpExtInst, type, arguments);
}

bool IsPair(const Inst* type, const Inst* first) {
  return IsStruct(type) && type->size() == 2 && PartType(type, 0) == first && Lanes(PartType(type, 1)) == Lanes(first);
}

Inst* WithOverflow(const LibraryCall& call) {
  std::string_view name = call.name;
  if (!TakeSuffix(name, "_with_overflow") || !call.Fits("?nn")) return nullptr;
  Inst* a = call.arg(0);
  Inst* b = call.arg(1);
  Inst* type = a->type();
  const bool is_signed = TakePrefix(name, "s");
  if (!IsInt(ScalarOf(type)) || b->type() != type || !IsPair(call.type(), type) ||
      !IsBool(ScalarOf(PartType(call.type(), 1))) || (!is_signed && !TakePrefix(name, "u"))) {
    return nullptr;
  }
  Builder& builder = call.builder;
  Inst* zero = call.module.Null(type);
  if (name == "mul" && HasLibraryWidth(type)) {
    Inst* low = builder.Binary(spv::OpIMul, a, b);
    Inst* high = OpenCl(call, is_signed ? OpenCLLIB::SMul_hi : OpenCLLIB::UMul_hi, {a, b});
    Inst* extension = is_signed ? builder.Binary(spv::OpShiftRightArithmetic, low, BitWidth(type) - 1) : zero;
    return builder.Construct(call.type(), {low, builder.Compare(spv::OpINotEqual, high, extension)});
  }
  if (name != "add" && name != "sub") return nullptr;
  Inst* result = builder.Binary(name == "add" ? spv::OpIAdd : spv::OpISub, a, b);
  // Without overflow the result lies on the side of `a` that the sign of `b` says.
  const spv::Op less = is_signed ? spv::OpSLessThan : spv::OpULessThan;
  Inst* goes_back = name == "add" ? builder.Compare(less, result, a) : builder.Compare(less, a, result);
  Inst* overflows =
      is_signed ? builder.Binary(spv::OpLogicalNotEqual, goes_back, builder.Compare(less, b, zero)) : goes_back;
  return builder.Construct(call.type(), {result, overflows});
}

Inst* OnIntegers(const LibraryCall& call) {
  if (!IsInt(ScalarOf(call.type()))) return nullptr;
  Builder& builder = call.builder;
  if (call.name == "bitreverse" && call.Fits("n=")) return builder.Unary(spv::OpBitReverse, call.arg(0));
  if ((call.name != "scmp" && call.name != "ucmp") || !call.Fits("nnn")) return nullptr;
  if (call.arg(0)->type() != call.arg(1)->type() || !IsInt(ScalarOf(call.arg(0)->type()))) return nullptr;
  const spv::Op less = call.name == "scmp" ? spv::OpSLessThan : spv::OpULessThan;
  Inst* is_less = builder.Compare(less, call.arg(0), call.arg(1));
  Inst* is_greater = builder.Compare(less, call.arg(1), call.arg(0));
  Inst* unless_less = builder.Select(is_greater, call.module.Int(call.type(), 1), call.module.Null(call.type()));
  return builder.Select(is_less, call.module.Int(call.type(), ~uint64_t{0}), unless_less);
}

Inst* ToInteger(const LibraryCall& call) {
  if (!call.Fits("nn") || !IsInt(ScalarOf(call.type())) || !IsFloat(ScalarOf(call.arg(0)->type()))) return nullptr;
  const bool is_round = call.name == "lround" || call.name == "llround";
  if (is_round || call.name == "lrint" || call.name == "llrint") {
    Inst* rounded = OpenCl(call, is_round ? OpenCLLIB::Round : OpenCLLIB::Rint, {call.arg(0)});
    return call.builder.Emit(spv::OpConvertFToS, call.type(), {rounded});
  }
  if ((call.name != "fptosi_sat" && call.name != "fptoui_sat") || !HasLibraryWidth(call.type())) return nullptr;
  const spv::Op op = call.name == "fptosi_sat" ? spv::OpConvertFToS : spv::OpConvertFToU;
  Inst* result = call.builder.Emit(op, call.type(), {call.arg(0)});
  call.module.Decorate(result, spv::DecorationSaturatedConversion);
  return result;
}

// IEEE 754's minimum and minimumNumber, and their opposites. Unlike fmin they put -0 below +0.
Inst* Extreme(const LibraryCall& call) {
  std::string_view name = call.name;
  const bool drops_nan = TakeSuffix(name, "num");
  if ((name != "minimum" && name != "maximum") || !call.Fits("n==") || !IsFloat(ScalarOf(call.type()))) return nullptr;
  Builder& builder = call.builder;
  Inst* a = call.arg(0);
  Inst* b = call.arg(1);
  Inst* bits = call.module.VectorType(call.module.IntType(BitWidth(call.type())), Lanes(call.type()));
  Inst* of_equals = builder.Binary(name == "minimum" ? spv::OpBitwiseOr : spv::OpBitwiseAnd, builder.Bitcast(bits, a),
                                   builder.Bitcast(bits, b));
  Inst* result = OpenCl(call, name == "minimum" ? OpenCLLIB::Fmin : OpenCLLIB::Fmax, {a, b});
  result = builder.Select(builder.Compare(spv::OpFOrdEqual, a, b), builder.Bitcast(call.type(), of_equals), result);
  if (drops_nan) return result;
  Inst* has_nan = builder.Compare(spv::OpUnordered, a, b);
  return builder.Select(has_nan, builder.Binary(spv::OpFAdd, a, b), result);
}

// OpenCL's function gives the second result through a pointer.
Inst* TwoResults(const LibraryCall& call) {
  const bool is_frexp = call.name == "frexp";
  if ((!is_frexp && call.name != "modf" && call.name != "sincos") || !call.Fits("?n")) return nullptr;
  Inst* type = call.arg(0)->type();
  if (!IsFloat(ScalarOf(type)) || !IsPair(call.type(), type)) return nullptr;
  Inst* second = call.builder.Local(PartType(call.type(), 1));
  const OpenCLLIB::Entrypoints on_floats = call.name == "modf" ? OpenCLLIB::Modf : OpenCLLIB::Sincos;
  Inst* first = OpenCl(call, is_frexp ? OpenCLLIB::Frexp : on_floats, {call.arg(0), second});
  return call.builder.Construct(call.type(), {first, call.builder.Load(second)});
}

Inst* OnMemory(const LibraryCall& call) {
  std::string_view name = call.name;
  TakeSuffix(name, "_inline");
  const bool is_copy = (name == "memcpy" || name == "memmove") && call.Fits("vppib");
  if (!is_copy && (name != "memset" || !call.Fits("vpiib"))) return nullptr;
  Builder& builder = call.builder;
  Inst* size = call.arg(2);
  const Lit access(ConstantBits(call.arg(3)) == 0U ? spv::MemoryAccessMaskNone : spv::MemoryAccessVolatileMask);
  if (is_copy) return builder.Emit(spv::OpCopyMemorySized, nullptr, {call.arg(0), call.arg(1), size, access});
  Inst* bytes = builder.CastPointer(call.arg(0), call.arg(1)->type());
  Inst* store = nullptr;
  builder.For(call.module.Null(size->type()), size, call.module.Int(size->type(), 1), [&](Inst* i) {
    Inst* byte = builder.Emit(spv::OpPtrAccessChain, bytes->type(), {bytes, i});
    store = builder.Emit(spv::OpStore, nullptr, {byte, call.arg(1), access});
  });
  return store;
}

}  // namespace

Inst* TranslateIntrinsicFormula(const LibraryCall& call) {
  for (const auto family : {WithOverflow, OnIntegers, ToInteger, Extreme, TwoResults, OnMemory}) {
    if (Inst* result = family(call)) return result;
  }
  return nullptr;
}

}  // namespace spvlegal
