#include "cli/clspv/flags.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <string_view>

#include "cli/system/errors.h"

namespace spvlegal::clspv {
namespace {

using Text = std::string_view;

constexpr auto kForClang = std::to_array<Text>(
    {"cl-denorms-are-zero", "cl-finite-math-only", "cl-mad-enable", "cl-no-signed-zeros",
     "cl-single-precision-constant", "cl-uniform-work-group-size", "cl-unsafe-math-optimizations", "w", "Werror"});

// What these ask for is always done, is only leave to do less, or is a matter of clspv's own workings.
constexpr auto kWithoutEffect = std::to_array<Text>({"cl-arm-integer-dot-product",
                                                     "cl-arm-non-uniform-work-group-size",
                                                     "cl-kernel-arg-info",
                                                     "cl-native-math",
                                                     "cl-no-subgroup-ifp",
                                                     "cl-strict-aliasing",
                                                     "decorate-nonuniform",
                                                     "denorm-flush-to-zero",
                                                     "enable-link-options",
                                                     "enable-printf",
                                                     "g",
                                                     "global-offset",
                                                     "global-offset-push-constant",
                                                     "inline-entry-points",
                                                     "long-vector",
                                                     "max-ubo-size",
                                                     "module-constants-in-storage-buffer",
                                                     "rewrite-packed-structs",
                                                     "std430-ubo-layout",
                                                     "uniform-workgroup-size",
                                                     "use-native-builtins"});

// Those that clvk has on every device.
constexpr Text kExtensions =
    "-all,+cl_khr_byte_addressable_store,+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,"
    "+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics";

// clvk does not say which of these a device has, but refuses a module that needs one which it lacks.
constexpr Text kSubgroupExtensions =
    ",+cl_khr_subgroups,+cl_khr_subgroup_ballot,+cl_khr_subgroup_non_uniform_vote,+cl_khr_subgroup_rotate,"
    "+cl_khr_subgroup_shuffle";

std::vector<std::string> Split(Text list) {
  std::vector<std::string> items;
  while (!list.empty()) {
    const Text item = list.substr(0, list.find(','));
    if (!item.empty()) items.emplace_back(item);
    list.remove_prefix(std::min(list.size(), item.size() + 1));
  }
  return items;
}

class Parser {
 public:
  explicit Parser(std::span<const std::string> arguments) : rest_(arguments) {}

  Request Parse() {
    Option("clspv-reflection");
    Option("reflect");
    while (!rest_.empty()) {
      flag_ = Next();
      if (flag_.starts_with('-')) {
        ReadFlag();
      } else {
        request_.inputs.push_back(flag_);
      }
    }
    if (request_.inputs.empty()) throw cli::UsageError("there is no input file");
    Option("target-env", target_);
    DescribeDevice();
    if (const std::string fault = api::CheckOptions(request_.options); !fault.empty()) throw cli::UsageError(fault);
    return std::move(request_);
  }

 private:
  std::string Next() {
    if (rest_.empty()) throw cli::UsageError("`" + flag_ + "` needs a value");
    const std::string& argument = rest_.front();
    rest_ = rest_.subspan(1);
    return argument;
  }

  [[noreturn]] void Reject(Text wanted) const { throw cli::UsageError("`" + flag_ + "` takes " + std::string(wanted)); }

  // After an equals sign, or else the next argument.
  std::string Value() {
    const size_t equals = flag_.find('=');
    return equals == std::string::npos ? Next() : flag_.substr(equals + 1);
  }

  // The position of the value.
  size_t Choice(Text choices) {
    const std::vector<std::string> names = Split(choices);
    const auto chosen = std::ranges::find(names, Value());
    if (chosen == names.end()) Reject("one of " + std::string(choices));
    return static_cast<size_t>(chosen - names.begin());
  }

  bool Switch() { return flag_.find('=') == std::string::npos || Choice("0,1,false,true") % 2 == 1; }

  uint32_t Number(const std::string& text) const {
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) Reject("a number");
    return number;
  }

  std::vector<uint32_t> Widths() {
    std::vector<uint32_t> widths;
    for (const std::string& item : Split(Value())) {
      if (item != "16" && item != "32" && item != "64") Reject("a list of 16, 32 and 64");
      if (std::ranges::count(widths, Number(item)) == 0) widths.push_back(Number(item));
    }
    return widths;
  }

  void Option(std::string name, std::string value = {}) {
    request_.options.push_back({std::move(name), std::move(value)});
  }

  void ReadFlag() {
    constexpr Text kOurs = "spvlegal-";
    const size_t start = flag_.starts_with("--") ? 2 : 1;
    const std::string name = flag_.substr(start, flag_.find('=') - start);
    if (name.starts_with(kOurs)) {
      Option(name.substr(kOurs.size()), flag_.find('=') != std::string::npos ? Value() : "");
    } else if (!ReadFileFlag(name) && !ReadLanguageFlag(name) && !ReadDeviceFlag(name) &&
               std::ranges::count(kWithoutEffect, name) == 0) {
      throw cli::UsageError("`" + flag_ + "` is not supported");
    }
  }

  bool ReadFileFlag(const std::string& name) {
    if (name == "o") {
      request_.output = Value();
    } else if (name == "x") {
      request_.inputs_are_ir = Choice("cl,ir") == 1;
    } else if (name == "output-format") {
      request_.makes_object = Choice("spv,bc") == 1;
    } else {
      return false;
    }
    return true;
  }

  bool ReadLanguageFlag(const std::string& name) {
    std::vector<std::string>& clang = request_.clang_flags;
    if (flag_.starts_with("-D") || flag_.starts_with("-I") || flag_.starts_with("-U")) {
      clang.insert(clang.end(), {flag_.substr(0, 2), flag_.size() == 2 ? Next() : flag_.substr(2)});
    } else if (name == "cl-std") {
      standard_ = Value();
    } else if (std::ranges::count(kForClang, name) != 0) {
      if (Switch()) clang.push_back("-" + name);
    } else if (name == "cl-fast-relaxed-math") {
      if (!Switch()) return true;
      clang.push_back("-" + name);
      Option("fast-math");
    } else if (name == "cl-opt-disable") {
      request_.optimizes = !Switch();
    } else if (name.size() == 2 && name[0] == 'O' && Text("0123sz").find(name[1]) != Text::npos) {
      request_.optimizes = name != "O0";
    } else {
      return false;
    }
    return true;
  }

  bool ReadDeviceFlag(const std::string& name) {
    if (name == "arch") {
      request_.has_64_bit_pointers = Choice("spir,spir64") == 1;
    } else if (name == "spv-version") {
      constexpr Text kVulkanMinors = "0001123";
      target_ = std::string("vulkan1.") + kVulkanMinors[Choice("1.0,1.1,1.2,1.3,1.4,1.5,1.6")];
    } else if (name == "physical-storage-buffers") {
      if (Switch()) Option("addressing", "physical");
    } else if (name == "max-pushconstant-size") {
      if (Number(Value()) < 128) Reject("at least 128, which every Vulkan device has");
    } else if (name == "printf-buffer-size") {
      Option(name, Value());
    } else if (name == "enable-feature-macros") {
      features_ = Split(Value());
    } else if (name == "rounding-mode-rte") {
      // Drivers round wider floats to nearest unasked, and asking makes NVIDIA's divide slowly.
      if (std::ranges::count(Widths(), 16U) != 0) request_.float_modes.round_to_nearest = {16};
    } else if (name == "denorm-preserve") {
      request_.float_modes.keep_subnormals = Widths();
    } else {
      return ReadTypeFlag(name);
    }
    return true;
  }

  bool ReadTypeFlag(const std::string& name) {
    if (name == "no-8bit-storage" || name == "no-16bit-storage") {
      if (std::ranges::count(Split(Value()), "ssbo") != 0)
        Option("forbid", name == "no-8bit-storage" ? "StorageBuffer8BitAccess" : "StorageBuffer16BitAccess");
    } else if (name == "int8") {
      if (!Switch()) Option("forbid", "Int8");
    } else if (name == "fp16") {
      has_halves_ = Switch();
    } else if (name == "fp64") {
      has_doubles_ = Switch();
    } else if (name == "images") {
      has_images_ = Switch();
    } else if (name == "hack-image1d-buffer-bgra") {
      request_.swaps_channels_of_image_buffers = Switch();
    } else {
      // The others keep clspv's own code away from the faults of some driver.
      return name.starts_with("hack-");
    }
    return true;
  }

  // clang's target has every extension, but a program must see only those of the device.
  void DescribeDevice() {
    std::string extensions(kExtensions);
    if (has_halves_) extensions += ",+cl_khr_fp16";
    if (has_doubles_) extensions += ",+cl_khr_fp64,+__opencl_c_fp64";
    if (has_images_) extensions += ",+cl_khr_3d_image_writes,+__opencl_c_3d_image_writes,+__opencl_c_images";
    for (const std::string& feature : features_) {
      if (has_images_ || feature.find("image") == std::string::npos) extensions += ",+" + feature;
    }
    if (features_.empty() || std::ranges::count(features_, "__opencl_c_subgroups") != 0)
      extensions += kSubgroupExtensions;
    std::vector<std::string> flags = {"-cl-std=" + standard_, "-Xclang", "-cl-ext=" + extensions,
                                      "-D__OPENCL_VERSION__=300"};
    // Other OpenCL compilers only warn of these, and programs count on that.
    if (std::ranges::count(request_.clang_flags, "-Werror") == 0)
      flags.insert(flags.end(), {"-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion"});
    if (!has_images_) flags.emplace_back("-U__IMAGE_SUPPORT__");
    request_.clang_flags.insert(request_.clang_flags.begin(), flags.begin(), flags.end());
    if (!has_halves_) Option("forbid", "Float16");
    if (!has_doubles_) Option("forbid", "Float64");
  }

  std::span<const std::string> rest_;
  std::string flag_;
  Request request_;
  std::string target_ = "vulkan1.0";
  std::string standard_ = "CL1.2";
  std::vector<std::string> features_;
  bool has_halves_ = true;
  bool has_doubles_ = true;
  bool has_images_ = true;
};

}  // namespace

Request ParseFlags(const std::vector<std::string>& arguments) { return Parser(arguments).Parse(); }

}  // namespace spvlegal::clspv
