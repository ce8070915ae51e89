#include "passes/pointers/forms/expand_atomics.h"

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

// What the atomic leaves in memory; null if it only reads.
Inst* NewValue(Builder& b, const Inst* atomic, Inst* old) {
  const auto binary = [&](spv::Op op) { return b.Binary(op, old, AtomicOp(atomic).value()); };
  const auto extreme = [&](GLSLstd450 op) { return b.Glsl(op, old->type(), {old, AtomicOp(atomic).value()}); };
  switch (atomic->op()) {
    case spv::OpAtomicStore:
    case spv::OpAtomicExchange: return AtomicOp(atomic).value();
    case spv::OpAtomicCompareExchange:
    case spv::OpAtomicCompareExchangeWeak:
      return b.Select(b.Compare(spv::OpIEqual, old, AtomicOp(atomic).comparator()), AtomicOp(atomic).value(), old);
    case spv::OpAtomicIIncrement: return b.Binary(spv::OpIAdd, old, 1);
    case spv::OpAtomicIDecrement: return b.Binary(spv::OpISub, old, 1);
    case spv::OpAtomicIAdd: return binary(spv::OpIAdd);
    case spv::OpAtomicISub: return binary(spv::OpISub);
    case spv::OpAtomicAnd: return binary(spv::OpBitwiseAnd);
    case spv::OpAtomicOr: return binary(spv::OpBitwiseOr);
    case spv::OpAtomicXor: return binary(spv::OpBitwiseXor);
    case spv::OpAtomicFAddEXT: return binary(spv::OpFAdd);
    case spv::OpAtomicSMin: return extreme(GLSLstd450SMin);
    case spv::OpAtomicUMin: return extreme(GLSLstd450UMin);
    case spv::OpAtomicSMax: return extreme(GLSLstd450SMax);
    case spv::OpAtomicUMax: return extreme(GLSLstd450UMax);
    case spv::OpAtomicFMinEXT: return extreme(GLSLstd450NMin);
    case spv::OpAtomicFMaxEXT: return extreme(GLSLstd450NMax);
    default: return nullptr;
  }
}

}  // namespace

void ExpandPrivateAtomics(Builder& builder, Layout& layout, std::vector<Access>& accesses) {
  for (size_t i = 0, count = accesses.size(); i < count; ++i) {
    Inst* atomic = accesses[i].inst;
    const bool is_flag = atomic->op() == spv::OpAtomicFlagTestAndSet || atomic->op() == spv::OpAtomicFlagClear;
    if (accesses[i].kind != AccessKind::kAtomic || is_flag) continue;
    Inst* type = accesses[i].shape.type;
    const Lit aligned(spv::MemoryAccessAlignedMask);
    const Lit alignment(layout.Alignment(type));
    Inst* old = builder.Before(atomic).Emit(spv::OpLoad, type, {AccessedPointer(atomic), aligned, alignment});
    accesses[i].inst = old;
    accesses[i].kind = AccessKind::kLoad;
    if (Inst* value = NewValue(builder, atomic, old)) {
      Access store = accesses[i];
      store.inst = builder.Emit(spv::OpStore, nullptr, {AccessedPointer(atomic), value, aligned, alignment});
      store.kind = AccessKind::kStore;
      accesses.push_back(store);
    }
    if (atomic->type()) {
      builder.Replace(atomic, old);
    } else {
      atomic->Erase();
    }
  }
}

Inst* ExpandAtomicOnPart(Builder& builder, Inst* atomic, Inst* type, Inst* cell, Inst* shift) {
  Module& module = builder.module();
  Inst* cell_type = Pointee(cell->type());
  Inst* bits_type = module.IntType(BitWidth(type));
  const auto part_of = [&](Inst* whole) {
    return builder.Bitcast(type, builder.ResizeInt(bits_type, builder.Binary(spv::OpShiftRightLogical, whole, shift)));
  };
  Inst* relaxed = module.U32(spv::MemorySemanticsMaskNone);
  const bool only_reads = atomic->op() == spv::OpAtomicLoad;
  Inst* first = builder.Emit(spv::OpAtomicLoad, cell_type,
                             {cell, AtomicOp(atomic).scope(), only_reads ? AtomicOp(atomic).semantics() : relaxed});
  const auto try_once = [&](std::span<Inst*> carried) {
    Inst* old = part_of(carried[0]);
    Inst* bits = builder.Bitcast(bits_type, NewValue(builder, atomic, old));
    Inst* change =
        builder.ResizeInt(cell_type, builder.Binary(spv::OpBitwiseXor, bits, builder.Bitcast(bits->type(), old)));
    Inst* wanted =
        builder.Binary(spv::OpBitwiseXor, carried[0], builder.Binary(spv::OpShiftLeftLogical, change, shift));
    Inst* found =
        builder.Emit(spv::OpAtomicCompareExchange, cell_type,
                     {cell, AtomicOp(atomic).scope(), AtomicOp(atomic).semantics(), relaxed, wanted, carried[0]});
    carried[1] = builder.Compare(spv::OpINotEqual, found, carried[0]);
    carried[0] = found;
  };
  const auto has_failed = [](std::span<Inst* const> carried) { return carried[1]; };
  Inst* seen = only_reads ? first : builder.While({first, module.Bool(true)}, has_failed, try_once)[0];
  if (atomic->type()) {
    builder.Replace(atomic, part_of(seen));
  } else {
    atomic->Erase();
  }
  return first;
}

}  // namespace spvlegal
