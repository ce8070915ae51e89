#include "passes/screen.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/binary/word_stream.h"
#include "core/grammar/grammar.h"
#include "core/limits.h"

namespace spvlegal {
namespace {

// Whether `is_it` holds of some instruction's opcode and further words. A broken length ends the search, with
// `if_broken`.
template <typename Predicate>
bool AnyInstruction(std::span<const uint32_t> words, bool if_broken, Predicate is_it) {
  for (size_t at = kHeaderWords; at < words.size();) {
    const size_t count = words[at] >> spv::WordCountShift;
    if (count == 0 || count > words.size() - at) return if_broken;
    if (is_it(static_cast<spv::Op>(words[at] & spv::OpCodeMask), words.subspan(at + 1, count - 1))) return true;
    at += count;
  }
  return false;
}

bool StartsWith(std::span<const uint32_t> string, std::string_view prefix) {
  return std::string_view(reinterpret_cast<const char*>(string.data()), string.size_bytes()).starts_with(prefix);
}

class Screen {
 public:
  Screen(uint32_t bound, const PassOptions& options) : options_(options), holds_handle_(bound) {}

  // `operands` are the words after the first.
  bool NeedsPasses(spv::Op opcode, std::span<const uint32_t> operands) {
    const auto operand = [&](size_t index) { return index < operands.size() ? operands[index] : 0; };
    switch (opcode) {
      case spv::OpCapability: return IsRuledOut(static_cast<spv::Capability>(operand(0) & 0x7FFFFFFF));
      case spv::OpExtInstImport: return operands.empty() || StartsWith(operands.subspan(1), "Rust.");
      case spv::OpDecorateString:
        return operand(1) == spv::DecorationUserTypeGOOGLE && StartsWith(operands.subspan(2), "Z");
      case spv::OpTypeImage:
      case spv::OpTypeRayQueryKHR:
      case spv::OpTypeSampler:
      case spv::OpTypeSampledImage: return !bindless_ && !MarkHandle(operand(0));
      case spv::OpTypeArray: return HoldsHandle(operand(1)) && !MarkHandle(operand(0));
      case spv::OpTypeStruct:
        return operands.empty() ||
               std::ranges::any_of(operands.subspan(1), [&](uint32_t id) { return HoldsHandle(id); });
      case spv::OpTypePointer:
        if (operand(1) == spv::StorageClassGeneric || operand(1) == spv::StorageClassCrossWorkgroup) return true;
        return HoldsHandle(operand(2)) && !MarkHandle(operand(0));
      case spv::OpVariable: return HoldsHandle(operand(0)) && !MarkHandle(operand(1));
      case spv::OpStore: return HoldsHandle(operand(0));
      default: return false;
    }
  }

 private:
  bool IsRuledOut(spv::Capability capability) {
    switch (capability) {
      case spv::CapabilityKernel:
      case spv::CapabilityLinkage:
      case spv::CapabilityAddresses: return true;
      case spv::CapabilityBindlessTextureNV: bindless_ = true; break;
      default: break;
    }
    return !options_.forbidden.empty() && IsForbidden(capability);
  }

  // A capability declares those that it implies too.
  bool IsForbidden(spv::Capability capability) const {
    if (options_.Forbids(capability)) return true;
    const grammar::Entry* entry = grammar::FindEnumerant(grammar::Kind::kCapability, capability);
    return entry &&
           std::ranges::any_of(entry->capabilities(), [this](spv::Capability implied) { return IsForbidden(implied); });
  }

  // Of a type, or of a variable or pointer type for its contents.
  bool HoldsHandle(uint32_t id) const { return id < holds_handle_.size() && holds_handle_[id]; }

  // False if the id is out of bounds.
  bool MarkHandle(uint32_t id) {
    if (id >= holds_handle_.size()) return false;
    holds_handle_[id] = true;
    return true;
  }

  const PassOptions& options_;
  std::vector<bool> holds_handle_;
  bool bindless_ = false;  // Handles are plain data then.
};

}  // namespace

bool HasOnlyGraphs(std::span<const uint32_t> words) {
  const auto has = [&](spv::Op wanted) {
    return AnyInstruction(words, false, [wanted](spv::Op opcode, auto /*operands*/) { return opcode == wanted; });
  };
  return !has(spv::OpFunction) && has(spv::OpGraphARM);
}

bool HasHugeType(std::span<const uint32_t> words) {
  std::unordered_map<uint32_t, uint64_t> parts;
  uint64_t sum = 0;
  AnyInstruction(words, false, [&](spv::Op opcode, std::span<const uint32_t> operands) {
    const size_t first_part = opcode == spv::OpTypePointer ? 2 : 1;
    const bool has_parts = opcode == spv::OpTypeStruct || opcode == spv::OpTypeArray ||
                           opcode == spv::OpTypeRuntimeArray || opcode == spv::OpTypePointer;
    if (!has_parts || operands.size() <= first_part) return opcode == spv::OpFunction;
    sum = 0;
    for (const uint32_t part : operands.subspan(first_part)) {
      const auto found = parts.find(part);
      sum += 1 + (found == parts.end() ? 0 : found->second);
    }
    parts[operands[0]] = sum;
    return sum > kUnfoldedParts;
  });
  return sum > kUnfoldedParts;
}

bool NeedsPasses(std::span<const uint32_t> words, const PassOptions& options) {
  if (!options.entry_points.empty() || options.strip_debug || options.workgroup_size) return true;
  const uint32_t bound = words[3];
  if (words[1] > options.target.NewestSpirv() || bound > limits::kIdBound) return true;
  Screen screen(bound, options);
  return AnyInstruction(words, true,
                        [&](spv::Op opcode, auto operands) { return screen.NeedsPasses(opcode, operands); });
}

}  // namespace spvlegal
