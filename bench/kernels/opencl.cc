// OpenCL is looked for at run time, so the build needs neither its headers nor its library.
#include <dlfcn.h>

#include <stdexcept>

#include "bench/kernels/bench.h"

namespace spvlegal::bench {
namespace {

using Handle = void*;

constexpr uint64_t kDeviceTypeGpu = 1 << 2;
constexpr uint64_t kQueueProfiling = 1 << 1;
constexpr uint64_t kMemoryReadWriteCopied = 1 << 0 | 1 << 5;
constexpr uint32_t kDeviceName = 0x102B;
constexpr uint32_t kProfilingStart = 0x1282;
constexpr uint32_t kProfilingEnd = 0x1283;

void* Library() {
  static void* const library = dlopen("libOpenCL.so.1", RTLD_NOW);
  return library;
}

// The arguments' types make the prototype, so each must have the width that OpenCL declares.
template <typename Result, typename... Arguments>
Result Invoke(const char* name, Arguments... arguments) {
  void* function = dlsym(Library(), name);
  if (!function) throw std::runtime_error(std::string("OpenCL has no ") + name);
  return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

void Check(const char* name, int32_t status) {
  if (status != 0) throw std::runtime_error(std::string(name) + " failed with " + std::to_string(status));
}

template <typename... Arguments>
void Call(const char* name, Arguments... arguments) {
  Check(name, Invoke<int32_t>(name, arguments...));
}

template <typename... Arguments>
Handle Create(const char* name, Arguments... arguments) {
  int32_t status = 0;
  Handle handle = Invoke<Handle>(name, arguments..., &status);
  Check(name, status);
  return handle;
}

double Milliseconds(Handle event) {
  uint64_t start = 0;
  uint64_t end = 0;
  Call("clGetEventProfilingInfo", event, kProfilingStart, sizeof(start), &start, nullptr);
  Call("clGetEventProfilingInfo", event, kProfilingEnd, sizeof(end), &end, nullptr);
  return (end - start) * 1e-6;
}

class OpenCl : public Device {
 public:
  explicit OpenCl(Handle device)
      : device_(device),
        context_(Create("clCreateContext", nullptr, 1, &device, nullptr, nullptr)),
        queue_(Create("clCreateCommandQueue", context_, device, kQueueProfiling)) {}

  std::string Name() const override {
    std::array<char, 256> name{};
    Call("clGetDeviceInfo", device_, kDeviceName, name.size(), name.data(), nullptr);
    return name.data();
  }

  Measurement Run(const std::string& program, const char* entry, const Workload& work, uint32_t repeats) override {
    const char* text = program.c_str();
    Handle built = Create("clCreateProgramWithSource", context_, 1, &text, nullptr);
    Call("clBuildProgram", built, 1, &device_, "-cl-std=CL1.2", nullptr, nullptr);
    Handle kernel = Create("clCreateKernel", built, entry);
    std::vector<Handle> buffers;
    uint32_t argument = 0;
    for (const Words& words : work.buffers) {
      buffers.push_back(Create("clCreateBuffer", context_, kMemoryReadWriteCopied, words.size() * 4, words.data()));
      Call("clSetKernelArg", kernel, argument++, sizeof(Handle), &buffers.back());
    }
    for (const uint32_t& scalar : work.scalars) Call("clSetKernelArg", kernel, argument++, sizeof(scalar), &scalar);
    const std::array<size_t, 2> global = {work.global_size[0], work.global_size[1]};
    const std::array<size_t, 2> group = {work.group_size[0], work.group_size[1]};
    const auto dispatch = [&](Handle* event) {
      Call("clEnqueueNDRangeKernel", queue_, kernel, 2, nullptr, global.data(), group.data(), 0, nullptr, event);
    };

    dispatch(nullptr);
    Measurement result{.output = Words(work.buffers.back().size())};
    Call("clEnqueueReadBuffer", queue_, buffers.back(), /*blocking*/ 1, size_t{0}, result.output.size() * 4,
         result.output.data(), 0, nullptr, nullptr);
    std::vector<Handle> events(repeats);
    for (Handle& event : events) dispatch(&event);
    Call("clFinish", queue_);
    for (Handle event : events) {
      result.milliseconds.push_back(Milliseconds(event));
      Call("clReleaseEvent", event);
    }
    for (Handle buffer : buffers) Call("clReleaseMemObject", buffer);
    Call("clReleaseKernel", kernel);
    Call("clReleaseProgram", built);
    return result;
  }

 private:
  Handle device_;
  Handle context_;
  Handle queue_;
};

}  // namespace

std::unique_ptr<Device> OpenOpenCl() {
  std::array<Handle, 8> platforms{};
  if (!Library() || Invoke<int32_t>("clGetPlatformIDs", 8, platforms.data(), nullptr) != 0) return nullptr;
  for (Handle platform : platforms) {
    Handle device = nullptr;
    if (platform && Invoke<int32_t>("clGetDeviceIDs", platform, kDeviceTypeGpu, 1, &device, nullptr) == 0) {
      return std::make_unique<OpenCl>(device);
    }
  }
  return nullptr;
}

}  // namespace spvlegal::bench
