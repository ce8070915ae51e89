#include "passes/kernel/library/instructions.h"

#include <span>
#include <string>
#include <vector>

#include "core/analysis/layout.h"
#include "core/analysis/type_predicate.h"
#include "core/grammar/grammar.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

// The feature of OpenCL that the instruction belongs to, if Vulkan has nothing like it.
std::string_view MissingFeature(spv::Op op) {
  const grammar::Entry* entry = op >= spv::OpReadPipe ? grammar::FindOp(op) : nullptr;
  if (!entry || entry->capabilities().empty()) return {};
  switch (entry->capabilities().front()) {
    case spv::CapabilityPipes:
    case spv::CapabilityPipeStorage: return "pipes";
    case spv::CapabilityDeviceEnqueue:
    case spv::CapabilitySubgroupDispatch: return "device-side enqueue";
    case spv::CapabilityNamedBarrier: return "named barriers";
    default: return {};
  }
}

Inst* PointerTo(Builder& builder, Inst* pointee, Inst* pointer) {
  return builder.Bitcast(builder.module().PointerType(StorageOf(pointer->type()), pointee), pointer);
}

bool IsNative(const PassOptions& options, const Inst* atomic) {
  const bool is_add = atomic->op() == spv::OpAtomicFAddEXT;
  switch (BitWidth(atomic->type())) {
    case 32: return options.Allows(is_add ? spv::CapabilityAtomicFloat32AddEXT : spv::CapabilityAtomicFloat32MinMaxEXT);
    case 64: return options.Allows(is_add ? spv::CapabilityAtomicFloat64AddEXT : spv::CapabilityAtomicFloat64MinMaxEXT);
    default: return true;  // Vulkan has no 16-bit integer atomics to build it from.
  }
}

// Tries to exchange the bits until no other invocation came in between.
Inst* EmitFloatUpdate(Builder& builder, const Inst* atomic) {
  Module& module = builder.module();
  Inst* type = atomic->type();
  Inst* bits = module.IntType(BitWidth(type));
  Inst* pointer = PointerTo(builder, bits, AtomicOp(atomic).pointer());
  Inst* relaxed = module.U32(spv::MemorySemanticsMaskNone);
  const auto combine = [&](Inst* old) {
    if (atomic->op() == spv::OpAtomicFAddEXT) return builder.Binary(spv::OpFAdd, old, AtomicOp(atomic).value());
    return builder.Glsl(atomic->op() == spv::OpAtomicFMinEXT ? GLSLstd450NMin : GLSLstd450NMax, type,
                        {old, AtomicOp(atomic).value()});
  };
  Inst* found = nullptr;
  builder.While(
      {builder.Emit(spv::OpAtomicLoad, bits, {pointer, AtomicOp(atomic).scope(), relaxed})},
      [&](std::span<Inst* const> expected) {
        Inst* wanted = builder.Bitcast(bits, combine(builder.Bitcast(type, expected[0])));
        found = builder.Emit(
            spv::OpAtomicCompareExchange, bits,
            {pointer, AtomicOp(atomic).scope(), AtomicOp(atomic).semantics(), relaxed, wanted, expected[0]});
        return builder.Compare(spv::OpINotEqual, found, expected[0]);
      },
      [&](std::span<Inst*> expected) { expected[0] = found; });
  return builder.Bitcast(type, found);
}

// A load, store or exchange of a float needs a device feature that one of an integer does not.
Inst* EmitOnBits(Builder& builder, const Inst* atomic) {
  Inst* type = atomic->type() ? atomic->type() : AtomicOp(atomic).value()->type();
  if (!IsFloat(type) || BitWidth(type) < 32) return nullptr;
  Inst* bits = builder.module().IntType(BitWidth(type));
  std::vector<Operand> operands = {PointerTo(builder, bits, AtomicOp(atomic).pointer()), AtomicOp(atomic).scope(),
                                   AtomicOp(atomic).semantics()};
  if (atomic->op() != spv::OpAtomicLoad) operands.emplace_back(builder.Bitcast(bits, AtomicOp(atomic).value()));
  Inst* result = builder.Emit(atomic->op(), atomic->type() ? bits : nullptr, operands);
  return atomic->type() ? builder.Bitcast(type, result) : result;
}

Inst* BitsOf(Builder& builder, Inst* value) {
  return builder.Bitcast(builder.module().IntType(BitWidth(value->type())), value);
}

// OpenCL C compares the bits of floats too.
Inst* EmitFloatCompareExchange(Builder& builder, const Inst* atomic) {
  Inst* wanted = BitsOf(builder, AtomicOp(atomic).value());
  Inst* expected = BitsOf(builder, AtomicOp(atomic).comparator());
  Inst* pointer = PointerTo(builder, wanted->type(), AtomicOp(atomic).pointer());
  Inst* found = builder.Emit(spv::OpAtomicCompareExchange, wanted->type(),
                             {pointer, AtomicOp(atomic).scope(), AtomicOp(atomic).semantics(),
                              AtomicOp(atomic).unequal_semantics(), wanted, expected});
  return builder.Bitcast(atomic->type(), found);
}

Inst* EmitFlag(Builder& builder, const Inst* atomic) {
  Module& module = builder.module();
  Inst* pointer = PointerTo(builder, module.U32Type(), AtomicOp(atomic).pointer());
  if (atomic->op() == spv::OpAtomicFlagClear) {
    return builder.Emit(spv::OpAtomicStore, nullptr,
                        {pointer, AtomicOp(atomic).scope(), AtomicOp(atomic).semantics(), module.U32(0)});
  }
  Inst* old = builder.Emit(spv::OpAtomicExchange, module.U32Type(),
                           {pointer, AtomicOp(atomic).scope(), AtomicOp(atomic).semantics(), module.U32(1)});
  return builder.Compare(spv::OpINotEqual, old, module.U32(0));
}

// The first lane is the lowest bit.
Inst* PackLanes(Builder& builder, Inst* type, Inst* lanes) {
  Module& module = builder.module();
  Inst* bits = module.U32(0);
  for (uint32_t i = 0; i < Lanes(lanes->type()); ++i) {
    bits = builder.Binary(spv::OpBitwiseOr, bits,
                          builder.Select(builder.Extract(lanes, i), module.U32(1U << i), module.U32(0)));
  }
  return builder.ResizeInt(type, bits);
}

Inst* UnpackLanes(Builder& builder, Inst* type, Inst* packed) {
  Module& module = builder.module();
  Inst* bits = builder.ResizeInt(module.U32Type(), packed);
  std::vector<Operand> lanes;
  for (uint32_t i = 0; i < Lanes(type); ++i) {
    lanes.emplace_back(
        builder.Compare(spv::OpINotEqual, builder.Binary(spv::OpBitwiseAnd, bits, 1U << i), module.U32(0)));
  }
  return builder.Construct(type, lanes);
}

// Null for any other cast.
Inst* CastBools(Builder& builder, Inst* cast) {
  Inst* from = SourceOf(cast);
  if (IsBitPerLane(from->type(), cast->type())) return PackLanes(builder.Before(cast), cast->type(), from);
  return IsBitPerLane(cast->type(), from->type()) ? UnpackLanes(builder.Before(cast), cast->type(), from) : nullptr;
}

// A bfloat16 is the upper half of a float, held in an integer. Null for other widths.
Inst* ConvertBfloat(Builder& builder, Inst* conversion) {
  Module& module = builder.module();
  Inst* source = SourceOf(conversion);
  Inst* type = conversion->type();
  const bool narrows = conversion->op() == spv::OpConvertFToBF16INTEL;
  if (BitWidth(source->type()) != (narrows ? 32 : 16) || BitWidth(type) != (narrows ? 16 : 32)) return nullptr;
  Inst* words = module.VectorType(module.U32Type(), Lanes(type));
  builder.Before(conversion);
  if (!narrows)
    return builder.Bitcast(type, builder.Binary(spv::OpShiftLeftLogical, builder.ResizeInt(words, source), 16));
  Inst* bits = builder.Bitcast(words, source);
  Inst* upper = builder.Binary(spv::OpShiftRightLogical, bits, 16);
  // To the nearest, and a tie to the even one. That could carry a NaN into infinity, so it is made quiet instead.
  Inst* bias = builder.Binary(spv::OpIAdd, builder.Binary(spv::OpBitwiseAnd, upper, 1), 0x7FFF);
  Inst* rounded = builder.Binary(spv::OpShiftRightLogical, builder.Binary(spv::OpIAdd, bits, bias), 16);
  Inst* magnitude = builder.Binary(spv::OpBitwiseAnd, bits, 0x7FFFFFFF);
  Inst* is_nan = builder.Compare(spv::OpUGreaterThan, magnitude, module.Int(words, 0x7F800000));
  return builder.ResizeInt(type, builder.Select(is_nan, builder.Binary(spv::OpBitwiseOr, upper, 0x40), rounded));
}

// Null if the instruction stays.
Inst* Lower(PassContext& context, Builder& builder, Inst* inst) {
  Module& module = context.module();
  switch (inst->op()) {
    case spv::OpSizeOf: return module.Int(inst->type(), context.layout().PaddedSize({Pointee(SourceOf(inst)->type())}));
    case spv::OpBitcast: return CastBools(builder, inst);
    case spv::OpConvertFToBF16INTEL:
    case spv::OpConvertBF16ToFINTEL: return ConvertBfloat(builder, inst);
    case spv::OpAtomicFlagTestAndSet:
    case spv::OpAtomicFlagClear: return EmitFlag(builder.Before(inst), inst);
    case spv::OpAtomicLoad:
    case spv::OpAtomicStore:
    case spv::OpAtomicExchange: return EmitOnBits(builder.Before(inst), inst);
    case spv::OpAtomicCompareExchange:
    case spv::OpAtomicCompareExchangeWeak:
      if (IsFloat(inst->type())) return EmitFloatCompareExchange(builder.Before(inst), inst);
      if (inst->op() == spv::OpAtomicCompareExchange) return nullptr;
      return builder.Before(inst).Emit(spv::OpAtomicCompareExchange, inst->type(), inst->operands());
    case spv::OpIEqual: {
      // The verifier lets floats through only after a compare-exchange.
      if (!IsFloat(BinaryOp(inst).left()->type())) return nullptr;
      Inst* found = BitsOf(builder.Before(inst), BinaryOp(inst).left());
      return builder.Compare(spv::OpIEqual, found, BitsOf(builder, BinaryOp(inst).right()));
    }
    case spv::OpAtomicFAddEXT:
    case spv::OpAtomicFMinEXT:
    case spv::OpAtomicFMaxEXT:
      return !IsFloat(inst->type()) || IsNative(context.options(), inst) ? nullptr
                                                                         : EmitFloatUpdate(builder.Before(inst), inst);
    default: return nullptr;
  }
}

}  // namespace

bool LowerKernelInstructions(PassContext& context) {
  Module& module = context.module();
  Builder builder(module);
  bool changed = false;
  module.ForEachInst([&](Inst* inst) {
    if (const std::string_view feature = MissingFeature(inst->op()); !feature.empty()) {
      context.Error(Code::kUnsupported, inst, "Vulkan has no " + std::string(feature));
    } else if (Inst* value = Lower(context, builder, inst)) {
      builder.Replace(inst, value);
      changed = true;
    }
  });
  return changed;
}

}  // namespace spvlegal
