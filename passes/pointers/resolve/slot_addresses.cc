#include "passes/pointers/resolve/slot_addresses.h"

#include <algorithm>
#include <utility>

#include "core/ir/query.h"

namespace spvlegal {
namespace {

// Null, a niche and a mask for alignment are all below this, and no address is.
constexpr uint64_t kFirstPage = 4096;

bool IsUnsignedComparison(spv::Op op) {
  return op == spv::OpIEqual || op == spv::OpINotEqual || op == spv::OpULessThan || op == spv::OpULessThanEqual ||
         op == spv::OpUGreaterThan || op == spv::OpUGreaterThanEqual;
}

bool IgnoresSlot(const Inst* inst) {
  if (inst->op() == spv::OpSwitch) {
    return std::ranges::all_of(inst->operands(),
                               [](Operand each) { return each.is_id() || each.literal() < kFirstPage; });
  }
  const auto is_small = [](Operand each) { return ConstantBits(each.id()).value_or(kFirstPage) < kFirstPage; };
  return (IsUnsignedComparison(inst->op()) || inst->op() == spv::OpBitwiseAnd) &&
         std::ranges::any_of(inst->operands(), is_small);
}

}  // namespace

void RefuseAddressWithoutSlot(PassContext& context, const Inst* user) {
  context.Error(Code::kUnsupported, user, "a 32-bit address has no room to tell the buffers of an array apart");
}

Inst* SlotAddresses::Add(Inst* address, Inst* slot) {
  has_any_ = true;
  Inst* own = b_.Unary(spv::OpCopyObject, address);
  slots_[own] = slot;
  return own;
}

void SlotAddresses::Finish(const Function* function) {
  if (!std::exchange(has_any_, false)) return;
  function->ForEachInst([&](Inst* inst) { Visit(inst); });
  // A phi may come before the code that it takes.
  for (const Block* block : function->blocks()) {
    for (Inst* phi = block->first(); Is(phi, spv::OpPhi); phi = phi->next()) Visit(phi);
  }
}

void SlotAddresses::Visit(Inst* inst) {
  const auto slot_of = [&](Operand operand) { return operand.is_id() ? slots_.Get(operand.id()) : nullptr; };
  if (std::ranges::none_of(inst->operands(), slot_of) || IgnoresSlot(inst)) return;
  Inst* first = slot_of(inst->operands()[0]);
  const spv::Op op = inst->op();
  if ((op == spv::OpCopyObject || op == spv::OpBitcast) && IsInt(inst->type())) {
    slots_[inst] = first;
    return;
  }
  Inst* second = inst->size() == 2 ? slot_of(inst->operands()[1]) : nullptr;
  if (!first || !second || !Combine(inst, first, second)) RefuseAddressWithoutSlot(context_, inst);
}

// Buffers count as lying in the order of their slots, and half the address space apart.
bool SlotAddresses::Combine(Inst* inst, Inst* first_slot, Inst* second_slot) {
  const spv::Op op = inst->op();
  if (op != spv::OpISub && !IsUnsignedComparison(op)) return false;
  if (first_slot == second_slot) return true;
  b_.Before(inst);
  Inst* within = b_.Emit(op, inst->type(), inst->operands());
  Inst* across =
      op == spv::OpISub ? b_.module().Int(inst->type(), uint64_t{1} << 31) : b_.Compare(op, first_slot, second_slot);
  b_.Replace(inst, b_.Select(b_.Compare(spv::OpIEqual, first_slot, second_slot), within, across));
  return true;
}

}  // namespace spvlegal
