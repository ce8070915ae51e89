#include "passes/abi/memory_operands.h"

#include "core/ir/query.h"

namespace spvlegal {
namespace {

constexpr uint32_t kVolatile = spv::MemoryAccessVolatileMask;
constexpr uint32_t kAligned = spv::MemoryAccessAlignedMask;
constexpr uint32_t kNontemporal = spv::MemoryAccessNontemporalMask;
constexpr uint32_t kAvailable = spv::MemoryAccessMakePointerAvailableMask;
constexpr uint32_t kVisible = spv::MemoryAccessMakePointerVisibleMask;
constexpr uint32_t kNonPrivate = spv::MemoryAccessNonPrivatePointerMask;

}  // namespace

MemoryOperands ReadMemoryOperands(const Inst* inst, uint32_t position) {
  MemoryOperands operands;
  if (position >= inst->size()) return operands;
  const uint32_t mask = inst->literal(position++);
  operands.flags = mask & (kVolatile | kNontemporal | kNonPrivate);
  if ((mask & kAligned) != 0) operands.alignment = inst->literal(position++);
  if ((mask & kAvailable) != 0) operands.available_scope = inst->arg(position++);
  if ((mask & kVisible) != 0) operands.visible_scope = inst->arg(position);
  return operands;
}

void AppendMemoryOperands(Module& module, Inst* access, const MemoryOperands& operands) {
  const bool is_store = access->op() == spv::OpStore;
  Inst* scope = is_store ? operands.available_scope : operands.visible_scope;
  uint32_t mask = operands.flags;
  if (operands.alignment != 0) mask |= kAligned;
  if (scope) mask |= (is_store ? kAvailable : kVisible) | kNonPrivate;
  // A kernel cannot use the Vulkan memory model.
  if (module.from_kernel) mask &= kVolatile | kAligned | kNontemporal;
  if (mask == 0) return;
  module.AppendOperands(access, {Lit(mask)});
  if (operands.alignment != 0) module.AppendOperands(access, {Lit(operands.alignment)});
  if ((mask & (kAvailable | kVisible)) != 0) module.AppendOperands(access, {scope});
}

}  // namespace spvlegal
