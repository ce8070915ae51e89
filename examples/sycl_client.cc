// Runs the SYCL kernel of tree.cpp over a tree in device memory. The name of the entry point, the place of each
// argument and the way to set the workgroup size all come from the reflection:
//
//   spvlegal tree.spv --addressing physical -o legal.spv --reflect legal.json
//   sycl_client legal.spv legal.json
#include <cstdint>
#include <cstring>
#include <exception>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "vulkan_host.h"

namespace {

constexpr int kNodes = 40;
constexpr int kKeys = 128;
constexpr uint32_t kGroupSize = 32;
constexpr int32_t kMissing = -1;

// As in tree.cpp, with a device address for each pointer.
struct Node {
  VkDeviceAddress left;
  VkDeviceAddress right;
  int32_t key;
  int32_t value;
};

// Makes the nodes from `first` to before `end` a balanced tree, and returns its root. Node i maps 3i to i squared.
VkDeviceAddress Link(const Buffer& nodes, int first, int end) {
  if (first == end) return 0;
  const int i = (first + end) / 2;
  static_cast<Node*>(nodes.contents)[i] = {Link(nodes, first, i), Link(nodes, i + 1, end), 3 * i, i * i};
  return nodes.address + i * sizeof(Node);
}

int32_t ValueOf(int key) { return key % 3 == 0 && key / 3 < kNodes ? key * key / 9 : kMissing; }

std::vector<uint32_t> ReadWords(const char* path) {
  std::ifstream file(path, std::ios::binary);
  std::vector<uint32_t> words;
  for (uint32_t word = 0; file.read(reinterpret_cast<char*>(&word), sizeof word);) words.push_back(word);
  if (words.empty()) throw std::runtime_error(std::string("cannot read ") + path);
  return words;
}

template <typename T>
void SetArgument(std::vector<char>& push_constants, const nlohmann::json& argument, T value) {
  if (argument.at("kind") != "push_constant" || argument.at("size") != sizeof value) {
    throw std::runtime_error("unexpected argument " + argument.dump());
  }
  std::memcpy(&push_constants.at(argument.at("offset")), &value, sizeof value);
}

int RunLookUp(const std::vector<uint32_t>& words, const nlohmann::json& entry) {
  const Host host = OpenHost();
  if (!host.has_addresses) throw std::runtime_error("the device lacks bufferDeviceAddress");
  const Buffer nodes = NewBuffer(&host, kNodes * sizeof(Node));
  const Buffer cells = NewBuffer(&host, kKeys * sizeof(int32_t));
  auto* values = static_cast<int32_t*>(cells.contents);
  std::iota(values, values + kKeys, 0);

  std::vector<char> push_constants(entry.at("push_constants").at("size").get<size_t>());
  const nlohmann::json& arguments = entry.at("kernel_arguments");
  SetArgument(push_constants, arguments.at(0), Link(nodes, 0, kNodes));
  SetArgument(push_constants, arguments.at(1), cells.address);
  SetArgument(push_constants, arguments.at(2), kMissing);

  const std::string name = entry.at("name");
  Launch launch = {};
  launch.words = words.data();
  launch.word_count = words.size();
  launch.entry = name.c_str();
  launch.group_size_id = entry.at("workgroup_size_spec_ids").at(0);
  launch.group_size = kGroupSize;
  launch.group_count = kKeys / kGroupSize;
  launch.push_constants = push_constants.data();
  launch.push_size = static_cast<uint32_t>(push_constants.size());
  Run(&host, &launch);

  int right = 0;
  for (int key = 0; key < kKeys; ++key) right += values[key] == ValueOf(key) ? 1 : 0;
  std::cout << "tree: " << right << " of " << kKeys << " results are right\n";
  return right == kKeys ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: sycl_client MODULE.spv REFLECTION.json");
  return RunLookUp(ReadWords(argv[1]), nlohmann::json::parse(std::ifstream(argv[2])).at("entry_points").at(0));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
