#include "testing/clvk_host.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <optional>
#include <set>
#include <span>
#include <stdexcept>
#include <utility>

#include "spirv/unified1/NonSemanticClspvReflection.h"
#include "spirv/unified1/spirv.hpp"

namespace spvlegal::test {
namespace {

// Stands for what the host never wrote.
constexpr uint8_t kGarbage = 0xA5;

void Require(bool holds, const std::string& rule) {
  if (!holds) throw std::runtime_error("clvk needs this: " + rule);
}

void Put(Bytes& target, size_t offset, const Bytes& bytes) {
  Require(offset + bytes.size() <= target.size(), "data lies within its block");
  std::ranges::copy(bytes, target.begin() + static_cast<std::ptrdiff_t>(offset));
}

// One axis of one dispatch.
struct Stretch {
  uint32_t first;
  uint32_t groups;
  uint32_t size;
};

std::vector<Stretch> Split(uint32_t global, uint32_t local, uint32_t most_groups) {
  std::vector<Stretch> stretches;
  const uint32_t full = global / local;
  for (uint32_t done = 0; done < full; done += most_groups) {
    stretches.push_back({done * local, std::min(most_groups, full - done), local});
  }
  if (global % local != 0) stretches.push_back({full * local, 1, global % local});
  return stretches;
}

template <typename T>
std::string Formatted(const std::string& conversion, T value) {
  std::array<char, 512> text{};
  std::snprintf(text.data(), text.size(), conversion.c_str(), value);
  return text.data();
}

SamplerState SamplerFor(uint32_t flags) { return {.linear = (flags & 0x20) != 0, .unnormalized = (flags & 1) == 0}; }

}  // namespace

// Gives one kernel its resources and constants.
class ClvkHost::Binder {
 public:
  Binder(const ClvkHost& host, const std::string& name, std::vector<ClvkArgument>& arguments)
      : host_(host), arguments_(arguments), dispatch_{.entry = name, .push_constants = Bytes(128, kGarbage)} {
    const auto kernel = std::ranges::find_if(host.entries_, [&](const Entry& each) {
      return each.instruction == NonSemanticClspvReflectionKernel && host.String(each.note[1]) == name;
    });
    Require(kernel != host.entries_.end() && kernel->note.at(2) == arguments.size(),
            "the kernel takes these arguments");
    for (const Note& note : host.Notes(NonSemanticClspvReflectionLiteralSampler)) {
      Bind({.kind = ResourceKind::kSampler, .sampler = SamplerFor(note[2])}, note[0], note[1]);
    }
    EndLayout();
    for (const Entry& entry : host.entries_) {
      if (entry.note.size() > 1 && entry.note[0] == kernel->id) Pass(entry.instruction, entry.note);
    }
    EndLayout();
    BindModuleBuffers((kernel->note.at(3) & NonSemanticClspvReflectionMayUsePrintf) != 0);
    for (const Resource& each : dispatch_.resources) {
      Require(!each.is_bound || (each.set < layouts_.size() && layouts_[each.set].contains({each.binding, each.kind})),
              "each descriptor has a place in the packed sets");
    }
    Require(layouts_.size() <= 3, "there are at most three sets");
  }

  Dispatch& dispatch() { return dispatch_; }

  // Returns the printf buffer.
  std::vector<uint32_t> ReadBack() {
    for (const auto& [ordinal, index] : buffers_) arguments_[ordinal].resource.bytes = dispatch_.resources[index].bytes;
    return printf_ ? dispatch_.resources[*printf_].As<uint32_t>() : std::vector<uint32_t>{0};
  }

 private:
  size_t Bind(Resource resource, uint32_t set, uint32_t binding) {
    resource.set = set;
    resource.binding = binding;
    if (resource.kind == ResourceKind::kStorageBuffer) resource.range = resource.bytes.size();
    if (resource.is_bound) layout_.emplace(binding, resource.kind);
    dispatch_.resources.push_back(std::move(resource));
    return dispatch_.resources.size() - 1;
  }

  void EndLayout() {
    if (!layout_.empty()) layouts_.push_back(std::exchange(layout_, {}));
  }

  void BindModuleBuffers(bool may_print) {
    for (const Note& note : host_.Notes(NonSemanticClspvReflectionConstantDataStorageBuffer)) {
      const std::string& digits = host_.String(note[2]);
      Bytes bytes(digits.size() / 2);
      for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = std::stoi(digits.substr(2 * i, 2), nullptr, 16);
      Bind({.bytes = bytes}, note[0], note[1]);
      EndLayout();
    }
    for (const Note& note : host_.Notes(NonSemanticClspvReflectionPrintfBufferStorageBuffer)) {
      Require(may_print, "each kernel of a module that prints has the flag");
      Bytes bytes(note[2], kGarbage);
      Put(bytes, 0, Bytes(4));
      printf_ = Bind({.bytes = bytes}, note[0], note[1]);
      EndLayout();
    }
  }

  void PushValue(uint32_t offset, uint32_t size, const Bytes& bytes) {
    Require(size == bytes.size(), "a value has the size of the host's");
    Require((offset % 4) + size <= (size + 3) / 4 * 4, "a value lies in as few words as its size takes");
    Put(dispatch_.push_constants, offset, bytes);
  }

  size_t ValueBuffer(const Note& note, ResourceKind kind) {
    if (!values_) values_ = Bind({.kind = kind, .bytes = Bytes(1024, kGarbage)}, note[2], note[3]);
    return *values_;
  }

  void PassAddress(uint32_t ordinal, std::optional<size_t> block, uint32_t offset) {
    buffers_[ordinal] = Bind({.bytes = arguments_[ordinal].resource.bytes, .is_bound = false}, 0, 0);
    dispatch_.addresses.push_back({block, offset, buffers_[ordinal]});
  }

  // A sampler's mask follows the sampler.
  void PassSamplerMask(const Note& note) {
    SamplerState& sampler = dispatch_.resources.at(samplers_.at(note[1])).sampler;
    PushValue(note[2], note[3],
              ToBytes<uint32_t>({(sampler.linear ? 0x20U : 0x10U) | (sampler.unnormalized ? 0U : 1U)}));
    sampler.unnormalized = false;
  }

  void Pass(uint32_t instruction, const Note& note) {
    const auto argument = [&]() -> const ClvkArgument& { return arguments_.at(note[1]); };
    switch (instruction) {
      case NonSemanticClspvReflectionArgumentStorageBuffer:
      case NonSemanticClspvReflectionArgumentSampledImage:
      case NonSemanticClspvReflectionArgumentStorageImage:
        buffers_[note[1]] = Bind(argument().resource, note[2], note[3]);
        break;
      case NonSemanticClspvReflectionArgumentSampler:
        samplers_[note[1]] = Bind(argument().resource, note[2], note[3]);
        break;
      case NonSemanticClspvReflectionArgumentPodPushConstant:
        return PushValue(note[2], note[3], argument().resource.bytes);
      case NonSemanticClspvReflectionArgumentPodStorageBuffer:
      case NonSemanticClspvReflectionArgumentPodUniform: {
        const bool is_uniform = instruction == NonSemanticClspvReflectionArgumentPodUniform;
        const size_t block =
            ValueBuffer(note, is_uniform ? ResourceKind::kUniformBuffer : ResourceKind::kStorageBuffer);
        return Put(dispatch_.resources[block].bytes, note[4], argument().resource.bytes);
      }
      case NonSemanticClspvReflectionArgumentPointerPushConstant: return PassAddress(note[1], std::nullopt, note[2]);
      case NonSemanticClspvReflectionArgumentPointerUniform:
        return PassAddress(note[1], ValueBuffer(note, ResourceKind::kUniformBuffer), note[4]);
      case NonSemanticClspvReflectionArgumentWorkgroup:
        dispatch_.spec_constants[note[2]] = static_cast<uint32_t>(argument().resource.bytes.size()) / note[3];
        break;
      case NonSemanticClspvReflectionImageArgumentInfoChannelOrderPushConstant:
        return PushValue(note[2], note[3], ToBytes<uint32_t>({argument().channel_order}));
      case NonSemanticClspvReflectionImageArgumentInfoChannelDataTypePushConstant:
        return PushValue(note[2], note[3], ToBytes<uint32_t>({argument().channel_type}));
      case NonSemanticClspvReflectionNormalizedSamplerMaskPushConstant: return PassSamplerMask(note);
      default: break;
    }
  }

  using SetLayout = std::set<std::pair<uint32_t, ResourceKind>>;

  const ClvkHost& host_;
  std::vector<ClvkArgument>& arguments_;
  Dispatch dispatch_;
  SetLayout layout_;
  std::vector<SetLayout> layouts_;
  // Positions among the resources; the first two by ordinal.
  std::map<uint32_t, size_t> buffers_;
  std::map<uint32_t, size_t> samplers_;
  std::optional<size_t> values_;
  std::optional<size_t> printf_;
};

ClvkHost::ClvkHost(std::vector<uint32_t> module) : module_(std::move(module)) {
  std::map<uint32_t, uint32_t> constants;
  uint32_t set = 0;
  for (size_t at = 5; at < module_.size(); at += module_[at] >> 16) {
    const std::span<const uint32_t> words = std::span(module_).subspan(at, module_[at] >> 16);
    const uint32_t op = words[0] & spv::OpCodeMask;
    const auto text = [&] { return std::string(reinterpret_cast<const char*>(&words[2])); };
    if (op == spv::OpCapability) capabilities_.push_back(words[1]);
    if (op == spv::OpString) strings_[words[1]] = text();
    if (op == spv::OpConstant) constants[words[2]] = words[3];
    if (op == spv::OpExtInstImport && text().starts_with("NonSemantic.ClspvReflection.")) set = words[1];
    if (op != spv::OpExtInst || words[3] != set) continue;
    Note note(words.begin() + 5, words.end());
    for (uint32_t& operand : note) operand = constants.contains(operand) ? constants[operand] : operand;
    entries_.push_back({words[2], words[4], note});
  }
}

std::vector<ClvkHost::Note> ClvkHost::Notes(uint32_t instruction) const {
  std::vector<Note> notes;
  for (const Entry& entry : entries_) {
    if (entry.instruction == instruction) notes.push_back(entry.note);
  }
  return notes;
}

void ClvkHost::Push(uint32_t instruction, const Axes& value, Dispatch& dispatch) const {
  for (const Note& note : Notes(instruction)) {
    Require(note[1] == sizeof(value), "a constant of the range has 12 bytes");
    Put(dispatch.push_constants, note[0], ToBytes<uint32_t>({value.begin(), value.end()}));
  }
}

void ClvkHost::DispatchParts(const ClvkRange& range, Dispatch& dispatch) const {
  const Note size_ids = Notes(NonSemanticClspvReflectionSpecConstantWorkgroupSize).at(0);
  const auto stretches = [&](size_t axis) { return Split(range.global[axis], range.local[axis], range.most_groups); };
  for (const Stretch& z : stretches(2)) {
    for (const Stretch& y : stretches(1)) {
      for (const Stretch& x : stretches(0)) {
        const std::array part = {x, y, z};
        Axes first_item{};
        Axes first_group{};
        for (size_t axis = 0; axis < 3; ++axis) {
          dispatch.groups[axis] = part[axis].groups;
          dispatch.spec_constants[size_ids[axis]] = part[axis].size;
          first_item[axis] = range.offset[axis] + part[axis].first;
          first_group[axis] = part[axis].first / range.local[axis];
        }
        Push(NonSemanticClspvReflectionPushConstantRegionOffset, first_item, dispatch);
        Push(NonSemanticClspvReflectionPushConstantRegionGroupOffset, first_group, dispatch);
        RunOnDevice(module_, dispatch);
      }
    }
  }
}

std::string ClvkHost::Launch(const std::string& kernel, const ClvkRange& range,
                             std::vector<ClvkArgument>& arguments) const {
  Binder binder(*this, kernel, arguments);
  Dispatch& dispatch = binder.dispatch();
  Axes groups{};
  for (size_t axis = 0; axis < 3; ++axis)
    groups[axis] = (range.global[axis] + range.local[axis] - 1) / range.local[axis];
  Push(NonSemanticClspvReflectionPushConstantGlobalOffset, range.offset, dispatch);
  Push(NonSemanticClspvReflectionPushConstantGlobalSize, range.global, dispatch);
  Push(NonSemanticClspvReflectionPushConstantEnqueuedLocalSize, range.local, dispatch);
  Push(NonSemanticClspvReflectionPushConstantNumWorkgroups, groups, dispatch);
  for (const Note& note : Notes(NonSemanticClspvReflectionSpecConstantWorkDim)) {
    dispatch.spec_constants[note[0]] = range.dimensions;
  }
  DispatchParts(range, dispatch);
  return Printed(binder.ReadBack());
}

std::string ClvkHost::Printed(const std::vector<uint32_t>& buffer) const {
  std::map<uint32_t, Note> formats;
  for (const Note& note : Notes(NonSemanticClspvReflectionPrintfInfo)) formats[note[0]] = note;
  const size_t end = std::min(size_t{1} + buffer[0], buffer.size());
  std::string printed;
  for (size_t at = 1; at < end;) {
    Require(formats.contains(buffer[at]), "a record starts with the id of a format");
    const Note& info = formats[buffer[at++]];
    const std::string& format = String(info[1]);
    Require(info.size() > 2, "a format has a conversion");
    std::string text;
    size_t done = 0;
    for (const uint32_t size : std::span(info).subspan(2)) {
      if (at + (size / 4) > end) return printed;
      size_t percent = format.find('%', done);
      while (format.at(percent + 1) == '%') percent = format.find('%', percent + 2);
      const size_t letter = format.find_first_of("diouxXfFeEgGaAcs", percent);
      const std::string part = format.substr(done, letter + 1 - done);
      const uint64_t bits = buffer[at] | (size == 8 ? uint64_t{buffer[at + 1]} << 32 : 0);
      if (format[letter] == 's') {
        text += Formatted(part, String(formats.at(buffer[at])[1]).c_str());
      } else if (std::string_view("fFeEgGaA").find(format[letter]) != std::string_view::npos) {
        text += Formatted(part, size == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(buffer[at]));
      } else {
        text += size == 8 ? Formatted(part, bits) : Formatted(part, buffer[at]);
      }
      at += size / 4;
      done = letter + 1;
    }
    printed += text + Formatted(format.substr(done), 0);
  }
  return printed;
}

}  // namespace spvlegal::test
