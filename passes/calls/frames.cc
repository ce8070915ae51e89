#include "passes/calls/frames.h"

#include <algorithm>

#include "core/analysis/control_flow.h"
#include "core/analysis/layout.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// Whether objects of the type may be larger than it says.
bool MayHideData(const Inst* type, std::unordered_map<const Inst*, bool>& answers) {
  if (!IsAggregate(type) || (type->attributes() && type->attributes()->size != 0)) return false;
  if (const auto known = answers.find(type); known != answers.end()) return known->second;
  const bool hides =
      (type->attributes() && type->attributes()->declaration != 0) ||
      std::ranges::any_of(type->operands(), [&](Operand part) { return MayHideData(part.id(), answers); });
  return answers[type] = hides;
}

}  // namespace

Inst* NewHolder(Builder& builder, Inst* type, spv::StorageClass storage) {
  Module& module = builder.module();
  Inst* variable = storage == spv::StorageClassFunction ? builder.Local(type) : module.NewVariable(storage, type);
  if (IsDeviceAddress(InnermostElement(type))) module.Decorate(variable, spv::DecorationAliasedPointer);
  return variable;
}

Frames::Frames(PassContext& context, Inst* depth)
    : context_(context),
      module_(context.module()),
      b_(module_),
      depth_(depth),
      head_(depth->block()),
      count_(context.options().max_recursion) {}

Inst* Frames::NewSlot(Inst* type, const Inst* local) {
  b_.BeforeExit(head_);
  const bool has_size = module_.semantics.has_c_layout || !MayHideData(type, may_hide_data_);
  return has_size ? NewArray(type, local) : NewVariables(type, local);
}

Inst* Frames::NewVariable(Inst* type, const Inst* local) {
  Inst* variable = NewHolder(b_, type);
  if (local && local->attributes()) variable->set_attributes(local->attributes());
  if (local) variable->set_location(local->location());
  return variable;
}

Inst* Frames::NewArray(Inst* type, const Inst* local) {
  // Each element has to be aligned as the variable was.
  const uint64_t alignment = local ? local->DecorationValue(spv::DecorationAlignment).value_or(0) : 0;
  const uint64_t excess = alignment != 0 ? context_.layout().PaddedSize({type}) % alignment : 0;
  if (excess == 0) return b_.AccessChain(NewVariable(module_.ArrayType(type, module_.U32(count_)), local), {depth_});
  Inst* padding = module_.ArrayType(module_.IntType(8), module_.U32(static_cast<uint32_t>(alignment - excess)));
  Inst* array = module_.ArrayType(module_.StructType({type, padding}), module_.U32(count_));
  return b_.AccessChain(NewVariable(array, local), {depth_, module_.U32(0)});
}

// An array would claim a size for its elements, which only the `layout` pass can settle.
Inst* Frames::NewVariables(Inst* type, const Inst* local) {
  Inst* chosen = NewVariable(type, local);
  for (uint32_t i = 1; i < count_; ++i) {
    Inst* is_running = b_.Compare(spv::OpIEqual, depth_, module_.U32(i));
    chosen = b_.Select(is_running, NewVariable(type, local), chosen);
  }
  return chosen;
}

void Frames::MoveLocal(Inst* local) {
  module_.Undecorate(local, spv::DecorationNonWritable);
  Inst* slot = NewSlot(Pointee(local->type()), local);
  local->ReplaceWith(b_.Bitcast(local->type(), slot));
}

// Such a pointer is cheaper to make again than to keep, and stays easy to follow.
bool Frames::FollowsFromDepth(const Inst* inst) const {
  const spv::Op op = inst->op();
  const bool is_cast = op == spv::OpBitcast || op == spv::OpPtrCastToGeneric || op == spv::OpGenericCastToPtr;
  if (!IsLogicalPointer(inst->type()) || !(is_cast || IsAccessChain(op) || IsPtrAccessChain(op))) return false;
  return std::ranges::all_of(inst->operands(),
                             [&](Operand operand) { return !operand.id()->block() || operand.id()->block() == head_; });
}

Inst* Frames::Reload(Inst* value, Inst* position) {
  Inst*& slot = slots_[value];
  if (!slot) {
    slot = NewSlot(value->type(), nullptr);
    b_.After(value).Store(slot, value);
  }
  Inst* copy = b_.Before(position).Load(slot);
  if (value->Has(spv::DecorationNonUniform)) module_.Decorate(copy, spv::DecorationNonUniform);
  return copy;
}

void Frames::KeepLiveValues() {
  const ControlFlow flow(*head_->function());
  const auto keep = [&](Inst* user, uint32_t index, Inst* position) {
    const Block* home = user->operands()[index].is_id() ? user->arg(index)->block() : nullptr;
    if (!home || flow.dominators().Dominates(home->number(), position->block()->number())) return;
    user->set_operand(index, Reload(user->arg(index), position));
  };
  for (const Block* block : flow.cfg().blocks) {
    for (Inst* inst : block->insts()) {
      if (block != head_ && FollowsFromDepth(inst)) head_->Insert(inst, head_->terminator());
    }
  }
  for (const Block* block : flow.cfg().blocks) {
    for (Inst* inst : block->insts()) {
      if (inst->op() != spv::OpPhi) {
        for (uint32_t i = 0; i < inst->size(); ++i) keep(inst, i, inst);
        continue;
      }
      for (const PhiOp::Incoming from : PhiOp(inst).incoming()) {
        if (from.block->number() != kNoNode) keep(inst, from.position, from.block->terminator());
      }
    }
  }
}

}  // namespace spvlegal
