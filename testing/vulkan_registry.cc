#include "testing/vulkan_registry.h"

#include <algorithm>
#include <sstream>

namespace spvlegal::test {
namespace {

const std::string kVersionPrefix = "VK_VERSION_1_";

std::string Between(const std::string& line, const std::string& open, char close) {
  const size_t at = line.find(open);
  if (at == std::string::npos) return "";
  const size_t first = at + open.size();
  return line.substr(first, line.find(close, first) - first);
}

std::string Attribute(const std::string& line, const std::string& key) { return Between(line, " " + key + "=\"", '"'); }

uint32_t EnumValue(const std::string& line, const std::string& extension_number) {
  if (!Attribute(line, "value").empty()) return std::stoul(Attribute(line, "value"));
  const std::string own_number = Attribute(line, "extnumber");
  const uint32_t number = std::stoul(own_number.empty() ? extension_number : own_number);
  return 1'000'000'000 + ((number - 1) * 1000) + std::stoul(Attribute(line, "offset"));
}

}  // namespace

// The registry has one element on each line, and its types come before the enums that number them.
VulkanRegistry::VulkanRegistry(const std::string& xml) {
  FeatureStruct* open_struct = nullptr;
  std::map<std::string, FeatureStruct*> by_enum = {
      {"VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2", &structs_["VkPhysicalDeviceFeatures"]}};
  Provider* provider = nullptr;
  std::string number;
  std::istringstream lines(xml);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    const std::string name = Attribute(line, "name");
    if (line.starts_with("<type category")) {
      if (!Attribute(line, "alias").empty()) aliases_[name] = Attribute(line, "alias");
      const bool extends = Attribute(line, "structextends").find("VkPhysicalDeviceFeatures2") != std::string::npos;
      open_struct = extends || name == "VkPhysicalDeviceFeatures" ? &structs_[name] : nullptr;
    } else if (line.starts_with("<member") && open_struct) {
      if (Between(line, "<type>", '<') == "VkBool32") open_struct->features.push_back(Between(line, "<name>", '<'));
      if (!Attribute(line, "values").empty()) by_enum[Attribute(line, "values")] = open_struct;
    } else if (line.starts_with("<feature api=\"vulkan,")) {
      // A version comes in parts, such as VK_COMPUTE_VERSION_1_2.
      provider = &providers_[kVersionPrefix + name.back()];
    } else if (line.starts_with("<feature api") || line.starts_with("<extension name")) {
      provider = &providers_[name];
      *provider = {Attribute(line, "type") == "instance", Attribute(line, "depends")};
      number = Attribute(line, "number");
    } else if (line.starts_with("<type ") && provider) {
      provider->types.push_back(name);
    } else if (line.starts_with("<enum ") && by_enum.contains(name) && Attribute(line, "alias").empty()) {
      by_enum[name]->type = EnumValue(line, number);
    }
  }
}

bool VulkanRegistry::SatisfyTerm(std::string_view& expression, uint32_t minor,
                                 std::set<std::string>& extensions) const {
  if (expression.starts_with('(')) {
    expression.remove_prefix(1);
    const bool holds = Satisfy(expression, minor, extensions);
    expression.remove_prefix(1);
    return holds;
  }
  const std::string name(expression.substr(0, expression.find_first_of("+,)")));
  expression.remove_prefix(name.size());
  if (name.starts_with(kVersionPrefix)) return std::stoul(name.substr(kVersionPrefix.size())) <= minor;
  if (providers_.at(name).is_for_instance) return true;
  extensions.insert(name);
  std::string_view depends = providers_.at(name).depends;
  return depends.empty() || Satisfy(depends, minor, extensions);
}

// `+` is "and" and `,` is "or", from left to right. Of two ways that hold, the one with fewer extensions is taken.
bool VulkanRegistry::Satisfy(std::string_view& expression, uint32_t minor, std::set<std::string>& extensions) const {
  const std::set<std::string> before = extensions;
  bool holds = SatisfyTerm(expression, minor, extensions);
  while (expression.starts_with('+') || expression.starts_with(',')) {
    const bool needs_both = expression.starts_with('+');
    expression.remove_prefix(1);
    if (needs_both) {
      holds &= SatisfyTerm(expression, minor, extensions);
      continue;
    }
    std::set<std::string> other = before;
    if (SatisfyTerm(expression, minor, other) && (!holds || other.size() < extensions.size())) {
      extensions = std::move(other);
      holds = true;
    }
  }
  return holds;
}

std::set<std::string> VulkanRegistry::WithDependencies(std::set<std::string> extensions, uint32_t minor) const {
  for (const std::string& name : std::set(extensions)) {
    std::string_view expression = name;
    Satisfy(expression, minor, extensions);
  }
  return extensions;
}

const FeatureStruct* VulkanRegistry::FindFeature(const std::string& feature, const std::set<std::string>& extensions,
                                                 uint32_t minor) const {
  // A version's own struct comes first, since a device may not be given both it and the older ones that it replaces.
  std::vector<std::string> types;
  for (uint32_t each = 1; minor >= 2 && each <= minor; ++each) {
    types.push_back("VkPhysicalDeviceVulkan1" + std::to_string(each) + "Features");
  }
  const auto add = [&](const std::string& provider) {
    std::ranges::copy(providers_.at(provider).types, std::back_inserter(types));
  };
  for (uint32_t each = 0; each <= minor; ++each) add(kVersionPrefix + std::to_string(each));
  std::ranges::for_each(extensions, add);
  for (const std::string& type : types) {
    const auto found = structs_.find(aliases_.contains(type) ? aliases_.at(type) : type);
    if (found != structs_.end() && std::ranges::count(found->second.features, feature) != 0) return &found->second;
  }
  return nullptr;
}

}  // namespace spvlegal::test
