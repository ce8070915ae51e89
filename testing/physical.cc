#include "testing/physical.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace spvlegal::test {
namespace {

using Json = nlohmann::json;

Json ArgumentsOf(const Case& test, const std::string& kernel) {
  const ToolRun run = RunToolWithReflection(test);
  if (!run.module) throw std::runtime_error(run.errors);
  const Json reflection = Json::parse(run.reflection);
  for (const Json& entry : reflection.at("entry_points")) {
    if (entry.at("name") == kernel) return entry.at("kernel_arguments");
  }
  throw std::runtime_error("there is no kernel " + kernel);
}

size_t ResourceAt(const Dispatch& dispatch, uint32_t binding) {
  return std::ranges::find(dispatch.resources, binding, &Resource::binding) - dispatch.resources.begin();
}

}  // namespace

Case WithAddresses(const Case& test) {
  const Dispatch& before = test.dispatch.value();
  Case physical = test;
  physical.arguments.insert(physical.arguments.end(), {"--addressing", "physical"});
  physical.patterns = {{R"(OpVariable \S+ StorageBuffer)", 0, 1}};
  const Json old_places = ArgumentsOf(test, before.entry);
  const Json new_places = ArgumentsOf(physical, before.entry);

  Dispatch& dispatch = physical.dispatch.value();
  for (Resource& resource : dispatch.resources) resource.is_bound = false;
  Bytes values;
  const Json* in_buffer = nullptr;
  for (size_t index = 0; index < new_places.size(); ++index) {
    const Json& from = old_places.at(index);
    const Json& to = new_places.at(index);
    if (!to.contains("offset")) continue;
    const size_t offset = to.at("offset");
    const size_t size = to.at("size");
    values.resize(offset + size);
    if (to.at("kind") == "value_in_buffer") in_buffer = &to;
    if (to.value("address", false)) {
      dispatch.addresses.push_back({.at = offset, .to = ResourceAt(before, from.at("binding"))});
      continue;
    }
    Bytes old = from.contains("binding") ? before.resources.at(ResourceAt(before, from.at("binding"))).bytes
                                         : before.push_constants;
    old.resize(from.at("offset").get<size_t>() + size);
    std::ranges::copy(std::span(old).last(size), &values[offset]);
  }
  dispatch.push_constants = in_buffer ? Bytes() : values;
  if (!in_buffer) return physical;
  for (Address& address : dispatch.addresses) address.in = dispatch.resources.size();
  dispatch.resources.push_back({.binding = in_buffer->at("binding"), .bytes = values});
  physical.contents.push_back({ParseValues("u8 ?*" + std::to_string(values.size()))});
  return physical;
}

}  // namespace spvlegal::test
