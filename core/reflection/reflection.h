// What a host has to know of a module to build a pipeline, as plain data. docs/reflection.md describes each field.
#ifndef SPVLEGAL_CORE_REFLECTION_REFLECTION_H_
#define SPVLEGAL_CORE_REFLECTION_REFLECTION_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/ir/descriptor.h"
#include "core/ir/kernel_argument.h"
#include "core/target.h"

namespace spvlegal::reflection {

// A number that the host may be able to change. Without a value it is computed from specialization constants.
struct Extent {
  std::optional<uint64_t> value;
  std::optional<uint32_t> spec_id;
};

struct Dimension {
  std::optional<Extent> length;  // None for a runtime array.
  std::optional<uint32_t> stride;
};

struct Type {
  std::vector<Dimension> array;       // Outermost first.
  std::optional<uint32_t> structure;  // Index into Interface::structs. Without it, the rest applies.
  std::string scalar;
  uint32_t lanes = 1;
  uint32_t columns = 1;
  std::optional<uint32_t> matrix_stride;
  bool row_major = false;
};

// A struct member, or an input or output of a stage.
struct Field {
  std::string name;
  Type type;
  std::optional<uint32_t> offset;
  std::optional<uint32_t> location;
  std::optional<uint32_t> component;
  std::optional<uint32_t> index;  // Of an output for dual-source blending.
  std::string built_in;
};

struct Struct {
  std::string name;
  std::optional<uint64_t> size;  // Only with a layout.
  std::vector<Field> members;
};

struct Access {
  bool read = false;
  bool write = false;
};

struct Image {
  std::string dim;
  bool arrayed = false;
  bool multisampled = false;
  std::string format;
  std::string texel;
};

struct Descriptor {
  std::string name;
  uint32_t set = 0;
  uint32_t binding = 0;
  DescriptorKind kind = DescriptorKind::kOther;
  std::optional<Extent> count = Extent{1};  // None for a runtime array.
  Access access;
  std::optional<Image> image;
  std::optional<uint32_t> input_attachment_index;
  bool needs_whole_words = false;
  bool is_in_address_space = false;
  std::optional<uint32_t> structure;
};

struct PushConstants {
  std::string name;
  uint64_t size = 0;
  std::optional<uint32_t> structure;
};

struct SpecConstant {
  std::string name;
  uint32_t id = 0;
  std::string scalar;
  uint32_t size = 0;
  uint64_t default_bits = 0;
};

// In the spelling of Vulkan's headers.
struct Requirements {
  std::set<std::string> features;
  std::set<std::string> extensions;
  std::set<std::string> properties;
};

struct Entry {
  std::string name;
  spv::ExecutionModel model = spv::ExecutionModelGLCompute;
  std::optional<std::array<Extent, 3>> workgroup_size;
  std::vector<Descriptor> descriptors;  // By set and binding.
  std::optional<PushConstants> push_constants;
  std::vector<Field> inputs;
  std::vector<Field> outputs;
  std::vector<SpecConstant> spec_constants;  // By id.
  std::vector<KernelArgument> kernel_arguments;
  std::map<uint32_t, std::set<uint32_t>> distinct_arguments;  // By ordinal: those that it must not overlap.
  uint64_t workgroup_bytes = 0;
  bool needs_full_subgroups = false;
  uint32_t required_subgroup_size = 0;
  Requirements requirements;
};

struct Interface {
  Target target;
  std::vector<Entry> entry_points;
  std::vector<Struct> structs;
  // Reflect() leaves these to its caller, since the words do not tell.
  GlobalsBuffer globals;
  std::map<uint32_t, uint32_t> moved_spec_ids;
};

// What the passes know of an entry point, and its words no longer tell.
struct EntryNotes {
  std::string name;
  spv::ExecutionModel model = spv::ExecutionModelGLCompute;
  bool was_kernel = false;
  std::vector<KernelArgument> arguments;
  std::vector<SizeRule> size_rules;
  uint32_t required_subgroup_size = 0;
};

// `words` are a module that is valid for `target`. Throws FatalError.
Interface Reflect(std::span<const uint32_t> words, const Target& target, std::span<const EntryNotes> notes);

std::string ToJson(const Interface& interface);

}  // namespace spvlegal::reflection

#endif  // SPVLEGAL_CORE_REFLECTION_REFLECTION_H_
