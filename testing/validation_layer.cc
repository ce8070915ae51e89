#include "testing/validation_layer.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "testing/files.h"
#include "testing/vulkan_device.h"
#include "testing/vulkan_registry.h"

namespace spvlegal::test {
namespace {

constexpr const char* kLayer = "VK_LAYER_KHRONOS_validation";
constexpr const char* kManifest = "VkLayer_khronos_validation.json";

// The shape of every struct of features.
struct Features {
  VkStructureType type{};
  void* next = nullptr;
  std::array<VkBool32, 64> values{};
};

std::filesystem::path LayerFolder() {
  const char* folder = std::getenv("VK_ADD_LAYER_PATH");
  if (!folder) throw std::runtime_error("VK_ADD_LAYER_PATH is not set");
  return folder;
}

class Layer {
 public:
  static Layer& Shared() {
    static auto* const layer = new Layer(LayerFolder());
    return *layer;
  }

  LayerReport Run(const DeviceNeeds& needs, std::span<const uint32_t> module, Dispatch* dispatch) {
    report_ = {};
    try {
      std::unique_ptr<VulkanDevice>& device = devices_[needs];
      if (!device) device = Open(needs);
      if (device && dispatch) RunOnDevice(module, *dispatch, *device);
      if (device && !dispatch) LoadOnDevice(module, *device);
    } catch (const std::runtime_error& error) {
      report_.errors += error.what();
    }
    return report_;
  }

 private:
  explicit Layer(std::filesystem::path folder)
      : folder_(std::move(folder)), registry_(ReadFile(folder_ / "../registry/vk.xml")) {}

  static VKAPI_ATTR VkBool32 VKAPI_CALL Receive(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                                const VkDebugUtilsMessengerCallbackDataEXT* data, void* report) {
    const std::string name = data->pMessageIdName ? data->pMessageIdName : "";
    const std::string text = data->pMessage;
    if (severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT) {
      static_cast<LayerReport*>(report)->errors += name + ": " + text + "\n";
      return VK_TRUE;  // Keeps the call from the driver.
    }
    // The layer puts a line of its own first.
    if (name == "VVL-DEBUG-PRINTF")
      static_cast<LayerReport*>(report)->printed.push_back(text.substr(text.find('\n') + 1));
    return VK_FALSE;
  }

  VkInstance OpenLayeredInstance(const DeviceNeeds& needs) {
    // The installed manifest leaves the library to the search path, which a test's does not include.
    const ScratchFolder scratch;
    nlohmann::json manifest = nlohmann::json::parse(ReadFile(folder_ / kManifest));
    nlohmann::json& library = manifest.at("layer").at("library_path");
    library = folder_ / "../../../lib" / library.get<std::string>();
    WriteFile(scratch / kManifest, manifest.dump());
    setenv("VK_LAYER_PATH", scratch.path().c_str(), 1);

    const VkBool32 off = VK_FALSE;
    const VkBool32 printf_enable = needs.prints ? VK_TRUE : VK_FALSE;
    const VkBool32 skips_spirv_val = needs.skips_spirv_val ? VK_TRUE : VK_FALSE;
    const uint32_t printf_bytes = 1U << 20;
    const char* const action = "VK_DBG_LAYER_ACTION_IGNORE";  // It is for the listener to report.
    const auto settings = std::to_array<VkLayerSettingEXT>({
        {kLayer, "debug_action", VK_LAYER_SETTING_TYPE_STRING_EXT, 1, static_cast<const void*>(&action)},
        {kLayer, "check_shaders_caching", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &off},
        {kLayer, "debug_disable_spirv_val", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &skips_spirv_val},
        {kLayer, "enable_message_limit", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &off},
        {kLayer, "printf_enable", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &printf_enable},
        {kLayer, "printf_buffer_size", VK_LAYER_SETTING_TYPE_UINT32_EXT, 1, &printf_bytes},
    });
    const VkLayerSettingsCreateInfoEXT info{.sType = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                            .settingCount = settings.size(),
                                            .pSettings = settings.data()};
    VkInstance instance = OpenInstance(
        needs.vulkan_minor, std::array{kLayer},
        std::array{VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME}, &info);

    const VkDebugUtilsMessengerCreateInfoEXT listener{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = Receive,
        .pUserData = &report_};
    const auto listen = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
        vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    CheckVulkan(listen(instance, &listener, nullptr, &messenger), "listen to the layer");
    return instance;
  }

  static bool Supports(VkInstance instance, VkStructureType type, size_t index) {
    Features one{type};
    Features core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    if (type != core.type) core.next = &one;
    // Vulkan 1.0 has only the extension's function.
    const auto query = reinterpret_cast<PFN_vkGetPhysicalDeviceFeatures2KHR>(
        vkGetInstanceProcAddr(instance, "vkGetPhysicalDeviceFeatures2KHR"));
    query(FirstPhysicalDevice(instance), reinterpret_cast<VkPhysicalDeviceFeatures2*>(&core));
    return (type == core.type ? core : one).values.at(index) != VK_FALSE;
  }

  // Null if the device lacks something.
  std::unique_ptr<VulkanDevice> Open(const DeviceNeeds& needs) {
    VkInstance& instance = instances_[{needs.vulkan_minor, needs.prints, needs.skips_spirv_val}];
    if (!instance) instance = OpenLayeredInstance(needs);
    VkPhysicalDevice physical = FirstPhysicalDevice(instance);
    const std::set<std::string> extensions = registry_.WithDependencies(needs.extensions, needs.vulkan_minor);
    std::vector<const char*> names;
    for (const std::string& extension : extensions) {
      if (!HasExtension(physical, extension)) report_.lacking = extension;
      names.push_back(extension.c_str());
    }

    std::map<VkStructureType, Features> chain;
    Features& core = chain[VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2];
    for (const std::string& feature : needs.features) {
      const FeatureStruct* owner = registry_.FindFeature(feature, extensions, needs.vulkan_minor);
      if (!owner) throw std::runtime_error("neither the version nor an extension has the feature " + feature);
      const auto type = static_cast<VkStructureType>(owner->type);
      const size_t index = std::ranges::find(owner->features, feature) - owner->features.begin();
      if (report_.lacking.empty() && !Supports(instance, type, index)) report_.lacking = feature;
      chain[type].values.at(index) = VK_TRUE;
    }
    if (!report_.lacking.empty()) return nullptr;
    for (auto& [type, features] : chain) {
      features.type = type;
      if (&features != &core) features.next = std::exchange(core.next, &features);
    }
    return std::make_unique<VulkanDevice>(physical, reinterpret_cast<VkPhysicalDeviceFeatures2&>(core), names);
  }

  std::filesystem::path folder_;
  VulkanRegistry registry_;
  std::map<std::tuple<uint32_t, bool, bool>, VkInstance> instances_;
  std::map<DeviceNeeds, std::unique_ptr<VulkanDevice>> devices_;
  LayerReport report_;
};

}  // namespace

DeviceNeeds ReflectedNeeds(const std::string& reflection) {
  const nlohmann::json json = nlohmann::json::parse(reflection);
  DeviceNeeds needs{static_cast<uint32_t>(json.at("target_env").get<std::string>().back() - '0')};
  for (const nlohmann::json& entry : json.at("entry_points")) {
    needs.features.merge(entry.at("features").get<std::set<std::string>>());
    needs.extensions.merge(entry.at("extensions").get<std::set<std::string>>());
  }
  return needs;
}

LayerReport RunUnderLayer(DeviceNeeds needs, std::span<const uint32_t> module, Dispatch* dispatch) {
  // It is the host that binds a null descriptor, so the module does not ask for the feature.
  if (dispatch && std::ranges::any_of(dispatch->resources, &Resource::is_null)) {
    needs.features.insert("nullDescriptor");
    needs.extensions.insert(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME);
  }
  // So it is with the shader that captures vertices.
  if (dispatch && dispatch->Has(ResourceKind::kVertexOutput)) {
    needs.features.insert({"geometryShader", "vertexPipelineStoresAndAtomics"});
  }
  return Layer::Shared().Run(needs, module, dispatch);
}

}  // namespace spvlegal::test
