// What vk.xml says of features and extensions, so that a test can enable any of them by name.
#ifndef SPVLEGAL_TESTING_VULKAN_REGISTRY_H_
#define SPVLEGAL_TESTING_VULKAN_REGISTRY_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace spvlegal::test {

// A struct that extends VkPhysicalDeviceFeatures2, or that one itself: sType, pNext and a VkBool32 for each feature.
struct FeatureStruct {
  uint32_t type = 0;
  std::vector<std::string> features;
};

class VulkanRegistry {
 public:
  explicit VulkanRegistry(const std::string& xml);

  // Adds the device extensions that these depend on in Vulkan 1.`minor`.
  std::set<std::string> WithDependencies(std::set<std::string> extensions, uint32_t minor) const;

  // Null if neither that version nor those extensions have the feature.
  const FeatureStruct* FindFeature(const std::string& feature, const std::set<std::string>& extensions,
                                   uint32_t minor) const;

 private:
  // A version or an extension.
  struct Provider {
    bool is_for_instance = false;
    std::string depends;
    std::vector<std::string> types;
  };

  bool Satisfy(std::string_view& expression, uint32_t minor, std::set<std::string>& extensions) const;
  bool SatisfyTerm(std::string_view& expression, uint32_t minor, std::set<std::string>& extensions) const;

  std::map<std::string, FeatureStruct> structs_;
  std::map<std::string, std::string> aliases_;
  std::map<std::string, Provider> providers_;
};

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_VULKAN_REGISTRY_H_
