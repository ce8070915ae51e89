// time_kernels FOLDER [--small]
//
// FOLDER is from compile.sh. Each folder in it is one way to compile the kernels: `glsl` and `opencl` are the
// baselines, and every other gets a table. To try an edit to a module, put the module in a new folder.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

#include "bench/kernels/bench.h"

namespace spvlegal::bench {
namespace {

// Milliseconds, by way and then by kernel.
using Times = std::map<std::string, std::map<std::string, double>>;

std::string Read(const std::filesystem::path& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path, std::ios::binary).rdbuf()))
    throw std::runtime_error("cannot read " + path.string());
  return text.str();
}

bool Verify(const std::filesystem::path& path, const Workload& work, const Words& output) {
  for (const Probe& probe : work.probes) {
    const uint32_t word = output[probe.index];
    const double value = work.tolerance == 0 ? static_cast<double>(word) : std::bit_cast<float>(word);
    if (std::abs(value - probe.value) <= work.tolerance * std::max(work.floor, std::abs(probe.value))) continue;
    std::fprintf(stderr, "%s: word %zu is %.10g, not %.10g\n", path.c_str(), probe.index, value, probe.value);
    return false;
  }
  return true;
}

void PrintCell(double value, int digits) {
  if (std::isnan(value)) {
    std::printf(" - |");
  } else {
    std::printf(" %.*f |", digits, value);
  }
}

void PrintTable(const Times& times, const std::string& way) {
  std::printf("\n| kernel | %s, ms | GLSL, ms | OpenCL, ms | to GLSL | to OpenCL |\n", way.c_str());
  std::printf("| --- | --- | --- | --- | --- | --- |\n");
  std::array<double, 2> products = {1, 1};
  int count = 0;
  for (const Kernel& kernel : Kernels()) {
    if (!times.at(way).contains(kernel.name)) continue;
    const auto time = [&](const std::string& of) {
      return times.contains(of) && times.at(of).contains(kernel.name) ? times.at(of).at(kernel.name) : NAN;
    };
    const std::array ratios = {time(way) / time("glsl"), time(way) / time("opencl")};
    std::printf("| %s%s |", kernel.name, kernel.in_mean ? "" : " (not in the mean)");
    for (const double milliseconds : {time(way), time("glsl"), time("opencl")}) PrintCell(milliseconds, 3);
    for (size_t i = 0; i < ratios.size(); ++i) {
      PrintCell(ratios[i], 3);
      if (kernel.in_mean) products[i] *= ratios[i];
    }
    count += kernel.in_mean ? 1 : 0;
    std::printf("\n");
  }
  std::printf("| geometric mean | | | |");
  for (const double product : products) PrintCell(count == 0 ? NAN : std::pow(product, 1.0 / count), 3);
  std::printf("\n");
}

// False if a result was wrong. Such a run gets no time.
bool TimeAll(const std::filesystem::path& folder, bool small) {
  if (!std::filesystem::is_directory(folder / "glsl")) throw std::runtime_error("the folder is not from compile.sh");
  const std::unique_ptr<Device> vulkan = OpenVulkan();
  const std::unique_ptr<Device> opencl = OpenOpenCl();
  std::printf("Vulkan: %s\nOpenCL: %s\n", vulkan->Name().c_str(), opencl ? opencl->Name().c_str() : "none");
  const uint32_t repeats = small ? 9 : 41;
  Times times;
  bool correct = true;
  for (const Kernel& kernel : Kernels()) {
    const Workload work = kernel.make(small);
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      const std::string way = entry.path().filename();
      Device* device = way == "opencl" ? opencl.get() : vulkan.get();
      const auto path = (entry.path() / kernel.name).replace_extension(way == "opencl" ? "cl" : "spv");
      if (!device || !std::filesystem::exists(path)) continue;
      Measurement result = device->Run(Read(path), kernel.name, work, repeats);
      std::ranges::sort(result.milliseconds);
      const bool right = Verify(path, work, result.output);
      times[way][kernel.name] = right ? result.milliseconds[repeats / 2] : NAN;
      correct &= right;
    }
  }
  for (const auto& [way, unused] : times) {
    if (way != "glsl" && way != "opencl") PrintTable(times, way);
  }
  return correct;
}

}  // namespace
}  // namespace spvlegal::bench

int main(int argc, char** argv) {
  const bool small = argc == 3 && std::string_view(argv[2]) == "--small";
  if (argc != 2 && !small) {
    std::fprintf(stderr, "usage: time_kernels FOLDER [--small]\n");
    return 2;
  }
  try {
    return spvlegal::bench::TimeAll(argv[1], small) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
