#include "passes/control_flow/phi_routes.h"

#include <utility>

#include "core/ir/query.h"
#include "core/ir/views.h"
#include "passes/control_flow/ssa_repair.h"

namespace spvlegal {

PhiRoutes::PhiRoutes(Module& module, const Cfg& cfg, InstMap<Inst*>& values)
    : module_(module), builder_(module), values_(values), blocks_(cfg.blocks.size()) {
  for (uint32_t i = 0; i < blocks_.size(); ++i) {
    for (Inst* phi = cfg.blocks[i]->first(); Is(phi, spv::OpPhi); phi = phi->next()) blocks_[i].phis.push_back(phi);
    if (!cfg.successors[i].empty()) blocks_[i].branch = cfg.blocks[i]->terminator();
  }
}

void PhiRoutes::Join(uint32_t target, Block* block, std::vector<Arrival> arrivals) {
  if (!blocks_[target].phis.empty()) blocks_[target].meetings.push_back({block, std::move(arrivals)});
}

void PhiRoutes::ExitEarly(uint32_t target, Inst* exit, Block* origin) {
  const std::vector<Inst*>& phis = blocks_[target].phis;
  if (!phis.empty() && exit->size() != 0 && SourceOf(exit) == phis[0]) blocks_[target].exits.push_back({exit, origin});
}

void PhiRoutes::Finish() {
  for (const OldBlock& old : blocks_) {
    for (Inst* phi : old.phis) {
      if (old.is_demoted) {
        RouteThroughVariable(phi, old);
      } else {
        Route(phi, old);
      }
    }
  }
  for (const OldBlock& old : blocks_) {
    if (old.branch) old.branch->Erase();
  }
}

Inst* PhiRoutes::ValueFrom(const Block* origin, const Inst* phi) {
  Inst* value = origin ? values_.Get(origin) : nullptr;
  return value ? value->Current() : module_.Undef(phi->type());
}

void PhiRoutes::Route(Inst* phi, const OldBlock& old) {
  for (const PhiOp::Incoming incoming : PhiOp(phi).incoming()) values_[incoming.block] = incoming.value;
  std::vector<Operand> operands;
  Inst* newest = nullptr;
  for (const Meeting& meeting : old.meetings) {
    operands.clear();
    bool differ = false;
    for (const Arrival& arrival : meeting.arrivals) {
      Inst* value = ValueFrom(arrival.origin, phi);
      operands.insert(operands.end(), {value, arrival.source});
      differ |= value != operands[0].id();
    }
    if (differ) {
      newest = module_.NewInst(spv::OpPhi, phi->type(), operands);
      newest->set_location(phi->location());
      meeting.block->Insert(newest, meeting.block->first());
    }
    values_[meeting.block] = differ ? newest : operands[0].id();
  }
  for (const Exit& exit : old.exits) exit.inst->set_operand(kSourceOperand, ValueFrom(exit.origin, phi));
  Inst* value = ValueFrom(old.origin, phi);
  if (value == newest) value->set_attributes(phi->attributes());
  for (const PhiOp::Incoming incoming : PhiOp(phi).incoming()) values_[incoming.block] = nullptr;
  phi->ReplaceWith(value == phi ? module_.Undef(phi->type()) : value);
}

void PhiRoutes::RouteThroughVariable(Inst* phi, const OldBlock& old) {
  Inst* variable = nullptr;
  for (const PhiOp::Incoming incoming : PhiOp(phi).incoming()) {
    const uint32_t source = incoming.block->number();
    if (source == kNoNode) continue;
    builder_.Before(blocks_[source].branch);
    if (!variable) variable = VariableFor(builder_, phi);
    builder_.Store(variable, incoming.value);
  }
  for (const Exit& exit : old.exits) exit.inst->set_operand(kSourceOperand, builder_.Before(exit.inst).Load(variable));
  builder_.Replace(phi, builder_.Before(phi).Load(variable));
}

}  // namespace spvlegal
