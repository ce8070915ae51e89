#include "driver/blame/duties.h"

#include <algorithm>
#include <array>

#include "core/analysis/call_graph.h"
#include "core/analysis/type_predicate.h"
#include "core/grammar/grammar.h"
#include "core/ir/descriptor.h"
#include "core/ir/query.h"
#include "core/ir/stage.h"
#include "core/ir/views.h"
#include "core/ir/workgroup_size.h"

namespace spvlegal::blame {
namespace {

// spirv-val has a result code for a capability that the grammar asks for, but not for these, which depend on types.
constexpr std::array kCapabilitiesOfTypes = {
    spv::CapabilityFloat16,
    spv::CapabilityImage1D,
    spv::CapabilityImageBuffer,
    spv::CapabilityImageCubeArray,
    spv::CapabilityImageGatherExtended,
    spv::CapabilityImageMSArray,
    spv::CapabilityInt16,
    spv::CapabilityInt64ImageEXT,
    spv::CapabilityInt8,
    spv::CapabilityShaderViewportIndexLayerEXT,
    spv::CapabilityStorageImageMultisample,
    spv::CapabilityStorageImageReadWithoutFormat,
    spv::CapabilityStorageImageWriteWithoutFormat,
    spv::CapabilityVulkanMemoryModelDeviceScope,
};

bool IsOfExtension(const Inst* inst) { return inst && inst->op() > spv::OpPtrDiff; }

bool Uses(const Inst* user, const Inst* value) {
  return std::ranges::any_of(user->operands(), [&](Operand each) { return each.is_id() && each.id() == value; });
}

// Each entry point that uses a variable lists it, and none does so twice.
bool IsMislisted(const Module& module, const Inst* variable) {
  constexpr uint32_t kListsAllVariables = 0x10400;
  if (variable->parent() || (module.version < kListsAllVariables && !IsStageVariable(variable))) return false;
  const CallGraph calls(module);
  return std::ranges::any_of(module.entry_points, [&](const EntryPoint& entry) {
    if (const auto count = std::ranges::count(entry.interface, variable); count != 0) return count > 1;
    bool is_used = false;
    for (const Function* function : calls.CallTree(entry.function)) {
      function->ForEachInst([&](const Inst* inst) { is_used |= Uses(inst, variable); });
    }
    return is_used;
  });
}

bool IsUnfitBuiltIn(const Module& module, const Inst* variable) {
  Inst* scalar = ScalarOf(InnermostElement(Pointee(variable->type())));
  const uint32_t built_in = variable->DecorationValue(spv::DecorationBuiltIn).value_or(0);
  // A kernel declares these as size_t.
  const bool is_of_work_item = built_in >= spv::BuiltInNumWorkgroups && built_in <= spv::BuiltInLocalInvocationIndex;
  if (module.from_kernel && is_of_work_item && IsInt(scalar) && BitWidth(scalar) != 32) return true;
  if (variable->Has(spv::DecorationLocation)) return true;
  return std::ranges::any_of(module.entry_points, [&](const EntryPoint& entry) {
    if (entry.model != spv::ExecutionModelFragment || std::ranges::count(entry.interface, variable) == 0) return false;
    if (StorageOf(variable) == spv::StorageClassInput) return IsInt(scalar) && !variable->Has(spv::DecorationFlat);
    return built_in == spv::BuiltInFragDepth && !entry.FindMode(spv::ExecutionModeDepthReplacing);
  });
}

bool IsUnfitVariable(const Module& module, const Inst* variable) {
  const bool is_bound = variable->Has(spv::DecorationDescriptorSet) && variable->Has(spv::DecorationBinding);
  if (DescriptorKindOf(variable) && !is_bound) return true;
  const spv::StorageClass storage = StorageOf(variable);
  const bool may_start_filled = storage == spv::StorageClassOutput || storage == spv::StorageClassPrivate ||
                                storage == spv::StorageClassFunction || storage == spv::StorageClassWorkgroup;
  if (VariableOp(variable).initializer() && !may_start_filled) return true;
  return IsMislisted(module, variable) || (IsBuiltIn(variable) && IsUnfitBuiltIn(module, variable));
}

bool IsUnfitEntryPoint(const Module& module, const EntryPoint& entry) {
  if (entry.model == spv::ExecutionModelFragment) {
    return !entry.FindMode(spv::ExecutionModeOriginUpperLeft) || entry.FindMode(spv::ExecutionModeOriginLowerLeft) ||
           entry.FindMode(spv::ExecutionModePixelCenterInteger);
  }
  return HasWorkgroups(entry.model) && !entry.FindMode(spv::ExecutionModeLocalSize) &&
         !entry.FindMode(spv::ExecutionModeLocalSizeId) && !FindWorkgroupSize(module);
}

// A pointer or a handle that Vulkan cannot trace to its variable.
bool IsIndirect(const Inst* value) {
  const spv::Op op = value->op();
  if (op == spv::OpPhi || op == spv::OpSelect || op == spv::OpFunctionCall) return IsReference(value->type());
  return IsLogicalPointer(value->type()) &&
         (op == spv::OpLoad || IsConstant(value) || IsPtrAccessChain(op) || op == spv::OpBitcast);
}

bool IsUnfitCode(const Inst* inst) {
  if (std::ranges::any_of(inst->operands(), [](Operand each) { return each.is_id() && IsIndirect(each.id()); })) {
    return true;
  }
  if (inst->op() != spv::OpSampledImage) return false;
  bool strays = false;
  inst->function()->ForEachInst(
      [&](const Inst* user) { strays |= Uses(user, inst) && (user->block() != inst->block() || IsIndirect(user)); });
  return strays;
}

bool IsUnfit(const Rejection& rejection, const Inst* subject) {
  const Module& module = rejection.module();
  if (const EntryPoint* entry = rejection.entry()) {
    if (IsUnfitEntryPoint(module, *entry)) return true;
    // Locations that clash are held against the entry point.
    if (!rejection.mode()) return !rejection.LastsWithoutInterface();
    return rejection.mode()->mode == spv::ExecutionModeLocalSizeId && rejection.environment().vulkan_minor < 3;
  }
  if (rejection.decoration()) return IsDuty(rejection.decoration()->kind, subject);
  if (subject->op() == spv::OpVariable) return IsUnfitVariable(module, subject);
  return subject->block() && IsUnfitCode(subject);
}

}  // namespace

bool IsDuty(spv::Decoration kind, const Inst* target) {
  switch (static_cast<uint32_t>(kind)) {
    case spv::DecorationArrayStride:
    case spv::DecorationBinding:
    case spv::DecorationBlock:
    case spv::DecorationBufferBlock:
    case spv::DecorationColMajor:
    case spv::DecorationDescriptorSet:
    case spv::DecorationFlat:
    case spv::DecorationLocation:
    case spv::DecorationMatrixStride:
    case spv::DecorationOffset:
    case spv::DecorationRowMajor:
    case kMemberName: return true;
    case spv::DecorationCentroid:
    case spv::DecorationNoPerspective:
    case spv::DecorationSample: return IsStageVariable(target);
    default: return false;
  }
}

bool IsCarriedAlong(const Inst* inst) {
  const spv::Op op = inst->op();
  if (op == spv::OpVariable) {
    const bool is_handle =
        StorageOf(inst) == spv::StorageClassUniformConstant && !IsComposite(InnermostElement(Pointee(inst->type())));
    return is_handle || StorageOf(inst) > spv::StorageClassStorageBuffer;
  }
  switch (grammar::ClassOf(op)) {
    case grammar::OpClass::kType:
      return !IsScalar(inst) && !IsVector(inst) && !IsAggregate(inst) && !IsPointer(inst) && op != spv::OpTypeFunction;
    case grammar::OpClass::kAtomic:
    case grammar::OpClass::kBarrier: return false;
    case grammar::OpClass::kImage:
    case grammar::OpClass::kGroup:
    case grammar::OpClass::kDerivative: return true;
    default:
      return op == spv::OpExtInst || op == spv::OpImageTexelPointer || IsOfExtension(inst) ||
             IsOfExtension(inst->type()) || std::ranges::any_of(inst->operands(), [](Operand operand) {
               return operand.is_id() && IsOfExtension(operand.id()->type());
             });
  }
}

bool IsLeftUndone(const Rejection& rejection, const Inst* subject) {
  return rejection.complaint().is_about_form || IsUnfit(rejection, subject) ||
         !rejection.LastsWith(kCapabilitiesOfTypes);
}

}  // namespace spvlegal::blame
