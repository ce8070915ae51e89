#include "passes/control_flow/ssa_repair.h"

#include <vector>

#include "core/analysis/cfg.h"
#include "core/analysis/type_predicate.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

bool CannotBeStored(Inst* type) { return IsReference(InnermostElement(type)); }

// Handles are loaded from memory that never changes, so only phis and calls cannot be repeated.
bool MustBeRecomputed(const Inst* value) {
  return CannotBeStored(value->type()) && value->op() != spv::OpPhi && value->op() != spv::OpFunctionCall;
}

}  // namespace

Inst* VariableFor(Builder& builder, const Inst* value) {
  Inst* variable = builder.Local(value->type());
  if (IsDeviceAddress(InnermostElement(value->type()))) {
    builder.module().Decorate(variable, spv::DecorationAliasedPointer);
  }
  return variable;
}

void DemotePhis(Module& module, const Block* block) {
  Builder builder(module);
  for (Inst* phi : block->insts()) {
    if (phi->op() != spv::OpPhi) break;
    Inst* variable = VariableFor(builder.Before(phi), phi);
    for (const PhiOp::Incoming incoming : PhiOp(phi).incoming()) {
      if (incoming.block->parent()) builder.BeforeExit(incoming.block).Store(variable, incoming.value);
    }
    builder.Replace(phi, builder.Before(phi).Load(variable));
  }
}

void DominanceRepair::Run(const Function& function) {
  const Cfg cfg(function);
  const DominatorTree dominators(cfg.successors, cfg.predecessors);
  std::vector<Inst*> users;
  const auto repair = [&](Inst* user, uint32_t index) {
    Inst* value = user->arg(index);
    const Block* home = value->block();
    if (!home) return;
    const bool is_phi = user->op() == spv::OpPhi;
    const Block* place = is_phi ? AsBlock(user->arg(index + 1)) : user->block();
    if (home == place ||
        (value->op() != spv::OpSampledImage && dominators.Dominates(home->number(), place->number()))) {
      return;
    }
    Inst* position = is_phi ? place->terminator() : user;
    if (position == place->terminator() && place->merge()) position = place->merge();
    const bool is_recomputed = MustBeRecomputed(value);
    // A copy stands before every later use in its block, unless it was made for a phi or for another copy.
    const bool is_in_order = !is_phi && users.empty();
    Inst* copy = latest_copies_.Get(value);
    if (!is_in_order || !copy || copy->block() != place) {
      copy = is_recomputed ? Recompute(value, position) : Reload(value, position);
      if (is_in_order) latest_copies_[value] = copy;
      if (is_recomputed) users.push_back(copy);
    }
    user->set_operand(index, copy);
  };
  const auto repair_operands = [&](Inst* user) {
    for (uint32_t i = 0; i < user->size(); ++i) {
      if (user->operands()[i].is_id()) repair(user, i);
    }
  };
  for (const Block* block : cfg.blocks) {
    for (Inst* inst : block->insts()) {
      repair_operands(inst);
      // Copies stay in the list while their operands are repaired, and the list grows meanwhile.
      for (size_t done = 0; done < users.size();) repair_operands(users[done++]);
      users.clear();
    }
  }
}

Inst* DominanceRepair::Recompute(const Inst* value, Inst* position) {
  Inst* copy = builder_.Before(position).Emit(value->op(), value->type(), value->operands());
  copy->set_attributes(value->attributes());
  copy->set_location(value->location());
  return copy;
}

Inst* DominanceRepair::Reload(Inst* value, Inst* position) {
  if (!variables_.Get(value)) {
    variables_[value] = VariableFor(builder_.After(value), value);
    builder_.Store(variables_.Get(value), value);
  }
  Inst* copy = builder_.Before(position).Load(variables_.Get(value));
  if (value->Has(spv::DecorationNonUniform)) module_.Decorate(copy, spv::DecorationNonUniform);
  return copy;
}

}  // namespace spvlegal
