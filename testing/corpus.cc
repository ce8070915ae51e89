#include "testing/corpus.h"

#include <nlohmann/json.hpp>

#include "testing/files.h"

namespace spvlegal::test {
namespace {

using Json = nlohmann::json;
using Strings = std::vector<std::string>;

std::vector<Value> HexValues(const Json& object, const char* key) {
  return ParseValues("hex " + object.value(key, ""));
}

Resource ReadBuffer(const Json& json) {
  const std::string kind = json.value("kind", "storage");
  Resource buffer{.set = json.value("set", 0U),
                  .binding = json.value("binding", 0U),
                  .kind = kind == "uniform" ? ResourceKind::kUniformBuffer : ResourceKind::kStorageBuffer,
                  .bytes = ValueBytes(HexValues(json, "data")),
                  .is_null = kind == "null",
                  .is_bound = json.contains("binding")};
  if (json.contains("range")) buffer.range = json.at("range").get<size_t>();
  if (json.contains("alias_of")) buffer.alias = Alias{json.at("alias_of"), json.value("alias_offset", 0U)};
  return buffer;
}

void ReadDispatch(const Json& json, Case& test) {
  Dispatch dispatch{.entry = json.at("entry"), .groups = json.at("groups")};
  dispatch.push_constants = ValueBytes(HexValues(json, "push"));
  const Json spec_constants = json.value("spec", Json::object());
  for (const auto& [id, value] : spec_constants.items()) dispatch.spec_constants[std::stoul(id)] = value;
  for (const Json& buffer : json.at("buffers")) {
    dispatch.resources.push_back(ReadBuffer(buffer));
    ExpectedContents contents{HexValues(buffer, "expect"), buffer.value("tolerance", 1e-4)};
    if (const std::string compare = buffer.value("compare", "exact"); compare != "exact") {
      contents.values = AsFloats(ValueBytes(contents.values), compare == "f32" ? 4 : 8);
    }
    test.contents.push_back(std::move(contents));
  }
  for (const Json& address : json.value("addresses", Json::array())) {
    dispatch.addresses.push_back({.at = address.at("at"), .to = address.at("to"), .plus = address.value("plus", 0)});
    if (address.at("in") != "push") dispatch.addresses.back().in = address.at("in").get<size_t>();
  }
  test.binds_globals = json.value("globals", false);
  test.dispatch = std::move(dispatch);
}

Case ReadExpectations(const Json& json) {
  Case test{.arguments = {"--target-env", json.value("target_env", "vulkan1.2")},
            .status = json.at("expect") == "error" ? 1 : 0,
            .may_refuse = json.value("may_refuse", false),
            .printed = json.value("stderr", Strings()),
            .not_printed = json.value("not_stderr", Strings())};
  if (json.value("scalar_layout", false)) test.arguments.emplace_back("--scalar-block-layout");
  for (const std::string& argument : json.value("args", Strings())) test.arguments.push_back(argument);
  for (const std::string& regex : json.value("asm", Strings())) test.patterns.push_back({regex});
  for (const std::string& regex : json.value("not_asm", Strings())) test.patterns.push_back({regex, 0, 0});
  if (json.at("expect") == "run") ReadDispatch(json, test);
  return test;
}

}  // namespace

std::vector<Case> LoadCorpus(const std::filesystem::path& root) {
  std::vector<Case> cases;
  for (const std::filesystem::path& description : FindFiles(root, ".json")) {
    const std::filesystem::path folder = description.parent_path();
    const Json json = Json::parse(ReadFile(description));
    const Case expectations = ReadExpectations(json);
    const auto add = [&](const Strings& files) {
      Case& test = cases.emplace_back(expectations);
      test.name = (folder / files.front()).lexically_relative(root).replace_extension();
      for (const std::string& file : files) test.inputs.push_back({file, ReadFile(folder / file)});
      for (const std::string& file : json.value("libraries", Strings())) {
        test.inputs.push_back({file, ReadFile(root / "libraries" / file), "../../libraries/"});
      }
    };
    if (json.contains("link")) {
      add(json.at("link").get<Strings>());
    } else {
      for (const std::filesystem::path& module : FindFiles(folder, ".spv")) add({module.filename()});
    }
  }
  return cases;
}

}  // namespace spvlegal::test
