// Runs the kernel of a generated program on fixed data, and prints its output buffer.
// Usage: run_kernel MODULE.spv REFLECTION.json (on Vulkan)
//        run_kernel LIBRARY.so (natively, with a thread for each work-item)
#include <dlfcn.h>

#include <barrier>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "testing/files.h"
#include "testing/vulkan_runner.h"

namespace {

namespace test = spvlegal::test;

using Words = std::vector<uint32_t>;

// c_program.py and differential.py have the same numbers.
constexpr uint32_t kGroupSize = 4;
constexpr uint32_t kWorkItems = 8;
constexpr uint32_t kOutputWords = kWorkItems + kWorkItems / 2;
constexpr uint32_t kMemoryWords = 4096;
constexpr uint32_t kArgument = 0x9E3779B9;

thread_local uint32_t work_item;

std::barrier<>& GroupBarrier() {
  static std::barrier<> barrier(kGroupSize);
  return barrier;
}

Words RandomWords(uint32_t state) {
  Words words(kMemoryWords);
  for (uint32_t& word : words) {
    state = state * 1664525 + 1013904223;
    word = state ^ (state >> 16);
  }
  return words;
}

Words RunNatively(const std::filesystem::path& path, Words a, Words b) {
  void* library = dlopen(path.c_str(), RTLD_NOW);
  void* kernel = library ? dlsym(library, "test") : nullptr;
  if (!kernel) throw std::runtime_error(dlerror());  // NOLINT(concurrency-mt-unsafe): no thread runs yet.
  Words out(kOutputWords);
  for (uint32_t first = 0; first < kWorkItems; first += kGroupSize) {
    std::vector<std::jthread> group;
    for (uint32_t id = first; id < first + kGroupSize; ++id) {
      group.emplace_back([&, id] {
        work_item = id;
        reinterpret_cast<void (*)(void*, void*, void*, uint32_t)>(kernel)(out.data(), a.data(), b.data(), kArgument);
      });
    }
  }
  return out;
}

test::Resource GlobalsBuffer(const nlohmann::json& globals) {
  test::Resource buffer = {.set = globals.at("set"), .binding = globals.at("binding")};
  const std::string hex = globals.at("data");
  for (size_t i = 0; i < hex.size(); i += 2) buffer.bytes.push_back(std::stoi(hex.substr(i, 2), nullptr, 16));
  return buffer;
}

Words RunOnVulkan(const std::filesystem::path& path, const nlohmann::json& reflection, const Words& a, const Words& b) {
  test::Dispatch dispatch = {
      .entry = "test",
      .groups = {kWorkItems / kGroupSize, 1, 1},
      .resources = {test::StorageBuffer(0, Words(kOutputWords)), test::StorageBuffer(1, a), test::StorageBuffer(2, b)}};
  const nlohmann::json& arguments = reflection.at("entry_points").at(0).at("kernel_arguments");
  for (size_t i = 0; i < dispatch.resources.size(); ++i) {
    if (!arguments.at(i).contains("address")) continue;
    dispatch.resources[i].is_bound = false;
    dispatch.addresses.push_back({.at = arguments.at(i).at("offset"), .to = i});
  }
  Words values((arguments.back().at("offset").get<size_t>() / sizeof(uint32_t)) + 1);
  values.back() = kArgument;
  dispatch.push_constants = test::ToBytes(values);
  if (reflection.contains("globals")) dispatch.resources.push_back(GlobalsBuffer(reflection.at("globals")));
  test::RunOnDevice(test::ToWords(test::ReadFile(path)), dispatch);
  return dispatch.resources[0].As<uint32_t>();
}

}  // namespace

// OpenCL C's built-ins. Their C++ names are the ones that clang gives them.
// NOLINTBEGIN(readability-identifier-naming, misc-use-internal-linkage)
#pragma GCC visibility push(default)
uint64_t get_global_id(uint32_t axis) { return axis == 0 ? work_item : 0; }
uint64_t get_local_id(uint32_t axis) { return get_global_id(axis) % kGroupSize; }
void barrier(uint32_t /*flags*/) { GroupBarrier().arrive_and_wait(); }
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming, misc-use-internal-linkage)

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 3) throw std::runtime_error("usage: run_kernel MODULE.spv REFLECTION.json | LIBRARY.so");
  const std::filesystem::path path = std::filesystem::absolute(argv[1]);
  const Words a = RandomWords(1);
  const Words b = RandomWords(2);
  const Words out =
      argc == 2 ? RunNatively(path, a, b) : RunOnVulkan(path, nlohmann::json::parse(test::ReadFile(argv[2])), a, b);
  for (const uint32_t word : out) std::cout << std::hex << word << ' ';
  std::cout << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
