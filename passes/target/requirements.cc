#include "passes/target/requirements.h"

#include <algorithm>
#include <tuple>

#include "core/ir/clspv_host.h"
#include "passes/target/clvk_limits.h"
#include "passes/target/vulkan_features.h"

namespace spvlegal {
namespace {

const grammar::Entry& EntryOf(spv::Capability capability) {
  return *grammar::FindEnumerant(grammar::Kind::kCapability, capability);
}

bool Implies(const grammar::Entry& capability, spv::Capability other) {
  return capability.value == static_cast<uint32_t>(other) ||
         std::ranges::any_of(capability.capabilities(),
                             [&](spv::Capability implied) { return Implies(EntryOf(implied), other); });
}

// Capabilities whose every use the survey finds, so that one it did not ask for is not needed.
bool IsDerivedInFull(spv::Capability capability) {
  if (capability >= spv::CapabilityGroupNonUniform && capability <= spv::CapabilityGroupNonUniformQuad) return true;
  switch (capability) {
    case spv::CapabilityAtomicFloat16AddEXT:
    case spv::CapabilityAtomicFloat16MinMaxEXT:
    case spv::CapabilityAtomicFloat32AddEXT:
    case spv::CapabilityAtomicFloat32MinMaxEXT:
    case spv::CapabilityAtomicFloat64AddEXT:
    case spv::CapabilityAtomicFloat64MinMaxEXT:
    case spv::CapabilityExpectAssumeKHR:
    case spv::CapabilityFloat16:
    case spv::CapabilityFloat64:
    case spv::CapabilityGroups:
    case spv::CapabilityImage1D:
    case spv::CapabilityImageBuffer:
    case spv::CapabilityInt16:
    case spv::CapabilityInt64:
    case spv::CapabilityInt64Atomics:
    case spv::CapabilityInt8:
    case spv::CapabilityMatrix:
    case spv::CapabilityPhysicalStorageBufferAddresses:
    case spv::CapabilitySampled1D:
    case spv::CapabilitySampledBuffer:
    case spv::CapabilityStorageBuffer16BitAccess:
    case spv::CapabilityStorageBuffer8BitAccess:
    case spv::CapabilityStorageImageReadWithoutFormat:
    case spv::CapabilityStorageImageWriteWithoutFormat:
    case spv::CapabilityStorageInputOutput16:
    case spv::CapabilityStoragePushConstant16:
    case spv::CapabilityStoragePushConstant8:
    case spv::CapabilityUniformAndStorageBuffer16BitAccess:
    case spv::CapabilityUniformAndStorageBuffer8BitAccess:
    case spv::CapabilityUntypedPointersKHR:
    case spv::CapabilityVariablePointers:
    case spv::CapabilityVariablePointersStorageBuffer:
    case spv::CapabilityVulkanMemoryModel:
    case spv::CapabilityVulkanMemoryModelDeviceScope: return true;
    default: return false;
  }
}

std::vector<std::string_view> ExtensionsOf(const grammar::Entry& entry) {
  std::vector<std::string_view> names;
  for (uint32_t i = 0; i < entry.extension_count(); ++i) names.push_back(entry.extension(i));
  return names;
}

}  // namespace

void Requirements::Use(const grammar::Entry& entry, const Inst* where) {
  if (entry.capabilities().empty() && entry.first_version == SpirvVersion(0)) return;
  if (!seen_.insert(&entry).second) return;
  uses_.push_back({&entry, where});
  if (entry.capabilities().size() == 1) Need(entry.capabilities()[0], where);
}

void Requirements::Need(spv::Capability capability, const Inst* where) {
  if (!Needs(capability)) capabilities_.push_back({&EntryOf(capability), where});
}

void Requirements::NeedExtension(std::string_view name, const Inst* where) {
  if (std::ranges::count(extensions_, name, &Extension::name) == 0) extensions_.push_back({std::string(name), where});
}

bool Requirements::Needs(spv::Capability capability) const {
  return std::ranges::any_of(capabilities_,
                             [&](const Used& each) { return each.entry->value == static_cast<uint32_t>(capability); });
}

bool Requirements::IsEnabled(spv::Capability capability) const {
  return std::ranges::any_of(capabilities_, [&](const Used& each) { return Implies(*each.entry, capability); });
}

bool Requirements::IsForbidden(const grammar::Entry& capability) const {
  return std::ranges::any_of(context_.options().forbidden,
                             [&](spv::Capability forbidden) { return Implies(capability, forbidden); });
}

bool Requirements::TargetHas(const grammar::Entry& entry) const {
  return entry.first_version <= module_.version || entry.extension_count() != 0;
}

void Requirements::KeepDeclaredCapabilities() {
  for (spv::Capability capability : module_.capabilities) {
    const bool is_layer = capability == spv::CapabilityShaderLayer || capability == spv::CapabilityShaderViewportIndex;
    if (is_layer && module_.version < SpirvVersion(5)) capability = spv::CapabilityShaderViewportIndexLayerEXT;
    if (!module_.semantics.declares_device_features || !VulkanHasCapability(capability) || IsDerivedInFull(capability))
      continue;
    if (!IsForbidden(EntryOf(capability)) && TargetHas(EntryOf(capability))) Need(capability, nullptr);
  }
}

void Requirements::ChooseCapability(const Used& use) {
  const std::span<const spv::Capability> choices = use.entry->capabilities();
  if (choices.empty() || std::ranges::any_of(choices, [&](spv::Capability each) { return IsEnabled(each); })) return;
  const auto drawbacks = [&](spv::Capability each) {
    const grammar::Entry& entry = EntryOf(each);
    return std::tuple(!VulkanHasCapability(each), IsForbidden(entry), !module_.Declares(each),
                      entry.first_version > context_.options().target.NewestSpirv(), entry.name().ends_with("NV"));
  };
  Need(std::ranges::min(choices, {}, drawbacks), use.where);
}

// An extension goes with the capability that it brought. If something else needs it, it is added again.
void Requirements::KeepDeclaredExtensions() {
  std::vector<std::string_view> orphans = {"SPV_KHR_non_semantic_info"};
  for (const spv::Capability capability : module_.capabilities) {
    if (!Needs(capability)) std::ranges::copy(ExtensionsOf(EntryOf(capability)), std::back_inserter(orphans));
  }
  for (const std::string& name : given_extensions_) {
    const bool fits = VulkanHasExtension(name) && VersionForExtension(name) <= module_.version;
    if (fits && module_.semantics.declares_device_features && std::ranges::count(orphans, name) == 0)
      NeedExtension(name, nullptr);
  }
}

void Requirements::ProvideVersion(uint32_t version, const Inst* where, const std::string& what) {
  if (version <= module_.version) return;
  const Target& target = context_.options().target;
  const std::string needed = "SPIR-V 1." + std::to_string((version >> 8) & 0xFF);
  if (version > target.NewestSpirv()) {
    context_.Error(Code::kTargetLacks, where, TargetName(target) + " lacks " + what + ", which needs " + needed);
  } else if (module_.version < SpirvVersion(4) && version >= SpirvVersion(4)) {
    context_.Error(Code::kUnsupported, where, what + " needs " + needed + ", and the input is of an older version");
  } else {
    module_.version = version;
  }
}

void Requirements::Provide(const Used& use, std::string_view noun) {
  const grammar::Entry& entry = *use.entry;
  if (entry.first_version <= module_.version) return;
  const std::vector<std::string_view> choices = ExtensionsOf(entry);
  if (!choices.empty()) {
    const auto drawbacks = [&](std::string_view name) {
      return std::tuple(std::ranges::count(extensions_, name, &Extension::name) == 0,
                        std::ranges::count(given_extensions_, name) == 0, !name.starts_with("SPV_KHR"),
                        !name.starts_with("SPV_EXT"));
    };
    NeedExtension(std::ranges::min(choices, {}, drawbacks), use.where);
  } else if (entry.first_version != grammar::kNoVersion) {
    ProvideVersion(entry.first_version, use.where, std::string(noun) + std::string(entry.name()));
  }
}

void Requirements::Declare() {
  given_extensions_ = module_.extensions;
  KeepDeclaredCapabilities();
  for (const Used& use : uses_) ChooseCapability(use);
  KeepDeclaredExtensions();

  module_.capabilities.clear();
  for (const Used& use : capabilities_) {
    const auto capability = static_cast<spv::Capability>(use.entry->value);
    if (capability != spv::CapabilityMatrix) module_.Declare(capability);
    if (IsForbidden(*use.entry)) {
      context_.Error(Code::kForbiddenCapability, use.where,
                     "this needs the capability " + std::string(use.entry->name()) + ", which `--forbid` rules out");
    } else if (IsForClvk(module_, context_.options()) && !ClvkTakes(capability)) {
      context_.Error(Code::kForbiddenCapability, use.where,
                     "this needs the capability " + std::string(use.entry->name()) + ", which clvk does not take");
    }
    Provide(use, "the capability ");
  }
  // What a missing capability enables is missing too, which is no news.
  for (const Used& use : uses_) {
    const bool comes_with_capability = !use.entry->capabilities().empty() && use.entry->extension_count() == 0;
    if (!comes_with_capability && !context_.failed()) Provide(use, "");
  }
  module_.extensions.clear();
  for (const Extension& extension : extensions_) {
    module_.DeclareExtension(extension.name);
    ProvideVersion(VersionForExtension(extension.name), extension.where, extension.name);
  }
}

}  // namespace spvlegal
