#include "passes/pointers/push_constants.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "core/analysis/uniformity.h"
#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

constexpr uint64_t kMaxUnrolled = 4;

// A load's variable, then all indices of the chains that lead from it.
std::vector<Operand> PathOf(const Inst* load) {
  std::vector<Operand> path;
  const Inst* pointer = AccessedPointer(load);
  for (; IsAccessChain(pointer->op()) || pointer->op() == spv::OpCopyObject; pointer = SourceOf(pointer)) {
    path.insert(path.begin(), pointer->operands().begin() + 1, pointer->operands().end());
  }
  path.insert(path.begin(), pointer);
  return path;
}

Inst* LoadUniformly(Builder& b, const Uniformity& uniformity, std::vector<Operand> path) {
  Module& module = b.module();
  Inst* type = Pointee(path[0].id()->type());
  size_t position = 1;
  for (; position < path.size() && !(Is(type, spv::OpTypeArray) && uniformity.Varies(path[position].id()));
       ++position) {
    type = PartType(type, ConstantBits(path[position].id()).value_or(0));
  }
  if (position == path.size()) return b.Load(b.AccessChain(path[0].id(), Operands(path).subspan(1)));

  Inst* wanted = b.ResizeInt(module.U32Type(), path[position].id());
  const auto element = [&](Inst* index) {
    path[position] = index;
    return LoadUniformly(b, uniformity, path);
  };
  const auto step = [&](Inst* index, Inst* so_far) {
    Inst* value = element(index);
    return b.Select(b.Compare(spv::OpIEqual, wanted, index), value, so_far);
  };
  Inst* result = element(module.U32(0));
  if (const uint64_t count = PartCount(type).value_or(kMaxUnrolled + 1); count <= kMaxUnrolled) {
    for (uint32_t i = 1; i < count; ++i) result = step(module.U32(i), result);
    return result;
  }
  Inst* count = b.ResizeInt(module.U32Type(), type->arg(1));
  return b.While(
      {module.U32(1), result},
      [&](std::span<Inst* const> values) { return b.Compare(spv::OpULessThan, values[0], count); },
      [&](std::span<Inst*> values) {
        values[1] = step(values[0], values[1]);
        values[0] = b.Binary(spv::OpIAdd, values[0], 1);
      })[1];
}

}  // namespace

bool IndexPushConstantsUniformly(PassContext& context) {
  Module& module = context.module();
  if (std::ranges::count(module.variables, spv::StorageClassPushConstant, StorageOf) == 0) return false;
  std::vector<Inst*> loads;
  module.ForEachInst([&](Inst* inst) {
    if (inst->op() != spv::OpLoad || !IsPointer(AccessedPointer(inst)->type()) ||
        StorageOf(AccessedPointer(inst)->type()) != spv::StorageClassPushConstant)
      return;
    if (std::ranges::any_of(PathOf(inst), [](Operand step) { return step.id()->parent() != nullptr; }))
      loads.push_back(inst);
  });
  if (loads.empty()) return false;
  const Uniformity uniformity(module, context.call_graph(), context.uses(), context.flows());
  std::erase_if(loads, [&](const Inst* load) { return !uniformity.Varies(AccessedPointer(load)); });
  Builder b(module);
  // Last first, so that splitting a block moves little.
  for (Inst* load : std::views::reverse(loads)) {
    context.Remark(load, "push constants: the index may differ between invocations, so each element is read");
    b.Replace(load, LoadUniformly(b.Before(load), uniformity, PathOf(load)));
  }
  return !loads.empty();
}

}  // namespace spvlegal
