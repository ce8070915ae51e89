// The part of Retyper that deals with loads and stores. Where memory keeps its types, an aggregate moves leaf by
// leaf and each leaf is converted on the spot: that is all that the 8- and 16-bit storage capabilities allow.
#include <algorithm>

#include "core/analysis/layout.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "passes/integers/retyper.h"

namespace spvlegal {

Inst* Retyper::RewriteAccess(Inst* inst) {
  Inst* pointer = Get(inst->arg(0));
  Inst* type = Pointee(inst->arg(0)->type());
  if (inst->op() == spv::OpCopyMemory) {
    StoreKept(inst, pointer, type, LoadKept(inst, Get(inst->arg(1)), type));
  } else if (Pointee(pointer->type()) == NewType(type)) {
    return Clone(inst);
  } else if (inst->op() == spv::OpLoad) {
    return LoadKept(inst, pointer, type);
  } else {
    StoreKept(inst, pointer, type, Get(inst->arg(1)));
  }
  inst->Erase();
  return inst;
}

// A load, or a store if `stored` is given, of a part of what `access` moves.
Inst* Retyper::EmitAccess(Inst* access, Inst* pointer, Inst* stored) {
  Inst* type = Pointee(pointer->type());
  MemoryOperands operands = access->op() != spv::OpCopyMemory ? MemoryOperandsOf(access)
                            : stored                          ? CopyOperandsOf(access).target
                                                              : CopyOperandsOf(access).source;
  operands.alignment = std::min(operands.alignment, context_.layout().Alignment(ScalarOf(type)));
  Inst* inst = SetMemoryOperands(module_, stored ? builder_.Store(pointer, stored) : builder_.Load(pointer), operands);
  if (access->arg(0)->Has(spv::DecorationNonUniform)) module_.Decorate(pointer, spv::DecorationNonUniform);
  return inst;
}

Inst* Retyper::LoadKept(Inst* access, Inst* pointer, Inst* type) {
  if (Pointee(pointer->type()) == NewType(type)) return EmitAccess(access, pointer, nullptr);
  if (!IsAggregate(type)) {
    if (Inst* value = FromMemory(EmitAccess(access, pointer, nullptr), StorageOf(pointer->type()))) return value;
    Refuse(access, "a load from the shader's interface", type);
    return module_.Undef(NewType(type));
  }
  Values parts(PartsToCopy(type));
  for (uint32_t i = 0; i < parts.size(); ++i) {
    parts[i] = LoadKept(access, builder_.AccessChain(pointer, {module_.U32(i)}), PartType(type, i));
  }
  return Gather(builder_, NewType(type), parts);
}

void Retyper::StoreKept(Inst* access, Inst* pointer, Inst* type, Inst* value) {
  if (Pointee(pointer->type()) == value->type()) {
    EmitAccess(access, pointer, value);
  } else if (IsAggregate(type)) {
    for (uint32_t i = 0, count = PartsToCopy(type); i < count; ++i) {
      Inst* part = builder_.Extract(value, i);
      StoreKept(access, builder_.AccessChain(pointer, {module_.U32(i)}), PartType(type, i), part);
    }
  } else if (Inst* converted = ToMemory(type, value, StorageOf(pointer->type()))) {
    EmitAccess(access, pointer, converted);
  } else {
    Refuse(access, "a store to the shader's interface", type);
  }
}

}  // namespace spvlegal
