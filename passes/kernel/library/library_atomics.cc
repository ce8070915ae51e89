// Atomics of OpenCL 1.x and of C11, barriers and fences.
#include <algorithm>
#include <string_view>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/kernel/library/library_call.h"

namespace spvlegal {
namespace {

// The arguments that follow the pointer: of a store or an update, and of a compare-exchange.
enum : uint8_t { kValue = 1, kExpected = 1, kDesired };

struct Update {
  std::string_view name;
  spv::Op on_unsigned;
  spv::Op on_signed;
  spv::Op on_float;
};

constexpr Update kUpdates[] = {
    {"add", spv::OpAtomicIAdd, spv::OpAtomicIAdd, spv::OpAtomicFAddEXT},
    {"sub", spv::OpAtomicISub, spv::OpAtomicISub, spv::OpAtomicFAddEXT},
    {"min", spv::OpAtomicUMin, spv::OpAtomicSMin, spv::OpAtomicFMinEXT},
    {"max", spv::OpAtomicUMax, spv::OpAtomicSMax, spv::OpAtomicFMaxEXT},
    {"and", spv::OpAtomicAnd, spv::OpAtomicAnd, spv::OpNop},
    {"or", spv::OpAtomicOr, spv::OpAtomicOr, spv::OpNop},
    {"xor", spv::OpAtomicXor, spv::OpAtomicXor, spv::OpNop},
    {"xchg", spv::OpAtomicExchange, spv::OpAtomicExchange, spv::OpAtomicExchange},
    {"exchange", spv::OpAtomicExchange, spv::OpAtomicExchange, spv::OpAtomicExchange},
};

// The declaration of an import often has a pointer to bytes.
Inst* PointerTo(const LibraryCall& call, Inst* pointee, uint32_t position = 0) {
  Inst* pointer = call.arg(position);
  return call.builder.Bitcast(call.module.PointerType(StorageOf(pointer->type()), pointee), pointer);
}

Inst* EmitUpdate(const LibraryCall& call, std::string_view name, Inst* scope, uint32_t ordering) {
  const Update* update = std::ranges::find(kUpdates, name, &Update::name);
  if (update == std::end(kUpdates) || !call.Fits("np=|ii") || IsVector(call.type())) return nullptr;
  const spv::Op on_integer = call.is_signed ? update->on_signed : update->on_unsigned;
  const spv::Op op = IsFloat(call.type()) ? update->on_float : on_integer;
  if (op == spv::OpNop) return nullptr;
  Inst* value =
      IsFloat(call.type()) && name == "sub" ? call.builder.Unary(spv::OpFNegate, call.arg(kValue)) : call.arg(kValue);
  return call.builder.Emit(op, call.type(), {PointerTo(call, call.type()), scope, call.module.U32(ordering), value});
}

Inst* TranslateRelaxed(const LibraryCall& call, std::string_view name) {
  Inst* scope = call.module.U32(spv::ScopeDevice);
  Inst* relaxed = call.module.U32(spv::MemorySemanticsMaskNone);
  if ((name == "inc" || name == "dec") && call.Fits("ip")) {
    return call.builder.Emit(name == "inc" ? spv::OpAtomicIIncrement : spv::OpAtomicIDecrement, call.type(),
                             {PointerTo(call, call.type()), scope, relaxed});
  }
  if (name == "cmpxchg" && call.Fits("ip==")) {
    return call.builder.Emit(
        spv::OpAtomicCompareExchange, call.type(),
        {PointerTo(call, call.type()), scope, relaxed, relaxed, call.arg(kDesired), call.arg(kExpected)});
  }
  return EmitUpdate(call, name, scope, spv::MemorySemanticsMaskNone);
}

// It compares bits, and leaves what it found in `*expected`.
Inst* EmitCompareExchange(const LibraryCall& call) {
  Builder& builder = call.builder;
  Inst* type = call.module.IntType(BitWidth(call.arg(kDesired)->type()));
  Inst* place = PointerTo(call, type, 1);
  Inst* expected = builder.Load(place);
  Inst* found = builder.Emit(spv::OpAtomicCompareExchange, type,
                             {PointerTo(call, type), call.Scope(5), call.module.U32(call.Ordering(3)),
                              call.module.U32(call.Ordering(4)), builder.Bitcast(type, call.arg(kDesired)), expected});
  Inst* differs = builder.Compare(spv::OpINotEqual, found, expected);
  builder.If(differs, [&] { builder.Store(place, found); });
  return call.FromTruth(builder.Unary(spv::OpLogicalNot, differs));
}

Inst* TranslateC11(const LibraryCall& call, std::string_view name) {
  Module& module = call.module;
  Builder& builder = call.builder;
  TakeSuffix(name, "_explicit");
  const auto access = [&](spv::Op op, Inst* result, Inst* pointee) {
    return builder.Emit(op, result, {PointerTo(call, pointee), call.Scope(2), module.U32(call.Ordering(1))});
  };
  if (name == "init" && call.Fits("vpn"))
    return builder.Store(PointerTo(call, call.arg(kValue)->type()), call.arg(kValue));
  if (name == "load" && call.Fits("np|ii")) return access(spv::OpAtomicLoad, call.type(), call.type());
  if (name == "store" && call.Fits("vpn|ii")) {
    return builder.Emit(
        spv::OpAtomicStore, nullptr,
        {PointerTo(call, call.arg(kValue)->type()), call.Scope(3), module.U32(call.Ordering(2)), call.arg(kValue)});
  }
  if (name == "flag_clear" && call.Fits("vp|ii")) return access(spv::OpAtomicFlagClear, nullptr, module.U32Type());
  if (name == "flag_test_and_set" && call.Fits("bp|ii")) {
    return call.FromTruth(access(spv::OpAtomicFlagTestAndSet, module.BoolType(), module.U32Type()));
  }
  if (name == "compare_exchange_strong" || name == "compare_exchange_weak") {
    return call.Fits("bppn|iii") && !IsVector(call.arg(kDesired)->type()) ? EmitCompareExchange(call) : nullptr;
  }
  if (TakePrefix(name, "fetch_") || name == "exchange") return EmitUpdate(call, name, call.Scope(3), call.Ordering(2));
  return TranslateRelaxed(call, name);
}

// CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE and CLK_IMAGE_MEM_FENCE, from the first argument.
Inst* FenceSemantics(const LibraryCall& call, uint32_t ordering) {
  const uint64_t flags = ConstantBits(call.arg(0)).value_or(7);
  uint32_t semantics = ordering;
  if ((flags & 1) != 0) semantics |= spv::MemorySemanticsWorkgroupMemoryMask;
  if ((flags & 2) != 0) semantics |= spv::MemorySemanticsCrossWorkgroupMemoryMask;
  if ((flags & 4) != 0) semantics |= spv::MemorySemanticsImageMemoryMask;
  return call.module.U32(semantics);
}

Inst* TranslateBarrier(const LibraryCall& call) {
  if (!call.Fits("vi|ii")) return nullptr;
  const std::string_view name = call.name;
  Inst* group = call.module.U32(name == "sub_group_barrier" ? spv::ScopeSubgroup : spv::ScopeWorkgroup);
  if (name == "barrier" || name == "work_group_barrier" || name == "sub_group_barrier") {
    return call.builder.Emit(spv::OpControlBarrier, nullptr,
                             {group, call.count() > 1 ? call.Scope(1) : group,
                              FenceSemantics(call, spv::MemorySemanticsAcquireReleaseMask)});
  }
  const auto fence = [&](Inst* scope, uint32_t ordering) {
    return call.builder.Emit(spv::OpMemoryBarrier, nullptr, {scope, FenceSemantics(call, ordering)});
  };
  if (name == "mem_fence") return fence(group, spv::MemorySemanticsAcquireReleaseMask);
  if (name == "read_mem_fence") return fence(group, spv::MemorySemanticsAcquireMask);
  if (name == "write_mem_fence") return fence(group, spv::MemorySemanticsReleaseMask);
  return name == "atomic_work_item_fence" ? fence(call.Scope(2), call.Ordering(1)) : nullptr;
}

}  // namespace

Inst* TranslateAtomicCall(const LibraryCall& call) {
  if (Inst* barrier = TranslateBarrier(call)) return barrier;
  std::string_view name = call.name;
  if (TakePrefix(name, "atomic_")) return TranslateC11(call, name);
  return TakePrefix(name, "atom_") ? TranslateRelaxed(call, name) : nullptr;
}

}  // namespace spvlegal
