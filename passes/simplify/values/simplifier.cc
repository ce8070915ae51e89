#include "passes/simplify/values/simplifier.h"

#include <algorithm>

#include "core/ir/effects.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/branches.h"
#include "passes/simplify/unreachable_blocks.h"

namespace spvlegal {
namespace {

// A rule may give code to which another applies.
constexpr int kMostRewrites = 8;

bool Commutes(spv::Op op) {
  switch (op) {
    case spv::OpIAdd:
    case spv::OpIMul:
    case spv::OpFAdd:
    case spv::OpFMul:
    case spv::OpBitwiseAnd:
    case spv::OpBitwiseOr:
    case spv::OpBitwiseXor:
    case spv::OpIEqual:
    case spv::OpINotEqual:
    case spv::OpLogicalAnd:
    case spv::OpLogicalOr:
    case spv::OpLogicalEqual:
    case spv::OpLogicalNotEqual: return true;
    default: return false;
  }
}

void PutConstantLast(Inst* inst) {
  if (!Commutes(inst->op()) || BinaryOp(inst).left()->parent() || !BinaryOp(inst).right()->parent()) return;
  std::swap(inst->operands()[BinaryOp::kLeft], inst->operands()[BinaryOp::kRight]);
}

bool HasLooseFloats(const Module& module) {
  if (module.semantics.has_opencl_floats) return false;
  return std::ranges::none_of(module.capabilities, [](spv::Capability each) {
    return each == spv::CapabilitySignedZeroInfNanPreserve || each == spv::CapabilityDenormFlushToZero ||
           each == spv::CapabilityFloatControls2;
  });
}

// Without one of its edges, any other cycle may fall into loops whose invocations meet at other places.
bool DeclaresItsLoops(const ControlFlow& flow) {
  const Cfg& cfg = flow.cfg();
  return std::ranges::all_of(cfg.blocks, [&](const Block* block) {
    return std::ranges::all_of(cfg.predecessors[block->number()], [&](uint32_t source) {
      return source < block->number() ||
             (Is(block->merge(), spv::OpLoopMerge) && flow.dominators().Dominates(block->number(), source));
    });
  });
}

// Nothing in an invocation's reach can write to an image that it samples.
bool ReadsOnlySampledImage(spv::Op op) {
  return (op >= spv::OpSampledImage && op <= spv::OpImageDrefGather) ||
         (op >= spv::OpImage && op <= spv::OpImageQuerySamples);
}

}  // namespace

Simplifier::Simplifier(Module& module, ConstantFolder& folder, bool is_legal)
    : module_(module), builder_(module), rules_{module, builder_, folder, is_legal && HasLooseFloats(module)} {
  if (is_legal) memory_.emplace(module);
}

void Simplifier::Learn(const LocalWrites& writes) {
  for (const Inst* variable : module_.variables) only_values_[variable] = writes.OnlyValue(variable);
}

bool Simplifier::Run(Function& function) {
  may_find_more_ = has_folded_branch_ = false;
  if (!function.entry()->next()) {
    flow_.reset();
    numbering_.Start(nullptr);
    if (memory_) memory_->Start(0);
    for (Inst* inst : function.entry()->insts()) Visit(inst);
    return may_find_more_;
  }
  const Cfg& cfg = flow_.emplace(function).cfg();
  numbering_.Start(&flow_->dominators());
  if (memory_) memory_->Start(cfg.blocks.size());
  is_entered_.assign(cfg.blocks.size(), false);
  is_entered_[0] = true;
  folds_branches_ = DeclaresItsLoops(*flow_);
  for (const Block* block : cfg.blocks) {
    if (is_entered_[block->number()]) VisitBlock(block);
  }
  if (!has_folded_branch_) return may_find_more_;
  for (const Block* block : function.blocks()) scratch_[block] = false;
  RemoveUnreachableBlocks(module_, &function, scratch_);
  return true;
}

bool Simplifier::MayLead(const Block* from, const Block* to) const {
  if (from->number() == kNoNode) return false;
  const Inst* branch = from->terminator();
  if (branch->op() == spv::OpBranch && BranchOp(branch).target() != to) return false;
  if (from->number() < to->number()) return is_entered_[from->number()];
  const bool is_conditional = branch->op() == spv::OpBranchConditional;
  const std::optional<uint64_t> known = is_conditional ? ConstantBits(ConditionalOp(branch).condition()) : std::nullopt;
  return !known || !folds_branches_ || TakenTarget(branch, *known) == to;
}

void Simplifier::VisitBlock(const Block* block) {
  if (memory_) {
    sources_.clear();
    for (const uint32_t source : flow_->cfg().predecessors[block->number()]) {
      if (source >= block->number() || is_entered_[source]) sources_.push_back(source);
    }
    memory_->Enter(sources_);
  }
  for (Inst* inst : block->insts()) {
    const spv::Op op = inst->op();
    if (op == spv::OpPhi) {
      VisitPhi(inst);
    } else if (op == spv::OpBranchConditional || op == spv::OpSwitch) {
      VisitBranch(inst);
    } else if (op != spv::OpBranch && op != spv::OpSelectionMerge && op != spv::OpLoopMerge) {
      Visit(inst);
    }
  }
  if (memory_) memory_->Leave(block->number());
  block->ForEachSuccessor([&](const Block* successor) {
    const bool goes_back = successor->number() <= block->number();
    // What comes around the loop may have become the value that enters it.
    for (Inst* phi : ListRange<Inst>(goes_back ? successor->first() : nullptr)) {
      if (phi->op() != spv::OpPhi) break;
      VisitPhi(phi);
      may_find_more_ |= !phi->parent();
    }
    if (!goes_back) is_entered_[successor->number()] = true;
  });
}

void Simplifier::VisitPhi(Inst* phi) {
  const Block* block = phi->block();
  Inst* only = nullptr;
  bool may_be_undefined = false;
  for (const PhiOp::Incoming from : PhiOp(phi).incoming()) {
    if (from.value == phi || from.value == only || !MayLead(from.block, block)) continue;
    if (from.value->op() == spv::OpUndef) {
      may_be_undefined = true;
    } else if (std::exchange(only, from.value)) {
      return;
    }
  }
  if (!only && !rules_.folder.IsPlain(phi->type())) return;
  if (may_be_undefined && only && only->block()) {
    const uint32_t home = only->block()->number();
    if (home == kNoNode || home == block->number() || !flow_->dominators().Dominates(home, block->number())) return;
  }
  if (!only || only->type() == phi->type()) Replace(phi, only ? only : module_.Undef(phi->type()));
}

void Simplifier::VisitBranch(Inst* branch) {
  const Block* block = branch->block();
  const bool is_switch = branch->op() == spv::OpSwitch;
  Inst* selector = branch->arg(SwitchOp::kSelector);
  const std::optional<uint64_t> known = ConstantBits(selector);
  if (!known) {
    // Weights would have to be swapped too.
    if (is_switch || selector->op() != spv::OpLogicalNot || branch->size() != 3) return;
    const ConditionalOp old(branch);
    return module_.Rewrite(branch, spv::OpBranchConditional, {SourceOf(selector), old.if_false(), old.if_true()});
  }
  if (!folds_branches_) return;
  const Block* taken = TakenTarget(branch, *known);
  bool loses_back_edge = false;
  block->ForEachSuccessor([&](const Block* other) {
    loses_back_edge |= other != taken && other->number() <= block->number() && Is(other->merge(), spv::OpLoopMerge);
  });
  const bool is_breakable = is_switch && block->merge();
  if (loses_back_edge || (is_breakable && SwitchOp(branch).count() == 0)) return;
  has_folded_branch_ = true;
  if (!is_breakable) return FoldBranch(module_, branch, *known);
  // Its breaks still need it.
  block->ForEachSuccessor([&](const Block* other) {
    if (other != taken) ForgetPredecessor(other, block);
  });
  module_.Rewrite(branch, spv::OpSwitch, {selector, taken});
}

void Simplifier::Visit(Inst* inst) {
  if (inst->op() == spv::OpStore) {
    if (memory_) may_find_more_ |= memory_->Store(inst);
    return;
  }
  if (inst->op() == spv::OpVariable) return;
  for (int step = 0; step < kMostRewrites; ++step) {
    const uint32_t first_new = module_.inst_count();
    Inst* value = Simplified(inst);
    if (!value || !Replace(inst, value) || value->index() < first_new || !value->block()) return;
    if (inst->Has(spv::DecorationRelaxedPrecision)) module_.Decorate(value, spv::DecorationRelaxedPrecision);
    inst = value;
  }
}

Inst* Simplifier::Simplified(Inst* inst) {
  if (inst->op() == spv::OpLoad) return Loaded(inst);
  const Effects effects = EffectsOf(inst);
  const bool is_pure = !effects.is_observable && (!effects.reads || ReadsOnlySampledImage(inst->op()));
  if (memory_ && effects.is_observable) memory_->Forget();
  if (memory_ && !is_pure) memory_->NoteRead();
  if (!is_pure || effects.is_convergent) return nullptr;
  if (Inst* constant = rules_.folder.Fold(inst, inst->operands())) return constant;
  PutConstantLast(inst);
  builder_.Before(inst);
  if (Inst* value = rules_.OfComposites(inst)) return value;
  if (Inst* value = rules_.OfNumbers(inst)) return value;
  return numbering_.Find(inst);
}

Inst* Simplifier::Loaded(Inst* load) {
  Inst* pointer = AccessedPointer(load);
  const bool is_chain = IsAccessChain(pointer->op());
  Inst* constant = only_values_.Get(is_chain ? ChainOp(pointer).base() : pointer);
  if (constant && is_chain) {
    for (const Operand& index : ChainOp(pointer).indices())
      constant = constant ? rules_.folder.Part(constant, ConstantBits(index.id()).value_or(UINT64_MAX)) : nullptr;
  }
  if (constant && constant->type() == load->type()) return constant;
  if (!memory_) return nullptr;
  if (memory_->IsSteady(load)) return numbering_.Find(load);
  Inst* known = memory_->Load(load);
  may_find_more_ |= known != nullptr;
  return known;
}

bool Simplifier::Replace(Inst* inst, Inst* value) {
  if (value == inst) return false;
  if (value->type() != inst->type()) {
    const bool differs_in_sign = IsInt(ScalarOf(value->type())) && IsInt(ScalarOf(inst->type())) &&
                                 BitWidth(value->type()) == BitWidth(inst->type());
    if (!differs_in_sign) return false;
    value = builder_.Before(inst).Bitcast(inst->type(), value);
  }
  // A constant index may free a local.
  may_find_more_ |= !value->parent() && IsInt(value->type());
  if (inst->attributes() && inst->Has(spv::DecorationNonUniform) && value->parent() && value->op() != spv::OpVariable)
    module_.Decorate(value, spv::DecorationNonUniform);
  inst->ReplaceWith(value);
  return true;
}

}  // namespace spvlegal
