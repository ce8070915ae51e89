// The part of Retyper that deals with loads and stores. Where memory keeps its types, an aggregate moves leaf by
// leaf and each leaf is converted on the spot: that is all that the 8- and 16-bit storage capabilities allow.
#include <algorithm>

#include "core/analysis/layout.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/split_access.h"
#include "passes/integers/retyper.h"

namespace spvlegal {

Inst* Retyper::RewriteAccess(Inst* inst) {
  Inst* pointer = Get(AccessedPointer(inst));
  Inst* type = Pointee(AccessedPointer(inst)->type());
  if (inst->op() == spv::OpCopyMemory) {
    StoreKept(inst, pointer, LoadKept(inst, Get(CopyOp(inst).source()), type));
  } else if (Pointee(pointer->type()) == NewType(type)) {
    return Clone(inst);
  } else if (inst->op() == spv::OpLoad) {
    return LoadKept(inst, pointer, type);
  } else {
    StoreKept(inst, pointer, Get(StoreOp(inst).value()));
  }
  inst->Erase();
  return inst;
}

// Gives `part`, a load or a store, what the whole `access` asks for on that side.
Inst* Retyper::Inherit(Inst* part, const Inst* access) {
  Inst* pointer = AccessedPointer(part);
  MemoryOperands operands = access->op() != spv::OpCopyMemory ? MemoryOperandsOf(access)
                            : part->op() == spv::OpStore      ? CopyOperandsOf(access).target
                                                              : CopyOperandsOf(access).source;
  operands.alignment = std::min(operands.alignment, context_.layout().Alignment(ScalarOf(Pointee(pointer->type()))));
  if (AccessedPointer(access)->Has(spv::DecorationNonUniform)) module_.Decorate(pointer, spv::DecorationNonUniform);
  return SetMemoryOperands(module_, part, operands);
}

Inst* Retyper::LoadKept(Inst* access, Inst* pointer, Inst* type) {
  return LoadInParts(builder_, PointerPlace{&builder_, pointer, NewType(type)}, [&](const PointerPlace& part) -> Inst* {
    Inst* held = Pointee(part.pointer->type());
    if (held != part.type() && IsAggregate(held)) {
      PartsToCopy(held);
      return nullptr;
    }
    Inst* loaded = Inherit(builder_.Load(part.pointer), access);
    if (held == part.type()) return loaded;
    if (Inst* value = FromMemory(loaded, StorageOf(part.pointer->type()))) return value;
    Refuse(access, "a load from the shader's interface", held);
    return module_.Undef(part.type());
  });
}

void Retyper::StoreKept(Inst* access, Inst* pointer, Inst* value) {
  StoreInParts(
      builder_, PointerPlace{&builder_, pointer, value->type()}, value, [&](const PointerPlace& part, Inst* own) {
        Inst* held = Pointee(part.pointer->type());
        if (held != own->type() && IsAggregate(held)) {
          PartsToCopy(held);
          return false;
        }
        if (Inst* converted = held == own->type() ? own : ToMemory(held, own, StorageOf(part.pointer->type()))) {
          Inherit(builder_.Store(part.pointer, converted), access);
        } else {
          Refuse(access, "a store to the shader's interface", held);
        }
        return true;
      });
}

}  // namespace spvlegal
