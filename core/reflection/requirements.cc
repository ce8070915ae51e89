#include "core/reflection/requirements.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "core/grammar/grammar.h"
#include "core/ir/query.h"

namespace spvlegal::reflection {
namespace {

constexpr uint32_t kNever = 0xFF;

// One way to enable a SPIR-V capability or extension. It holds the text itself, so that loading the program
// relocates nothing.
// NOLINTBEGIN(modernize-avoid-c-arrays)
struct Enable {
  char name[64];
  uint32_t core_since;
  char extension[64];
  char feature[64];
  char property[64];
};

constexpr Enable kEnables[] = {
#include "core/reflection/enables.inc"
};
// NOLINTEND(modernize-avoid-c-arrays)

class Collector {
 public:
  Collector(const Target& target, Requirements& requirements) : target_(target), requirements_(requirements) {}

  void Feature(const std::string& feature, const char* extension = "", uint32_t core_since = kNever) {
    if (!feature.empty()) requirements_.features.insert(feature);
    if (target_.vulkan_minor < core_since && *extension != 0) requirements_.extensions.insert(extension);
  }

  // The first way that is part of the target, or else the first that an extension offers. A SPIR-V extension can
  // stand for several Vulkan ones; then the capabilities have chosen already.
  void FromRegistry(std::string_view name) {
    const auto first = [name](auto accepts) {
      return std::ranges::find_if(kEnables, [&](const Enable& row) { return name == row.name && accepts(row); });
    };
    const Enable* way = first([&](const Enable& row) { return row.core_since <= target_.vulkan_minor; });
    if (way == std::end(kEnables))
      way = first([&](const Enable& row) { return requirements_.extensions.contains(row.extension); });
    if (way == std::end(kEnables)) way = first([](const Enable& row) { return row.extension[0] != 0; });
    if (way == std::end(kEnables)) return;
    Feature(way->feature, way->extension, way->core_since);
    // Float controls have one property for each width, which the execution modes choose.
    if (way->property[0] != 0 && !std::string_view(way->property).ends_with("Float16")) {
      requirements_.properties.insert(way->property);
    }
  }

  void FromCode(const Inst* inst) {
    const grammar::OpClass op_class = grammar::ClassOf(inst->op());
    if (op_class == grammar::OpClass::kAtomic) FromAtomic(inst);
    if (op_class == grammar::OpClass::kGroup) FromGroupOperation(inst);
    if (IsAccessChain(inst->op()) && inst->size() > 1 && !IsConstant(inst->arg(1))) FromRunTimeIndex(inst->arg(0));
    switch (inst->op()) {
      case spv::OpReadClockKHR:
        return Feature(ConstantBits(inst->arg(0)) == spv::ScopeSubgroup ? "shaderSubgroupClock" : "shaderDeviceClock",
                       "VK_KHR_shader_clock");
      case spv::OpTerminateInvocation: return FromRegistry("SPV_KHR_terminate_invocation");
      case spv::OpFmaKHR:
        return Feature("shaderFmaFloat" + std::to_string(BitWidth(inst->type())), "VK_KHR_shader_fma");
      case spv::OpGroupNonUniformRotateKHR:
        if (inst->size() > 3) Feature("shaderSubgroupRotateClustered", "VK_KHR_shader_subgroup_rotate", 4);
        return;
      case spv::OpGroupNonUniformBroadcast:
      case spv::OpGroupNonUniformQuadBroadcast:
        if (!IsConstant(inst->arg(2))) Feature("subgroupBroadcastDynamicId");
        return;
      default: return;
    }
  }

  void FromVariable(const Inst* variable) {
    const std::optional<DescriptorKind> kind = DescriptorKindOf(variable);
    Inst* type = InnermostElement(Pointee(variable->type()));
    if (StorageOf(variable) == spv::StorageClassWorkgroup && variable->size() > 1) {
      Feature("shaderZeroInitializeWorkgroupMemory", "VK_KHR_zero_initialize_workgroup_memory", 3);
    } else if (kind == DescriptorKind::kAccelerationStructure) {
      Feature("accelerationStructure", "VK_KHR_acceleration_structure");
    } else if (kind == DescriptorKind::kUniformBuffer && type->size() != 0 &&
               IsRuntimeArray(type->arg(type->size() - 1))) {
      Feature("shaderUniformBufferUnsizedArray", "VK_EXT_shader_uniform_buffer_unsized_array");
    } else if (variable->DecorationValue(spv::DecorationBuiltIn) == spv::BuiltInPrimitiveShadingRateKHR) {
      Feature("primitiveFragmentShadingRate", "VK_KHR_fragment_shading_rate");
    } else if (variable->DecorationValue(spv::DecorationIndex) == 1U) {
      Feature("dualSrcBlend");
    }
  }

 private:
  // Compilers seldom declare the capabilities for this, but the features are needed all the same.
  void FromRunTimeIndex(const Inst* base) {
    if (base->op() != spv::OpVariable || !IsArray(Pointee(base->type()))) return;
    if (!indexed_.insert(base->index()).second) return;
    switch (DescriptorKindOf(base).value_or(DescriptorKind::kOther)) {
      case DescriptorKind::kSampler:
      case DescriptorKind::kCombinedImageSampler:
      case DescriptorKind::kSampledImage: return FromRegistry("SampledImageArrayDynamicIndexing");
      case DescriptorKind::kStorageImage: return FromRegistry("StorageImageArrayDynamicIndexing");
      case DescriptorKind::kUniformTexelBuffer: return FromRegistry("UniformTexelBufferArrayDynamicIndexing");
      case DescriptorKind::kStorageTexelBuffer: return FromRegistry("StorageTexelBufferArrayDynamicIndexing");
      case DescriptorKind::kUniformBuffer: return FromRegistry("UniformBufferArrayDynamicIndexing");
      case DescriptorKind::kStorageBuffer: return FromRegistry("StorageBufferArrayDynamicIndexing");
      case DescriptorKind::kInputAttachment: return FromRegistry("InputAttachmentArrayDynamicIndexing");
      default: return;
    }
  }

  void FromAtomic(const Inst* atomic) {
    const Inst* pointer = atomic->arg(0)->type();
    const Inst* type = Pointee(pointer);
    const bool in_image = StorageOf(pointer) == spv::StorageClassImage;
    std::string feature = in_image ? "shaderImage" : "shaderBuffer";
    if (StorageOf(pointer) == spv::StorageClassWorkgroup) feature = "shaderShared";
    if (IsInt(type) && BitWidth(type) == 64) {
      Feature(feature + "Int64Atomics", in_image ? "VK_EXT_shader_image_atomic_int64" : "VK_KHR_shader_atomic_int64",
              in_image ? kNever : 2);
    } else if (IsFloat(type)) {
      const bool compares = atomic->op() == spv::OpAtomicFMinEXT || atomic->op() == spv::OpAtomicFMaxEXT;
      const char* operation = atomic->op() == spv::OpAtomicFAddEXT ? "AtomicAdd" : "Atomics";
      Feature(feature + "Float" + std::to_string(BitWidth(type)) + (compares ? "AtomicMinMax" : operation),
              "VK_EXT_shader_atomic_float");
      if (compares || BitWidth(type) == 16) Feature("", "VK_EXT_shader_atomic_float2");
    }
  }

  void FromGroupOperation(const Inst* operation) {
    const auto is_extended = [](Inst* type) {
      return (IsInt(ScalarOf(type)) && BitWidth(type) != 32) || (IsFloat(ScalarOf(type)) && BitWidth(type) == 16);
    };
    const bool compares = operation->op() == spv::OpGroupNonUniformAllEqual;
    if (is_extended(compares ? operation->arg(1)->type() : operation->type())) {
      Feature("shaderSubgroupExtendedTypes", "VK_KHR_shader_subgroup_extended_types", 2);
    }
  }

  const Target& target_;
  Requirements& requirements_;
  std::set<uint32_t> indexed_;
};

// Their features depend on the memory, the scope or the width, so the instructions tell.
bool IsJudgedByUse(spv::Capability capability) {
  switch (capability) {
    case spv::CapabilityInt64Atomics:
    case spv::CapabilityAtomicFloat16AddEXT:
    case spv::CapabilityAtomicFloat32AddEXT:
    case spv::CapabilityAtomicFloat64AddEXT:
    case spv::CapabilityAtomicFloat16MinMaxEXT:
    case spv::CapabilityAtomicFloat32MinMaxEXT:
    case spv::CapabilityAtomicFloat64MinMaxEXT:
    case spv::CapabilityFMAKHR:
    case spv::CapabilityShaderClockKHR: return true;
    default: return false;
  }
}

}  // namespace

Requirements ModuleRequirements(const Module& module, const Target& target) {
  Requirements requirements;
  Collector collector(target, requirements);
  module.ForEachInst([&](const Inst* inst) { collector.FromCode(inst); });
  for (const spv::Capability capability : module.capabilities) {
    if (!IsJudgedByUse(capability))
      collector.FromRegistry(grammar::EnumerantName(grammar::Kind::kCapability, capability));
  }
  for (const std::string& extension : module.extensions) collector.FromRegistry(extension);
  for (const Inst* variable : module.variables) collector.FromVariable(variable);
  if (target.scalar_block_layout) collector.Feature("scalarBlockLayout", "VK_EXT_scalar_block_layout", 2);
  return requirements;
}

void AddStageRequirements(const EntryPoint& entry, bool writable, const Target& target, Requirements& requirements) {
  Collector collector(target, requirements);
  if (entry.model == spv::ExecutionModelTaskEXT || entry.model == spv::ExecutionModelTaskNV) {
    collector.Feature("taskShader");
  } else if (entry.model == spv::ExecutionModelMeshEXT || entry.model == spv::ExecutionModelMeshNV) {
    collector.Feature("meshShader");
  } else if (writable && entry.model <= spv::ExecutionModelFragment) {
    const bool is_fragment = entry.model == spv::ExecutionModelFragment;
    collector.Feature(is_fragment ? "fragmentStoresAndAtomics" : "vertexPipelineStoresAndAtomics");
  }
  for (const ExecutionMode& mode : entry.modes) {
    if (mode.mode == spv::ExecutionModeLocalSizeId) collector.Feature("maintenance4", "VK_KHR_maintenance4", 3);
    if (mode.mode >= spv::ExecutionModeDenormPreserve && mode.mode <= spv::ExecutionModeRoundingModeRTZ) {
      requirements.properties.insert("shader" +
                                     std::string(grammar::EnumerantName(grammar::Kind::kExecutionMode, mode.mode)) +
                                     "Float" + std::to_string(mode.operands[0].literal()));
    }
  }
}

}  // namespace spvlegal::reflection
