#include "core/reflection/entry_notes.h"

#include <algorithm>
#include <utility>

#include "core/analysis/layout.h"

namespace spvlegal::reflection {
namespace {

using Kind = KernelArgument::Kind;

std::optional<DescriptorKind> DescriptorKindFor(const KernelArgument& argument) {
  switch (argument.kind) {
    case Kind::kBuffer:
    case Kind::kValueInBuffer: return DescriptorKind::kStorageBuffer;
    case Kind::kSampledImage:
      return argument.is_texel_buffer ? DescriptorKind::kUniformTexelBuffer : DescriptorKind::kSampledImage;
    case Kind::kStorageImage:
      return argument.is_texel_buffer ? DescriptorKind::kStorageTexelBuffer : DescriptorKind::kStorageImage;
    case Kind::kSampler:
    case Kind::kLiteralSampler: return DescriptorKind::kSampler;
    default: return std::nullopt;
  }
}

std::pair<uint32_t, uint32_t> PlaceOf(const Descriptor& descriptor) { return {descriptor.set, descriptor.binding}; }

Descriptor* Find(Entry& entry, uint32_t set, uint32_t binding) {
  const auto found = std::ranges::lower_bound(entry.descriptors, std::pair(set, binding), {}, PlaceOf);
  return found != entry.descriptors.end() && PlaceOf(*found) == std::pair(set, binding) ? &*found : nullptr;
}

// The host sets every argument, so one that the code does not use still gets its place in the pipeline's layout.
void AddArgument(const KernelArgument& argument, Entry& entry) {
  if (const std::optional<DescriptorKind> kind = DescriptorKindFor(argument)) {
    if (Descriptor* used = Find(entry, argument.set, argument.binding)) {
      // Kernels may share a variable, which has one name.
      if (argument.kind == Kind::kBuffer) used->name = argument.name;
      return;
    }
    const auto place =
        std::ranges::lower_bound(entry.descriptors, std::pair(argument.set, argument.binding), {}, PlaceOf);
    entry.descriptors.insert(place, {argument.name, argument.set, argument.binding, *kind});
  } else if (argument.kind == Kind::kPushConstant) {
    PushConstants& block = entry.push_constants ? *entry.push_constants : entry.push_constants.emplace();
    block.size = std::max(block.size, RoundUp(uint64_t{argument.offset} + argument.size, 4));
  }
}

// `restrict` lets two buffers overlap only if neither is written.
void AddDistinctArguments(Entry& entry) {
  std::vector<std::pair<const KernelArgument*, Access>> buffers;
  for (const KernelArgument& argument : entry.kernel_arguments) {
    if (argument.kind != Kind::kBuffer || argument.variable == 0) continue;
    buffers.emplace_back(&argument, Find(entry, argument.set, argument.binding)->access);
  }
  for (const auto& [one, access] : buffers) {
    for (const auto& [other, other_access] : buffers) {
      const bool is_promised = (one->is_restrict || other->is_restrict) && (access.write || other_access.write);
      if (one != other && (is_promised || std::ranges::count(one->compared_with, other->ordinal) != 0)) {
        entry.distinct_arguments[one->ordinal].insert(other->ordinal);
      }
    }
  }
}

}  // namespace

void AddNotes(const EntryNotes& notes, Entry& entry) {
  entry.kernel_arguments = notes.arguments;
  entry.required_subgroup_size = notes.required_subgroup_size;
  for (const KernelArgument& argument : notes.arguments) AddArgument(argument, entry);
  AddDistinctArguments(entry);
  for (const SizeRule& rule : notes.size_rules) {
    Descriptor* buffer = Find(entry, rule.set, rule.binding);
    if (buffer)
      (rule.kind == SizeRule::Kind::kWholeWords ? buffer->needs_whole_words : buffer->is_in_address_space) = true;
  }
}

}  // namespace spvlegal::reflection
