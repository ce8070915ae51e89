#include "core/ir/memory_operands.h"

#include <bit>

#include "core/grammar/grammar.h"

namespace spvlegal {
namespace {

constexpr uint32_t kVolatile = spv::MemoryAccessVolatileMask;
constexpr uint32_t kAligned = spv::MemoryAccessAlignedMask;
constexpr uint32_t kNontemporal = spv::MemoryAccessNontemporalMask;
constexpr uint32_t kAvailable = spv::MemoryAccessMakePointerAvailableMask;
constexpr uint32_t kVisible = spv::MemoryAccessMakePointerVisibleMask;
constexpr uint32_t kNonPrivate = spv::MemoryAccessNonPrivatePointerMask;

uint32_t MaskPosition(const Inst* access) { return access->op() == spv::OpLoad ? 1 : 2; }

MemoryOperands Read(const Inst* inst, uint32_t position) {
  MemoryOperands operands;
  if (position >= inst->size()) return operands;
  const uint32_t mask = inst->literal(position++);
  operands.flags = mask & (kVolatile | kNontemporal | kNonPrivate);
  if ((mask & kAligned) != 0) operands.alignment = inst->literal(position++);
  if ((mask & kAvailable) != 0) operands.available_scope = inst->arg(position++);
  if ((mask & kVisible) != 0) operands.visible_scope = inst->arg(position);
  return operands;
}

}  // namespace

MemoryOperands MemoryOperandsOf(const Inst* access) { return Read(access, MaskPosition(access)); }

Inst* SetMemoryOperands(Module& module, Inst* access, const MemoryOperands& operands) {
  access->Truncate(MaskPosition(access));
  const bool is_store = access->op() == spv::OpStore;
  Inst* scope = is_store ? operands.available_scope : operands.visible_scope;
  uint32_t mask = operands.flags;
  if (operands.alignment != 0) mask |= kAligned;
  if (scope) mask |= (is_store ? kAvailable : kVisible) | kNonPrivate;
  // OpenCL's memory model has no use for the rest.
  if (module.semantics.has_opencl_ordering && module.memory_model != spv::MemoryModelVulkan)
    mask &= kVolatile | kAligned | kNontemporal;
  if (mask == 0) return access;
  module.AppendOperands(access, {Lit(mask)});
  if (operands.alignment != 0) module.AppendOperands(access, {Lit(operands.alignment)});
  if ((mask & (kAvailable | kVisible)) != 0) module.AppendOperands(access, {scope});
  return access;
}

CopyOperands CopyOperandsOf(const Inst* copy) {
  constexpr uint32_t kWithOperand = kAligned | kAvailable | kVisible | spv::MemoryAccessAliasScopeINTELMaskMask |
                                    spv::MemoryAccessNoAliasINTELMaskMask;
  const uint32_t first = copy->op() == spv::OpCopyMemorySized ? 3 : 2;
  if (first >= copy->size()) return {};
  const uint32_t second = first + 1 + static_cast<uint32_t>(std::popcount(copy->literal(first) & kWithOperand));
  const bool has_two_masks = second < copy->size();
  return {Read(copy, first), Read(copy, has_two_masks ? second : first), has_two_masks};
}

void SplitCopy(Module& module, Inst* copy, Inst* load, Inst* value) {
  const CopyOperands operands = CopyOperandsOf(copy);
  SetMemoryOperands(module, load, operands.source);
  module.Rewrite(copy, spv::OpStore, {copy->arg(0), value});
  SetMemoryOperands(module, copy, operands.target);
}

uint32_t ImageMaskPosition(const Inst* inst) {
  if (grammar::ClassOf(inst->op()) != grammar::OpClass::kImage) return 0;
  const auto specs = grammar::FindOp(inst->op())->operands();
  const auto position = static_cast<uint32_t>(specs.size() - 1);
  return specs.back().kind == grammar::Kind::kImageOperands && position < inst->size() ? position : 0;
}

}  // namespace spvlegal
