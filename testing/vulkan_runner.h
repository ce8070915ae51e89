// Runs a compute shader, or draws offscreen, on the first Vulkan device (lavapipe, under `bazelw test`), in this
// process.
//
//   Dispatch dispatch{.groups = {4, 1, 1}, .resources = {StorageBuffer<float>(0, {1, 2, 3, 4})}};
//   RunOnDevice(words, dispatch);
//   EXPECT_THAT(dispatch.resources[0].As<float>(), ElementsAre(2, 4, 6, 8));
#ifndef SPVLEGAL_TESTING_VULKAN_RUNNER_H_
#define SPVLEGAL_TESTING_VULKAN_RUNNER_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace spvlegal::test {

class VulkanDevice;

using Bytes = std::vector<uint8_t>;

template <typename T>
Bytes ToBytes(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const uint8_t*>(values.data());
  return {first, first + (values.size() * sizeof(T))};
}

template <typename T>
std::vector<T> FromBytes(std::span<const uint8_t> bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::copy_n(bytes.data(), values.size() * sizeof(T), reinterpret_cast<uint8_t*>(values.data()));
  return values;
}

enum class ResourceKind : uint8_t {
  kStorageBuffer,
  kUniformBuffer,
  kStorageImage,
  kSampledImage,
  kCombinedImageSampler,
  kSampler,
  // Those of a drawing. Their `binding` is a location.
  kAttribute,     // One to four values for each vertex.
  kVertexOutput,  // The same.
  kAttachment,
};

// The location of a vertex output that is the built-in Position.
inline constexpr uint32_t kPosition = 64;

// Four 32-bit channels.
enum class TexelFormat : uint8_t { kFloat, kUnsigned, kSigned };

enum class ImageForm : uint8_t { kPlain, kArray, kVolume };

// What lies outside an image. A border is transparent black.
enum class Outside : uint8_t { kEdge, kRepeat, kFloatBorder, kIntBorder };

struct SamplerState {
  bool linear = false;
  Outside outside = Outside::kEdge;
  bool unnormalized = false;
};

// A view of an earlier resource's buffer.
struct Alias {
  size_t of = 0;
  size_t offset = 0;
};

// Resources that share a set and a binding form a descriptor array, in order.
struct Resource {
  uint32_t set = 0;
  uint32_t binding = 0;
  ResourceKind kind = ResourceKind::kStorageBuffer;
  Bytes bytes;         // The contents before the dispatch, and afterwards.
  uint32_t width = 1;  // An image's height follows from the size of `bytes`.
  ImageForm form = ImageForm::kPlain;
  uint32_t slices = 1;  // The layers of a 2D array, or the depth of a volume.
  TexelFormat format = TexelFormat::kFloat;
  SamplerState sampler;
  std::optional<size_t> range;  // The exact size to bind; else that of `bytes`, in whole words.
  std::optional<Alias> alias;
  bool is_null = false;  // A null descriptor is bound in its place.
  bool is_bound = true;  // Else it is reached only by its address.

  template <typename T>
  std::vector<T> As() const {
    return FromBytes<T>(bytes);
  }
};

template <typename T>
Resource StorageBuffer(uint32_t binding, const std::vector<T>& values) {
  return {.binding = binding, .bytes = ToBytes(values)};
}

// The device address of byte `plus` of resource `to`, to be written at byte `at` of resource `in`.
struct Address {
  std::optional<size_t> in;  // Empty for the push constants.
  size_t at = 0;
  size_t to = 0;
  int64_t plus = 0;
};

struct Dispatch {
  std::string entry = "main";
  std::array<uint32_t, 3> groups = {1, 1, 1};  // Of a compute or a mesh shader.
  std::map<uint32_t, uint32_t> spec_constants;
  Bytes push_constants;
  std::vector<Resource> resources;
  std::vector<Address> addresses;
  uint32_t vertices = 3;  // Of a drawing: a list of triangles.

  bool Has(ResourceKind kind) const { return std::ranges::count(resources, kind, &Resource::kind) != 0; }
  bool Draws() const { return Has(ResourceKind::kAttachment) || Has(ResourceKind::kVertexOutput); }
};

// Runs one dispatch or draw, with every feature of the device enabled, and reads the resources back. The module must be
// valid: drivers crash on others. Throws std::runtime_error if a Vulkan call fails. Safe on many threads.
void RunOnDevice(std::span<const uint32_t> module, Dispatch& dispatch);
void RunOnDevice(std::span<const uint32_t> module, Dispatch& dispatch, VulkanDevice& device);

// Only makes a shader module, of any stage.
void LoadOnDevice(std::span<const uint32_t> module, VulkanDevice& device);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_VULKAN_RUNNER_H_
