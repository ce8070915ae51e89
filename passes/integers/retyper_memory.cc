// The part of Retyper that deals with loads and stores. Where memory keeps its types, an aggregate moves leaf by
// leaf and each leaf is converted on the spot: that is all that the 8- and 16-bit storage capabilities allow.
#include <algorithm>

#include "core/analysis/layout.h"
#include "core/diagnostics/diagnostic.h"
#include "core/ir/query.h"
#include "passes/integers/retyper.h"

namespace spvlegal {
namespace {

uint32_t CountParts(const Inst* aggregate) {
  const std::optional<uint64_t> count = PartCount(aggregate);
  if (!count || *count > limits::kValueParts) {
    throw FatalError(Code::kLimit, "an array that has to be copied element by element is past the limit of " +
                                       std::to_string(limits::kValueParts) + " parts, or has no fixed length");
  }
  return static_cast<uint32_t>(*count);
}

}  // namespace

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
  std::vector<Operand> operands = {pointer};
  if (stored) operands.emplace_back(stored);
  const uint32_t mask = access->op() == spv::OpLoad ? 1 : 2;
  const uint32_t alignment = AlignedOperand(access, mask);
  const size_t first = operands.size();
  if (access->op() != spv::OpCopyMemory) {
    operands.insert(operands.end(), access->operands().begin() + mask, access->operands().end());
  } else if (alignment != 0) {
    operands.insert(operands.end(), {Lit(spv::MemoryAccessAlignedMask), Lit(alignment)});
  }
  if (alignment != 0) operands[first + 1] = Lit(std::min(alignment, context_.layout().Alignment(ScalarOf(type))));
  Inst* inst = builder_.Emit(stored ? spv::OpStore : spv::OpLoad, stored ? nullptr : type, operands);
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
  Values parts(CountParts(type));
  for (uint32_t i = 0; i < parts.size(); ++i) {
    parts[i] = LoadKept(access, builder_.AccessChain(pointer, {module_.U32(i)}), PartType(type, i));
  }
  return Gather(builder_, NewType(type), parts);
}

void Retyper::StoreKept(Inst* access, Inst* pointer, Inst* type, Inst* value) {
  if (Pointee(pointer->type()) == value->type()) {
    EmitAccess(access, pointer, value);
  } else if (IsAggregate(type)) {
    for (uint32_t i = 0, count = CountParts(type); i < count; ++i) {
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
