#include "passes/blame/evidence.h"

#include "core/binary/reader.h"
#include "core/ir/query.h"

namespace spvlegal::blame {

uint64_t Shapes::Number(const Inst* global, const InstMap<uint64_t>& known) {
  std::vector<uint64_t> key = {global->op(), global->type() ? known.Get(global->type()) : 0};
  if (IsInt(global)) {
    key.insert(key.end(), {sees_widths_ ? BitWidth(global) : 0, sees_signs_ && IsSigned(global) ? 1U : 0U});
  } else if (IsLogicalPointer(global)) {
    key.push_back(known.Get(Pointee(global)));
  } else if (global->op() == spv::OpExtInstImport) {
    key.insert(key.end(), global->name().begin(), global->name().end());
  } else if (const std::optional<uint64_t> bits = ConstantBits(global)) {
    key.push_back(*bits);
  } else if (global->op() == spv::OpVariable) {
    key.push_back(ClassOf(global));
  } else {
    for (const Operand& each : global->operands()) key.push_back(each.is_id() ? known.Get(each.id()) : each.literal());
  }
  return numbers_.emplace(key, uint64_t{numbers_.size() + 1} << 32).first->second;
}

Side::Side(std::span<const uint32_t> words, Shapes& shapes)
    : stream_(words), by_id_(ReadModuleWithIds(words, module_)) {
  for (const std::span<Inst* const> globals : {module_.interned(), std::span<Inst* const>(module_.variables)}) {
    for (const Inst* global : globals) {
      const uint64_t number = shapes.Number(global, shapes_);
      shapes_[global] = number;
    }
  }
}

uint64_t Side::ShapeOf(Operand operand) const {
  if (!operand.is_id()) return operand.literal();
  const Inst* inst = operand.id();
  return shapes_.Get(inst->parent() && inst->type() ? inst->type() : inst);
}

const Inst* Side::Find(const std::function<bool(const Inst*)>& is_it) const {
  for (const Inst* inst : by_id_) {
    if (inst && !inst->block() && is_it(inst)) return inst;
  }
  const Inst* first = nullptr;
  module_.ForEachInst([&](const Inst* inst) {
    if (!first && is_it(inst)) first = inst;
  });
  return first;
}

}  // namespace spvlegal::blame
