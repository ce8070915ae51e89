#include "core/analysis/uniformity.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "core/grammar/grammar.h"
#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

bool IsUniformInput(const Inst* variable) {
  switch (variable->DecorationValue(spv::DecorationBuiltIn).value_or(spv::BuiltInMax)) {
    case spv::BuiltInDrawIndex:
    case spv::BuiltInNumSubgroups:
    case spv::BuiltInNumWorkgroups:
    case spv::BuiltInSubgroupSize:
    case spv::BuiltInViewIndex:
    case spv::BuiltInWorkgroupId: return true;
    default: return false;
  }
}

// Whether an invocation may find there what it alone was given.
bool HoldsOwnData(const Inst* variable) {
  switch (StorageOf(variable)) {
    case spv::StorageClassInput: return !IsUniformInput(variable);
    case spv::StorageClassPrivate:
    case spv::StorageClassPushConstant:
    case spv::StorageClassStorageBuffer:
    case spv::StorageClassUniform:
    case spv::StorageClassUniformConstant:
    case spv::StorageClassWorkgroup: return false;
    default: return true;
  }
}

bool VariesByItself(const Inst* inst) {
  if (!inst->type() || inst->op() == spv::OpFunctionCall) return false;
  return HasEffects(inst) || grammar::ClassOf(inst->op()) == grammar::OpClass::kGroup;
}

// The variable or parameter that a pointer leads into, if each invocation has its own. Else null.
const Inst* PrivateRoot(const Inst* pointer) {
  if (!IsPointer(pointer->type())) return nullptr;
  const spv::StorageClass storage = StorageOf(pointer->type());
  while (IsAccessChain(pointer->op()) || pointer->op() == spv::OpCopyObject) pointer = SourceOf(pointer);
  return storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate ? pointer : nullptr;
}

bool MayWriteThroughOperands(const Inst* inst) {
  return inst->op() != spv::OpLoad && inst->op() != spv::OpFunctionCall && !IsPointer(inst->type());
}

}  // namespace

Uniformity::Uniformity(const Module& module, const CallGraph& calls, const Uses& uses, ControlFlowCache& flows)
    : flows_(flows) {
  for (const Inst* variable : module.variables) {
    if (HoldsOwnData(variable)) Vary(variable);
  }
  module.ForEachInst([&](const Inst* inst) {
    if (VariesByItself(inst)) Vary(inst);
  });
  while (!values_.empty() || !blocks_.empty()) {
    if (values_.empty()) {
      const Block* block = blocks_.back();
      blocks_.pop_back();
      VisitBlock(block);
      continue;
    }
    const Inst* value = values_.back();
    values_.pop_back();
    for (const Inst* user : uses[value]) VisitUser(value, user);
    if (value->op() != spv::OpFunctionParameter || !PrivateRoot(value)) continue;
    const uint32_t index = ParameterIndex(value);
    for (const Inst* call : calls.CallsTo(value->function())) Vary(PrivateRoot(CallOp(call).argument(index)));
  }
}

void Uniformity::Vary(const Inst* value) {
  if (value && !std::exchange(varies_[value], true)) values_.push_back(value);
}

void Uniformity::Diverge(const Block* block) {
  if (block && !std::exchange(is_divergent_[block], true)) blocks_.push_back(block);
}

void Uniformity::VisitUser(const Inst* value, const Inst* user) {
  if (user->op() == spv::OpFunctionCall && value != Callee(user)) {
    const CallOp call(user);
    for (size_t i = 0; i < call.arguments().size(); ++i) {
      if (call.argument(i) == value) Vary(call.callee()->parameters()[i]);
    }
  } else if (user->op() == spv::OpReturnValue) {
    Vary(user->function());
  } else if (user->op() == spv::OpBranchConditional || user->op() == spv::OpSwitch) {
    SpreadFromBranch(user->block(), /*varies=*/true);
  } else {
    if (user->type()) Vary(user);
    for (const Operand& operand : user->operands()) {
      if (operand.is_id() && MayWriteThroughOperands(user)) Vary(PrivateRoot(operand.id()));
    }
  }
}

void Uniformity::VisitBlock(const Block* block) {
  for (const Inst* inst : block->insts()) {
    if (inst->op() == spv::OpFunctionCall) Diverge(Callee(inst)->entry());
    if (inst->op() == spv::OpReturnValue && block != block->function()->entry()) Vary(block->function());
    if (inst->op() == spv::OpStore) Vary(PrivateRoot(AccessedPointer(inst)));
  }
  if (block == block->function()->entry()) {
    for (const Block* each : block->function()->blocks()) Diverge(each);
  } else {
    SpreadFromBranch(block, /*varies=*/false);
  }
}

void Uniformity::VaryPhis(const Block* block) {
  for (const Inst* phi = block->first(); phi->op() == spv::OpPhi; phi = phi->next()) Vary(phi);
}

void Uniformity::SpreadFromBranch(const Block* block, bool varies) {
  const ControlFlow*& known = flow_of_[block->function()];
  if (!known) known = &flows_.Of(*block->function());
  const ControlFlow& flow = *known;
  const uint32_t branch = block->number();
  if (branch == kNoNode || flow.cfg().successors[branch].size() < 2) return;
  const uint32_t join = flow.post_dominators()[branch];
  if (varies && join != kNoNode) VaryPhis(flow.cfg().blocks[join]);
  for (const uint32_t first : flow.cfg().successors[branch]) {
    for (uint32_t node = first; node != join && node != kNoNode; node = flow.post_dominators()[node]) {
      Diverge(flow.cfg().blocks[node]);
      // Those who enter a loop together count its iterations alike, until one of them can leave it.
      const auto is_back_edge = [&](uint32_t source) { return flow.dominators().Dominates(node, source); };
      const bool is_inner_loop = std::ranges::count_if(flow.cfg().predecessors[node], std::not_fn(is_back_edge)) == 1 &&
                                 !flow.dominators().Dominates(node, branch);
      if (!is_inner_loop) VaryPhis(flow.cfg().blocks[node]);
    }
  }
}

}  // namespace spvlegal
