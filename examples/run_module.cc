// Runs the first entry point of a compute module from its reflection, and prints the buffers that changed:
//
//   run_module MODULE.spv REFLECTION.json WORKGROUPS VALUE...
//
// A value is a list of 32-bit numbers, such as 7,-1,10..20 or 1.5,2.0. A kernel takes one for each argument. A shader
// takes one for each binding of set 0, from 0 on, and then one for its push constants if it has any.
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <exception>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "vulkan_host.h"

namespace {

using nlohmann::json;

constexpr int64_t kLongestRange = 1 << 24;

struct Value {
  std::vector<uint32_t> words;
  bool has_floats = false;
  Buffer buffer = {};  // If it is passed in one.
};

size_t SizeOf(const Value& value) { return value.words.size() * sizeof(uint32_t); }

void Require(bool condition, const std::string& otherwise) {
  if (!condition) throw std::runtime_error(otherwise);
}

template <typename Number>
Number Parse(const std::string& text) {
  std::istringstream stream(text);
  Number number = 0;
  Require(stream >> number && stream.eof(), "`" + text + "` is not a number");
  return number;
}

Value ParseValue(const std::string& text) {
  Value value;
  std::istringstream list(text);
  for (std::string item; std::getline(list, item, ',');) {
    const size_t dots = item.find("..");
    if (dots == std::string::npos && item.find('.') != std::string::npos) {
      const auto number = Parse<float>(item);
      std::memcpy(&value.words.emplace_back(), &number, sizeof number);
      value.has_floats = true;
      continue;
    }
    const auto first = Parse<int64_t>(item.substr(0, dots));
    const auto last = dots == std::string::npos ? first : Parse<int64_t>(item.substr(dots + 2));
    Require(INT32_MIN <= first && first <= last && last <= UINT32_MAX && last - first < kLongestRange,
            "`" + item + "` is out of range");
    for (int64_t number = first; number <= last; ++number) value.words.push_back(static_cast<uint32_t>(number));
  }
  Require(!value.words.empty(), "a value is empty");
  return value;
}

std::string ReadFile(const char* path) {
  std::ostringstream bytes;
  Require(static_cast<bool>(bytes << std::ifstream(path, std::ios::binary).rdbuf()),
          std::string("cannot read ") + path);
  return bytes.str();
}

class Dispatch {
 public:
  explicit Dispatch(const json& entry)
      : entry_(entry), push_constants_(entry.value("/push_constants/size"_json_pointer, size_t{0})) {}

  void SetKernelArguments(std::vector<Value>& values) {
    const json& arguments = entry_.at("kernel_arguments");
    Require(values.size() == arguments.size(), "the kernel takes " + std::to_string(arguments.size()) + " values");
    for (size_t i = 0; i < values.size(); ++i) {
      const json& argument = arguments[i];
      if (argument.at("kind") == "buffer") {
        Bind(argument.at("binding"), values[i]);
      } else if (argument.value("address", false)) {
        Require(host_.has_addresses != VK_FALSE, "the device lacks bufferDeviceAddress");
        Push(argument.at("offset"), &Upload(values[i]).address, sizeof(VkDeviceAddress));
      } else {
        Require(argument.at("kind") == "push_constant" && argument.at("size") == SizeOf(values[i]),
                "value " + std::to_string(i) + " does not fit " + argument.dump());
        Push(argument.at("offset"), values[i].words.data(), SizeOf(values[i]));
      }
    }
  }

  void SetShaderResources(std::vector<Value>& values) {
    if (!push_constants_.empty()) {
      Require(!values.empty() && SizeOf(values.back()) == push_constants_.size(),
              "the last value must be the " + std::to_string(push_constants_.size()) + " bytes of push constants");
      Push(0, values.back().words.data(), push_constants_.size());
      values.pop_back();
    }
    for (uint32_t binding = 0; binding < values.size(); ++binding) Bind(binding, values[binding]);
  }

  void Submit(const std::string& module, uint32_t group_count) {
    for (const json& descriptor : entry_.at("descriptors")) {
      Require(descriptor.at("kind") == "storage_buffer" && descriptor.at("set") == 0 && descriptor.at("count") == 1,
              "this host has only single storage buffers in set 0, not " + descriptor.dump());
      Require(descriptor.at("binding") < launch_.binding_count, "no value is given for " + descriptor.dump());
    }
    std::vector<uint32_t> words(module.size() / sizeof(uint32_t));
    std::memcpy(words.data(), module.data(), words.size() * sizeof(uint32_t));
    const std::string name = entry_.at("name");
    launch_.words = words.data();
    launch_.word_count = words.size();
    launch_.entry = name.c_str();
    launch_.group_size_id = UINT32_MAX;  // Vulkan ignores an id that the module lacks, so the size keeps its default.
    launch_.group_count = group_count;
    launch_.push_constants = push_constants_.data();
    launch_.push_size = static_cast<uint32_t>(push_constants_.size());
    Run(&host_, &launch_);
  }

 private:
  const Buffer& Upload(Value& value) const {
    value.buffer = NewBuffer(&host_, SizeOf(value));
    std::memcpy(value.buffer.contents, value.words.data(), SizeOf(value));
    return value.buffer;
  }

  void Bind(uint32_t binding, Value& value) {
    Require(binding < kMaxBindings, "this host binds at most " + std::to_string(kMaxBindings) + " buffers");
    launch_.bindings[binding] = Upload(value).handle;
    launch_.binding_count = std::max(launch_.binding_count, binding + 1);
  }

  void Push(size_t offset, const void* bytes, size_t size) {
    Require(offset + size <= push_constants_.size(), "an argument lies outside the push constants");
    std::memcpy(&push_constants_[offset], bytes, size);
  }

  const json& entry_;
  std::vector<char> push_constants_;
  Host host_ = OpenHost();
  Launch launch_ = {};
};

template <typename Number>
void Print(const Value& value) {
  const auto* numbers = static_cast<const Number*>(value.buffer.contents);
  for (size_t i = 0; i < value.words.size(); ++i) std::cout << ' ' << numbers[i];
  std::cout << '\n';
}

void PrintChanged(const std::vector<Value>& values) {
  for (size_t i = 0; i < values.size(); ++i) {
    const Value& value = values[i];
    if (!value.buffer.contents || std::memcmp(value.buffer.contents, value.words.data(), SizeOf(value)) == 0) continue;
    std::cout << "value " << i << ':';
    value.has_floats ? Print<float>(value) : Print<int32_t>(value);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  Require(argc >= 4, "usage: run_module MODULE.spv REFLECTION.json WORKGROUPS VALUE...");
  const json reflection = json::parse(ReadFile(argv[2]));
  const json& entry = reflection.at("entry_points").at(0);
  Require(entry.at("stage") == "compute", "the first entry point is no compute shader");
  Require(
      reflection.at("target_env") <= "vulkan1.2" && entry.at("extensions").empty() && !reflection.contains("globals"),
      "this host needs --target-env vulkan1.2 or earlier, no extensions and no buffer of globals");

  std::vector<Value> values;
  for (int i = 4; i < argc; ++i) values.push_back(ParseValue(argv[i]));
  Dispatch dispatch(entry);
  if (entry.value("kernel_arguments", json::array()).empty()) {
    dispatch.SetShaderResources(values);
  } else {
    dispatch.SetKernelArguments(values);
  }
  dispatch.Submit(ReadFile(argv[1]), Parse<uint16_t>(argv[3]));
  PrintChanged(values);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
