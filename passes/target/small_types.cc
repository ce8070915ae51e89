#include "passes/target/small_types.h"

#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

namespace spvlegal {
namespace {

// A type's kinds are a set with one bit for each of these.
constexpr spv::Capability kArithmetic[] = {spv::CapabilityInt8, spv::CapabilityInt16, spv::CapabilityFloat16};
constexpr uint8_t kInt8 = 1;
constexpr uint8_t kInt16 = 2;
constexpr uint8_t kFloat16 = 4;
constexpr uint8_t k16Bits = kInt16 | kFloat16;

bool OnlyMoves(spv::Op op) {
  return op == spv::OpLoad || op == spv::OpStore || op == spv::OpCopyObject || op == spv::OpUConvert ||
         op == spv::OpSConvert || op == spv::OpFConvert;
}

// Max stands for none.
struct StorageCapabilities {
  spv::Capability for_8_bits = spv::CapabilityMax;
  spv::Capability for_16_bits = spv::CapabilityMax;
};

StorageCapabilities CapabilitiesFor(spv::StorageClass storage, const Inst* element) {
  switch (storage) {
    case spv::StorageClassPhysicalStorageBuffer:
    case spv::StorageClassStorageBuffer:
      return {spv::CapabilityStorageBuffer8BitAccess, spv::CapabilityStorageBuffer16BitAccess};
    case spv::StorageClassUniform:
      return {spv::CapabilityUniformAndStorageBuffer8BitAccess,
              element->Has(spv::DecorationBufferBlock) ? spv::CapabilityStorageBuffer16BitAccess
                                                       : spv::CapabilityUniformAndStorageBuffer16BitAccess};
    case spv::StorageClassPushConstant:
      return {spv::CapabilityStoragePushConstant8, spv::CapabilityStoragePushConstant16};
    case spv::StorageClassInput:
    case spv::StorageClassOutput: return {spv::CapabilityMax, spv::CapabilityStorageInputOutput16};
    case spv::StorageClassWorkgroup:
      if (!element->Has(spv::DecorationBlock)) return {};
      return {spv::CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
              spv::CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR};
    default: return {};
  }
}

}  // namespace

void SmallTypes::NoteType(const Inst* type, const Inst* where) {
  uint8_t kinds = 0;
  if (IsInt(type) && BitWidth(type) == 8) kinds = kInt8;
  if (IsInt(type) && BitWidth(type) == 16) kinds = kInt16;
  if (IsFloat(type) && BitWidth(type) == 16 && type->size() == 1) kinds = kFloat16;
  if (kinds != 0) first_uses_[kinds / 2] = where;
  const bool is_forward = IsPointer(type) && IsStruct(Pointee(type)) && type->index() < Pointee(type)->index();
  uint8_t reached = kinds;
  for (const Operand& operand : type->operands()) {
    if (operand.is_id() && !IsPointer(type)) kinds |= kinds_.Get(operand.id());
    if (operand.is_id() && !is_forward) reached |= reached_.Get(operand.id());
  }
  if (reached != 0) reached_[type] = reached;
  if (kinds == 0) return;
  kinds_[type] = kinds;
  declared_ |= kinds;
  any_ = true;
}

void SmallTypes::NoteValue(const Inst* inst, const Inst* where) {
  const auto note = [&](const Inst* type) {
    if (type && (IsAggregate(type) || !OnlyMoves(inst->op()))) NeedArithmetic(kinds_.Get(type), where);
  };
  note(inst->type());
  for (const Operand& operand : inst->operands()) {
    if (operand.is_id()) note(operand.id()->type());
  }
  // spirv-val takes a cast of a pointer for arithmetic on what it leads to.
  if (inst->op() == spv::OpBitcast)
    NeedArithmetic(reached_.Get(inst->type()) | reached_.Get(SourceOf(inst)->type()), where);
  if (inst->op() == spv::OpCopyMemory) NeedArithmetic(kinds_.Get(Pointee(CopyOp(inst).target()->type())), where);
}

void SmallTypes::NoteMemory(spv::StorageClass storage, Inst* pointee, const Inst* where) {
  const StorageCapabilities capabilities = CapabilitiesFor(storage, InnermostElement(pointee));
  const auto need = [&](uint8_t width, spv::Capability capability) {
    const uint8_t kinds = kinds_.Get(pointee) & width;
    if (kinds == 0) return;
    if (capability == spv::CapabilityMax || for_clvk_) return NeedArithmetic(kinds, where);
    requirements_.Need(capability, where);
    stored_ |= width;
  };
  need(kInt8, capabilities.for_8_bits);
  need(k16Bits, capabilities.for_16_bits);
}

void SmallTypes::Finish() {
  for (uint32_t i = 0; i < first_uses_.size(); ++i) NeedArithmetic(declared_ & ~stored_ & (1U << i), first_uses_[i]);
}

void SmallTypes::NeedArithmetic(uint8_t kinds, const Inst* where) {
  for (uint32_t i = 0; (kinds >> i) != 0; ++i) {
    if (((kinds >> i) & 1) != 0) requirements_.Need(kArithmetic[i], where);
  }
}

}  // namespace spvlegal
