#include "passes/pointers/resolve/single_accesses.h"

#include <algorithm>
#include <string>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "passes/pointers/resources.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

// Stores `stored`, or loads if it is null.
Inst* TransferBlocks(Builder& b, const Inst* access, Inst* pointer, Inst* stored) {
  Inst* type = Pointee(pointer->type());
  if (!IsArray(type)) {
    std::vector<Operand> operands(access->operands().begin(), access->operands().end());
    operands[0] = pointer;
    if (stored) operands[1] = stored;
    return b.Emit(access->op(), stored ? nullptr : type, operands);
  }
  const uint32_t count = PartsToCopy(type, "a copy of an array of buffers");
  std::vector<Operand> parts;
  for (uint32_t i = 0; i < count; ++i) {
    Inst* element = b.AccessChain(pointer, {b.module().U32(i)});
    parts.emplace_back(TransferBlocks(b, access, element, stored ? b.Extract(stored, i) : nullptr));
  }
  return stored ? nullptr : b.Construct(type, parts);
}

void SplitByBuffer(Builder& b, Inst* access) {
  Inst* stored = access->op() == spv::OpStore ? access->arg(1) : nullptr;
  Inst* type = stored ? stored->type() : access->type();
  if (!IsArrayOfBlocks(type) || type != Pointee(access->arg(0)->type())) return;
  Inst* loaded = TransferBlocks(b.Before(access), access, access->arg(0), stored);
  loaded ? b.Replace(access, loaded) : access->Erase();
}

void StoreSecondResult(Builder& b, Inst* call) {
  const bool is_modf = call->literal(1) == GLSLstd450Modf;
  Inst* second = is_modf ? call->type() : Pointee(call->arg(3)->type());
  Inst* type = b.module().StructType({call->type(), second});
  Inst* pair = b.Before(call).Glsl(is_modf ? GLSLstd450ModfStruct : GLSLstd450FrexpStruct, type, {call->arg(2)});
  b.Store(call->arg(3), b.Extract(pair, 1));
  b.Replace(call, b.Extract(pair, 0));
}

}  // namespace

void MakeSingleAccesses(Module& module, const DirectPointers& direct) {
  if (module.from_kernel) return;
  const Inst* glsl = module.FindInstructionSet("GLSL.std.450");
  const bool has_arrays = std::ranges::any_of(module.variables, IsBufferArray);
  if (!glsl && !has_arrays) return;
  const auto is_indirect = [&](const Inst* pointer) {
    return IsLogicalPointer(pointer->type()) && !direct.IsDirect(pointer);
  };
  Builder builder(module);
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() == spv::OpLoad || inst->op() == spv::OpStore) {
      if (has_arrays && is_indirect(inst->arg(0))) SplitByBuffer(builder, inst);
    } else if (inst->op() == spv::OpExtInst && inst->arg(0) == glsl) {
      const bool has_pointer = inst->literal(1) == GLSLstd450Modf || inst->literal(1) == GLSLstd450Frexp;
      if (has_pointer && is_indirect(inst->arg(3))) StoreSecondResult(builder, inst);
    }
  });
}

}  // namespace spvlegal
