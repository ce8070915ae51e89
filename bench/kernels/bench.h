// Times kernels on a device. docs/generated-code.md has the method. Failures throw std::runtime_error.
#ifndef SPVLEGAL_BENCH_KERNELS_BENCH_H_
#define SPVLEGAL_BENCH_KERNELS_BENCH_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace spvlegal::bench {

using Words = std::vector<uint32_t>;

// A word of the output, and the value that the host computed for it.
struct Probe {
  size_t index;
  double value;
};

struct Workload {
  std::vector<Words> buffers;  // The last one is the output.
  Words scalars;               // The arguments after the buffers.
  std::array<uint32_t, 2> global_size;
  std::array<uint32_t, 2> group_size;
  std::vector<Probe> probes;
  double tolerance = 0;  // For floats, relative to the value or to `floor` if that is more. 0 stands for integers.
  double floor = 1;
};

struct Kernel {
  const char* name;
  Workload (*make)(bool small);
  bool in_mean = true;  // False if the GLSL version computes with less precision.
};

std::vector<Kernel> Kernels();

struct Measurement {
  Words output;                      // After the first dispatch, which is not timed.
  std::vector<double> milliseconds;  // Of each later dispatch, by the device's timer.
};

class Device {
 public:
  virtual ~Device() = default;
  virtual std::string Name() const = 0;
  // `program` is SPIR-V for Vulkan, and source text for OpenCL.
  virtual Measurement Run(const std::string& program, const char* entry, const Workload& work, uint32_t repeats) = 0;
};

std::unique_ptr<Device> OpenVulkan();
// Null if there is no OpenCL GPU.
std::unique_ptr<Device> OpenOpenCl();

}  // namespace spvlegal::bench

#endif  // SPVLEGAL_BENCH_KERNELS_BENCH_H_
