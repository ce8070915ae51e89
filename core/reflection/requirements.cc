#include "core/reflection/requirements.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "core/ir/views.h"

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

// Vulkan allows the first feature only together with the second.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kImplied = {{
    {"variablePointers", "variablePointersStorageBuffer"},
    {"uniformAndStorageBuffer8BitAccess", "storageBuffer8BitAccess"},
    {"uniformAndStorageBuffer16BitAccess", "storageBuffer16BitAccess"},
    {"workgroupMemoryExplicitLayout8BitAccess", "workgroupMemoryExplicitLayout"},
    {"workgroupMemoryExplicitLayout16BitAccess", "workgroupMemoryExplicitLayout"},
    {"shaderBufferInt64Atomics", "shaderInt64"},
    {"shaderSharedInt64Atomics", "shaderInt64"},
    {"shaderImageInt64Atomics", "shaderInt64"},
}};

// Of the variable, or of a member of its block.
bool HoldsBuiltIn(const Inst* variable, spv::BuiltIn built_in) {
  const Inst* type = InnermostElement(Pointee(variable->type()));
  for (uint32_t member = 0; IsStruct(type) && member < type->size(); ++member) {
    if (type->DecorationValue(spv::DecorationBuiltIn, member) == built_in) return true;
  }
  return variable->DecorationValue(spv::DecorationBuiltIn) == built_in;
}

// The built-in that a chain of indices ends in or passes through.
std::optional<uint32_t> BuiltInOnPath(const Inst* chain) {
  const Inst* type = Pointee(ChainOp(chain).base()->type());
  uint32_t position = ChainOp::kFirstIndex;
  for (; IsArray(type); type = ElementType(type)) ++position;
  if (!IsStruct(type) || position >= chain->size()) return std::nullopt;
  return type->DecorationValue(spv::DecorationBuiltIn, ConstantBits(chain->arg(position)).value_or(0));
}

class Collector {
 public:
  Collector(const Target& target, Requirements& requirements) : target_(target), requirements_(requirements) {}

  void Feature(const std::string& feature, const char* extension = "", uint32_t core_since = kNever) {
    if (!feature.empty()) requirements_.features.insert(feature);
    for (const auto& [one, implied] : kImplied) {
      if (feature == one) requirements_.features.emplace(implied);
    }
    if (target_.vulkan_minor < core_since && *extension != 0) requirements_.extensions.insert(extension);
  }

  // The first way that is part of the target, or else the first that an extension offers. A SPIR-V extension can
  // stand for several Vulkan ones; then the capabilities have chosen already.
  void FromRegistry(std::string_view name) {
    const auto first = [name](auto accepts) {
      return std::ranges::find_if(kEnables, [&](const Enable& row) { return name == row.name && accepts(row); });
    };
    const Enable* way = first([&](const Enable& row) { return row.core_since <= target_.vulkan_minor; });
    if (way == std::end(kEnables)) {
      way = first([&](const Enable& row) { return requirements_.extensions.contains(row.extension); });
    }
    if (way == std::end(kEnables)) way = first([](const Enable& row) { return row.extension[0] != 0; });
    if (way == std::end(kEnables)) return;
    Feature(way->feature, way->extension, way->core_since);
    // Float controls have one property for each width, which the execution modes choose.
    if (way->property[0] != 0 && !std::string_view(way->property).ends_with("Float16")) {
      requirements_.properties.insert(way->property);
    }
  }

  bool HasFeatureFor(std::string_view name) const {
    return std::ranges::any_of(
        kEnables, [&](const Enable& row) { return name == row.name && requirements_.features.contains(row.feature); });
  }

  void FromCode(const Inst* inst) {
    const grammar::OpClass op_class = grammar::ClassOf(inst->op());
    if (op_class == grammar::OpClass::kAtomic) FromAtomic(inst);
    if (op_class == grammar::OpClass::kGroup) FromGroupOperation(inst);
    if (IsAccessChain(inst->op()) && !ChainOp(inst).indices().empty() && !IsConstant(inst->arg(ChainOp::kFirstIndex)))
      FromRunTimeIndex(ChainOp(inst).base());
    if (IsAccessChain(inst->op()) || inst->op() == spv::OpLoad || inst->op() == spv::OpStore) FromAccess(inst);
    switch (inst->op()) {
      case spv::OpReadClockKHR:
        return Feature(ConstantBits(SourceOf(inst)) == spv::ScopeSubgroup ? "shaderSubgroupClock" : "shaderDeviceClock",
                       "VK_KHR_shader_clock");
      case spv::OpTerminateInvocation: return FromRegistry("SPV_KHR_terminate_invocation");
      case spv::OpFmaKHR:
        return Feature("shaderFmaFloat" + std::to_string(BitWidth(inst->type())), "VK_KHR_shader_fma");
      case spv::OpGroupNonUniformRotateKHR:
        if (inst->size() > 3) Feature("shaderSubgroupRotateClustered", "VK_KHR_shader_subgroup_rotate", 4);
        return;
      case spv::OpGroupNonUniformBroadcast:
      case spv::OpGroupNonUniformQuadBroadcast:
        if (!IsConstant(GroupOp(inst).after_value())) Feature("subgroupBroadcastDynamicId");
        return;
      default: return;
    }
  }

  // After the code.
  void FromInterface(const EntryPoint& entry) {
    if (entry.model < spv::ExecutionModelTessellationControl || entry.model > spv::ExecutionModelGeometry) return;
    for (const Inst* variable : entry.interface) {
      if (point_sizes_.contains(variable->index())) Feature("shaderTessellationAndGeometryPointSize");
    }
  }

  void FromVariable(const Inst* variable) {
    const std::optional<DescriptorKind> kind = DescriptorKindOf(variable);
    Inst* type = InnermostElement(Pointee(variable->type()));
    FromNarrowData(type, kind == DescriptorKind::kStorageBuffer ? spv::StorageClassStorageBuffer : StorageOf(variable));
    if (Is(type, spv::OpTypeImage) && ImageType(type).is_storage) FromStorageImage(variable, ImageType(type));
    if (StorageOf(variable) == spv::StorageClassWorkgroup && VariableOp(variable).initializer()) {
      Feature("shaderZeroInitializeWorkgroupMemory", "VK_KHR_zero_initialize_workgroup_memory", 3);
    } else if (kind == DescriptorKind::kAccelerationStructure) {
      Feature("accelerationStructure", "VK_KHR_acceleration_structure");
    } else if (kind == DescriptorKind::kUniformBuffer && type->size() != 0 &&
               IsRuntimeArray(type->arg(type->size() - 1))) {
      Feature("shaderUniformBufferUnsizedArray", "VK_EXT_shader_uniform_buffer_unsized_array");
    } else if (HoldsBuiltIn(variable, spv::BuiltInPrimitiveShadingRateKHR)) {
      Feature("primitiveFragmentShadingRate", "VK_KHR_fragment_shading_rate");
    } else if (kind == DescriptorKind::kInputAttachment && !variable->Has(spv::DecorationInputAttachmentIndex)) {
      Feature("dynamicRenderingLocalRead", "VK_KHR_dynamic_rendering_local_read", 4);
    } else if (variable->DecorationValue(spv::DecorationIndex) == 1U) {
      Feature("dualSrcBlend");
    }
  }

 private:
  // spirv-val asks for no capability for these three, since every gl_PerVertex declares them.
  void FromAccess(const Inst* access) {
    const Inst* pointer = AccessedPointer(access);
    if (!IsPointer(pointer->type())) return;
    const spv::StorageClass storage = StorageOf(pointer->type());
    if (storage == spv::StorageClassPhysicalStorageBuffer) FromNarrowData(Pointee(pointer->type()), storage);
    if (storage != spv::StorageClassInput && storage != spv::StorageClassOutput) return;
    std::optional<uint32_t> built_in = pointer->DecorationValue(spv::DecorationBuiltIn);
    if (!built_in && IsAccessChain(access->op())) built_in = BuiltInOnPath(access);
    if (built_in == spv::BuiltInClipDistance) FromRegistry("ClipDistance");
    if (built_in == spv::BuiltInCullDistance) FromRegistry("CullDistance");
    if (built_in != spv::BuiltInPointSize) return;
    while (IsAccessChain(pointer->op())) pointer = ChainOp(pointer).base();
    point_sizes_.insert(pointer->index());
  }

  // The widths below 32 among a type's scalars, each as its own bit.
  uint32_t NarrowWidths(const Inst* type) {
    if (IsInt(type) || IsFloat(type)) return BitWidth(type) % 32;
    if (!IsComposite(type)) return 0;
    if (!IsStruct(type)) return NarrowWidths(ElementType(type));
    if (const auto known = narrow_widths_.find(type->index()); known != narrow_widths_.end()) return known->second;
    uint32_t widths = 0;
    for (uint32_t member = 0; member < type->size(); ++member) widths |= NarrowWidths(type->arg(member));
    return narrow_widths_[type->index()] = widths;
  }

  // With Int8, Int16 or Float16, spirv-val no longer asks for the capabilities of storage.
  void FromNarrowData(const Inst* type, spv::StorageClass storage) {
    for (const uint32_t width : {8U, 16U}) {
      if ((NarrowWidths(type) & width) == 0) continue;
      const std::string bits = std::to_string(width);
      switch (storage) {
        case spv::StorageClassStorageBuffer:
        case spv::StorageClassShaderRecordBufferKHR:
        case spv::StorageClassPhysicalStorageBuffer: FromRegistry("StorageBuffer" + bits + "BitAccess"); break;
        case spv::StorageClassUniform: FromRegistry("UniformAndStorageBuffer" + bits + "BitAccess"); break;
        case spv::StorageClassPushConstant: FromRegistry("StoragePushConstant" + bits); break;
        case spv::StorageClassInput:
        case spv::StorageClassOutput: FromRegistry("StorageInputOutput" + bits); break;
        case spv::StorageClassWorkgroup:
          if (IsBlock(type)) FromRegistry("WorkgroupMemoryExplicitLayout" + bits + "BitAccessKHR");
          break;
        default: break;
      }
    }
  }

  // Before Vulkan 1.3 it is the declaration that counts, not what the code does.
  void FromStorageImage(const Inst* variable, const ImageType& image) {
    if (image.format != spv::ImageFormatUnknown || target_.vulkan_minor >= 3) return;
    if (!variable->Has(spv::DecorationNonReadable)) FromRegistry("StorageImageReadWithoutFormat");
    if (!variable->Has(spv::DecorationNonWritable)) FromRegistry("StorageImageWriteWithoutFormat");
  }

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
    const Inst* pointer = AtomicOp(atomic).pointer()->type();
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
    if (is_extended(compares ? GroupOp(operation).value()->type() : operation->type())) {
      Feature("shaderSubgroupExtendedTypes", "VK_KHR_shader_subgroup_extended_types", 2);
    }
  }

  const Target& target_;
  Requirements& requirements_;
  std::set<uint32_t> indexed_;
  std::set<uint32_t> point_sizes_;  // The variables whose PointSize the code uses.
  std::map<uint32_t, uint32_t> narrow_widths_;
};

// Their features depend on the memory, the scope or the width, so the instructions tell. If none does, declaring
// the capability still takes one of them.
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
    const std::string_view name = grammar::EnumerantName(grammar::Kind::kCapability, capability);
    if (!IsJudgedByUse(capability) || !collector.HasFeatureFor(name)) collector.FromRegistry(name);
  }
  for (const std::string& extension : module.extensions) collector.FromRegistry(extension);
  for (const Inst* variable : module.variables) collector.FromVariable(variable);
  for (const EntryPoint& entry : module.entry_points) collector.FromInterface(entry);
  if (target.scalar_block_layout) collector.Feature("scalarBlockLayout", "VK_EXT_scalar_block_layout", 2);
  return requirements;
}

void AddSubgroupSizeControl(const Target& target, Requirements& requirements) {
  Collector(target, requirements).Feature("subgroupSizeControl", "VK_EXT_subgroup_size_control", 3);
}

void AddStageRequirements(const EntryPoint& entry, bool writable, const Target& target, Requirements& requirements) {
  Collector collector(target, requirements);
  const auto has = [&](spv::BuiltIn built_in) {
    return std::ranges::any_of(entry.interface, [&](const Inst* variable) { return HoldsBuiltIn(variable, built_in); });
  };
  if (entry.model == spv::ExecutionModelGeometry) {
    collector.Feature("geometryShader");
    if (has(spv::BuiltInViewIndex)) collector.Feature("multiviewGeometryShader");
  } else if (entry.model == spv::ExecutionModelTessellationControl ||
             entry.model == spv::ExecutionModelTessellationEvaluation) {
    collector.Feature("tessellationShader");
    if (has(spv::BuiltInViewIndex)) collector.Feature("multiviewTessellationShader");
  } else if (entry.model == spv::ExecutionModelMeshEXT) {
    if (has(spv::BuiltInViewIndex)) collector.Feature("multiviewMeshShader");
    if (has(spv::BuiltInPrimitiveShadingRateKHR)) collector.Feature("primitiveFragmentShadingRateMeshShader");
  }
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
