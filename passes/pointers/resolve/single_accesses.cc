#include "passes/pointers/resolve/single_accesses.h"

#include <algorithm>
#include <string>
#include <vector>

#include "core/diagnostics/diagnostic.h"
#include "core/ir/builder.h"
#include "core/ir/memory_operands.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/split_access.h"
#include "passes/pointers/resources.h"
#include "spirv/unified1/GLSL.std.450.h"

namespace spvlegal {
namespace {

void SplitByBuffer(Builder& b, Inst* access) {
  Inst* type = AccessedType(access);
  if (!IsArrayOfBlocks(type) || type != Pointee(AccessedPointer(access)->type())) return;
  const MemoryOperands operands = MemoryOperandsOf(access);
  const auto is_block = [](const PointerPlace& place) {
    if (IsArray(place.type())) PartsToCopy(place.type(), "a copy of an array of buffers");
    return !IsArray(place.type());
  };
  const auto load = [&](const PointerPlace& place) {
    return is_block(place) ? SetMemoryOperands(b.module(), b.Load(place.pointer), operands) : nullptr;
  };
  const auto store = [&](const PointerPlace& place, Inst* value) {
    return is_block(place) && SetMemoryOperands(b.module(), b.Store(place.pointer, value), operands);
  };
  SplitAccess(b, access, PointerPlace{&b, AccessedPointer(access), type}, load, store);
}

void StoreSecondResult(Builder& b, Inst* call) {
  const bool is_modf = ExtInstOp(call).number() == GLSLstd450Modf;
  Inst* second = is_modf ? call->type() : Pointee(ExtInstOp(call).argument(1)->type());
  Inst* type = b.module().StructType({call->type(), second});
  Inst* pair =
      b.Before(call).Glsl(is_modf ? GLSLstd450ModfStruct : GLSLstd450FrexpStruct, type, {ExtInstOp(call).argument(0)});
  b.Store(ExtInstOp(call).argument(1), b.Extract(pair, 1));
  b.Replace(call, b.Extract(pair, 0));
}

}  // namespace

void MakeSingleAccesses(Module& module, const DirectPointers& direct) {
  if (module.semantics.has_c_memory) return;
  const Inst* glsl = module.FindInstructionSet("GLSL.std.450");
  const bool has_arrays = std::ranges::any_of(module.variables, IsBufferArray);
  if (!glsl && !has_arrays) return;
  const auto is_indirect = [&](const Inst* pointer) {
    return IsLogicalPointer(pointer->type()) && !direct.IsDirect(pointer);
  };
  Builder builder(module);
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() == spv::OpLoad || inst->op() == spv::OpStore) {
      if (has_arrays && is_indirect(AccessedPointer(inst))) SplitByBuffer(builder, inst);
    } else if (inst->op() == spv::OpExtInst && ExtInstOp(inst).set() == glsl) {
      const bool has_pointer =
          ExtInstOp(inst).number() == GLSLstd450Modf || ExtInstOp(inst).number() == GLSLstd450Frexp;
      if (has_pointer && is_indirect(ExtInstOp(inst).argument(1))) StoreSecondResult(builder, inst);
    }
  });
}

}  // namespace spvlegal
