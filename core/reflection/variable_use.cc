#include "core/reflection/variable_use.h"

#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal::reflection {
namespace {

constexpr Access kRead = {.read = true};
constexpr Access kWrite = {.write = true};
constexpr Access kBoth = {.read = true, .write = true};

// The result stands for the same variable as the first operand.
bool Forwards(const Inst* inst) {
  const spv::Op op = inst->op();
  return IsAccessChain(op) || IsPtrAccessChain(op) || op == spv::OpCopyObject || op == spv::OpImageTexelPointer ||
         op == spv::OpSampledImage || op == spv::OpImage || (op == spv::OpLoad && IsHandle(inst->type()));
}

Access AccessOf(const Inst* inst, uint32_t position) {
  if (position == 0 && Forwards(inst)) return {};
  if (inst->op() >= spv::OpImageQueryFormat && inst->op() <= spv::OpImageQuerySamples) return {};
  switch (inst->op()) {
    case spv::OpArrayLength: return {};
    case spv::OpLoad:
    case spv::OpAtomicLoad: return kRead;
    case spv::OpStore:
    case spv::OpAtomicStore:
    case spv::OpImageWrite: return position == 0 ? kWrite : kBoth;
    case spv::OpCopyMemory: return position == 0 ? kWrite : kRead;
    default: return grammar::ClassOf(inst->op()) == grammar::OpClass::kImage ? kRead : kBoth;
  }
}

void Add(VariableUse::Table& table, const Inst* variable, Access access) {
  VariableUse::Use& use = table[variable->index()];
  use = {variable, {use.access.read || access.read, use.access.write || access.write}};
}

}  // namespace

VariableUse::VariableUse(const Module& module) : calls_(module) {
  InstMap<const Inst*> roots(module.inst_count());
  for (const Inst* variable : module.variables) roots[variable] = variable;
  // Blocks stand in dominance order, so only a phi comes before its operand.
  module.ForEachInst([&](const Inst* inst) {
    if (const Inst* root = Forwards(inst) ? roots.Get(SourceOf(inst)) : nullptr) roots[inst] = root;
  });
  module.ForEachInst([&](const Inst* inst) {
    for (uint32_t i = 0; i < inst->size(); ++i) {
      const Inst* root = inst->operands()[i].is_id() ? roots.Get(inst->arg(i)) : nullptr;
      if (root) Add(functions_[inst->function()->index()], root, AccessOf(inst, i));
    }
  });
}

VariableUse::Table VariableUse::Of(const EntryPoint& entry) const {
  Table table;
  for (const Inst* variable : entry.interface) Add(table, variable, {});
  for (const Function* function : calls_.CallTree(entry.function)) {
    const auto found = functions_.find(function->index());
    if (found == functions_.end()) continue;
    for (const auto& [index, use] : found->second) Add(table, use.variable, use.access);
  }
  return table;
}

}  // namespace spvlegal::reflection
