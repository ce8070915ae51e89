#include "core/ir/inst.h"

#include <string>

#include "core/diagnostics/diagnostic.h"
#include "core/grammar/grammar.h"

namespace spvlegal {

void InternalError(std::string_view what) { throw FatalError(Code::kInternal, std::string(what)); }

void Inst::BadOperand(uint32_t position) const {
  InternalError(std::string(grammar::OpName(op_)) + " has no such operand at position " + std::to_string(position));
}

const Decoration* Inst::FindDecoration(spv::Decoration kind, uint32_t member) const {
  // Module keeps decorations sorted by member, so that wide structs stay cheap.
  const std::span<const Decoration> all = decorations();
  size_t low = 0;
  for (size_t high = all.size(); low < high;) {
    const size_t middle = (low + high) / 2;
    if (all[middle].member < member) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  for (; low < all.size() && all[low].member == member; ++low) {
    if (all[low].kind == kind) return &all[low];
  }
  return nullptr;
}

std::optional<uint32_t> Inst::DecorationValue(spv::Decoration kind, uint32_t member) const {
  const Decoration* decoration = FindDecoration(kind, member);
  if (!decoration || decoration->operands.empty() || decoration->operands[0].is_id()) return std::nullopt;
  return decoration->operands[0].literal();
}

void Inst::ReplaceWith(Inst* value) {
  value = value->Current();
  if (value == this) return;
  Erase();
  replacement_ = value;
}

void Inst::Erase() {
  if (!parent_) return;
  // next_ stays, so that an iterator standing here can go on.
  if (op_ != spv::OpFunctionParameter) {
    auto* container = static_cast<Container*>(parent_);
    (previous_ ? previous_->next_ : container->first_) = next_;
    (next_ ? next_->previous_ : container->last_) = previous_;
  }
  parent_ = nullptr;
}

Inst* Inst::FollowReplacements() {
  Inst* last = replacement_;
  while (last->replacement_) last = last->replacement_;
  for (Inst* step = this; step != last;) {
    Inst* following = step->replacement_;
    step->replacement_ = last;
    step = following;
  }
  return last;
}

void Container::Insert(Inst* child, Inst* position) {
  if (child == position) return;
  if (position && position->parent_ != this) InternalError("insertion before an instruction that is not there");
  child->Erase();
  child->parent_ = this;
  child->next_ = position;
  child->previous_ = position ? position->previous_ : last_;
  (child->previous_ ? child->previous_->next_ : first_) = child;
  (position ? position->previous_ : last_) = child;
}

Inst* Block::merge() const {
  Inst* inst = terminator() ? terminator()->previous() : nullptr;
  return inst && (inst->op() == spv::OpSelectionMerge || inst->op() == spv::OpLoopMerge) ? inst : nullptr;
}

Inst* Block::first_code() const {
  Inst* inst = first();
  while (inst && (inst->op() == spv::OpPhi || inst->op() == spv::OpVariable)) inst = inst->next();
  return inst;
}

Block* AsBlock(Inst* inst) {
  if (inst->op() != spv::OpLabel) InternalError("a label was expected");
  return static_cast<Block*>(inst);
}

Function* AsFunction(Inst* inst) {
  if (inst->op() != spv::OpFunction) InternalError("a function was expected");
  return static_cast<Function*>(inst);
}

}  // namespace spvlegal
