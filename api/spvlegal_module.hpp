// The types in which the Bazel rule spirv_cc_library describes a module. It needs C++17 and no library.
// docs/reflection.md explains the members, and the JSON that has the rest. Later versions may add members at the end.
#ifndef SPVLEGAL_API_SPVLEGAL_MODULE_HPP_
#define SPVLEGAL_API_SPVLEGAL_MODULE_HPP_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spvlegal::embedded {

// A number that does not apply.
inline constexpr uint32_t kNone = 0xFFFFFFFF;

template <typename T>
class List {
 public:
  constexpr List() = default;
  template <size_t kSize>
  constexpr explicit List(const T (&items)[kSize]) : items_(items), size_(kSize) {}

  constexpr const T* begin() const { return items_; }
  constexpr const T* end() const { return items_ + size_; }
  constexpr size_t size() const { return size_; }
  constexpr const T& operator[](size_t index) const { return items_[index]; }

 private:
  const T* items_ = nullptr;
  size_t size_ = 0;
};

struct Descriptor {
  std::string_view name;
  uint32_t set;
  uint32_t binding;
  uint32_t type;   // A VkDescriptorType.
  uint32_t count;  // 0 if the host chooses it.
  std::string_view access;
};

struct SpecConstant {
  std::string_view name;
  uint32_t id;
  uint32_t size;
  uint64_t default_bits;
};

struct KernelArgument {
  std::string_view name;
  uint32_t ordinal;
  std::string_view kind;
  uint32_t set;
  uint32_t binding;
  uint32_t offset;
  uint32_t size;
  uint32_t spec_id;
  uint32_t sampler_flags;
};

struct EntryPoint {
  const char* name;
  uint32_t stage;  // A VkShaderStageFlagBits.
  std::array<uint32_t, 3> workgroup_size;
  std::array<uint32_t, 3> workgroup_size_spec_ids;
  uint32_t push_constant_size;
  List<Descriptor> descriptors;
  List<SpecConstant> spec_constants;
  List<KernelArgument> kernel_arguments;
  List<std::string_view> features;
  List<std::string_view> extensions;
};

}  // namespace spvlegal::embedded

#endif  // SPVLEGAL_API_SPVLEGAL_MODULE_HPP_
