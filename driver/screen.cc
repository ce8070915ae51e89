#include "driver/screen.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/binary/markers.h"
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

std::string_view Text(std::span<const uint32_t> operands) { return RawInst{.operands = operands}.Text(0); }

class Screen {
 public:
  Screen(uint32_t bound, const PassOptions& options) : options_(options), holds_handle_(bound) {}

  // `operands` are the words after the first.
  bool NeedsPasses(spv::Op opcode, std::span<const uint32_t> operands) {
    const auto operand = [&](size_t index) { return index < operands.size() ? operands[index] : 0; };
    switch (opcode) {
      case spv::OpCapability: return IsRuledOut(static_cast<spv::Capability>(operand(0) & 0x7FFFFFFF));
      case spv::OpExtInstImport: return operands.empty() || Text(operands.subspan(1)).starts_with("Rust.");
      case spv::OpDecorateString:
        return operand(1) == spv::DecorationUserTypeGOOGLE &&
               (Text(operands.subspan(2)).starts_with('Z') || ParseSizeMarker(Text(operands.subspan(2))));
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
      // Valid, but undefined for the negative operands that its producers mean it for.
      case spv::OpSRem: return true;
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

class TypeSizes {
 public:
  bool IsHuge(spv::Op opcode, std::span<const uint32_t> operands) {
    if (operands.size() < 2) return false;
    const uint64_t count = operands.size() > 2 ? operands[2] : 1;
    Size size = {0, 0};
    switch (opcode) {
      case spv::OpConstant: lengths_[operands[1]] = count; return false;
      case spv::OpTypeVector:
      case spv::OpTypeMatrix: Add(size, operands[1], count); break;
      case spv::OpTypeArray: Add(size, operands[1], lengths_.contains(count) ? lengths_[count] : 1); break;
      case spv::OpTypeRuntimeArray: Add(size, operands[1], 1); break;
      case spv::OpTypeStruct:
        for (const uint32_t member : operands.subspan(1)) Add(size, member, 1);
        break;
      case spv::OpTypePointer: {
        Add(size, operands.back(), 1);
        const bool has_locations = operands[1] == spv::StorageClassInput || operands[1] == spv::StorageClassOutput;
        if (std::exchange(size.scalars, 1) > kUnfoldedParts && has_locations) return true;
        break;
      }
      default: return false;
    }
    sizes_[operands[0]] = size;
    return size.parts > kUnfoldedParts;
  }

 private:
  struct Size {
    uint64_t parts = 0;  // An array's element counts once.
    uint64_t scalars = 1;
  };

  void Add(Size& whole, uint32_t type, uint64_t count) {
    const Size part = sizes_[type];
    whole.parts += 1 + part.parts;
    whole.scalars = std::min(whole.scalars + part.scalars * count, kUnfoldedParts + 1);
  }

  std::unordered_map<uint32_t, Size> sizes_;
  std::unordered_map<uint64_t, uint64_t> lengths_;
};

}  // namespace

bool HasOnlyGraphs(std::span<const uint32_t> words) {
  const auto has = [&](spv::Op wanted) {
    return AnyInstruction(words, false, [wanted](spv::Op opcode, auto /*operands*/) { return opcode == wanted; });
  };
  return !has(spv::OpFunction) && has(spv::OpGraphARM);
}

bool IsReadAsItIs(std::span<const uint32_t> words) {
  return !AnyInstruction(words, false, [](spv::Op opcode, auto /*operands*/) {
    return opcode == spv::OpTypeUntypedPointerKHR || opcode == spv::OpGraphARM;
  });
}

bool DeclaresNonUniform(std::span<const uint32_t> words) {
  return AnyInstruction(words, false, [](spv::Op opcode, auto operands) {
    return opcode == spv::OpDecorate && operands.size() > 1 && operands[1] == spv::DecorationNonUniform;
  });
}

bool HasHugeType(std::span<const uint32_t> words) {
  TypeSizes sizes;
  bool found = false;
  AnyInstruction(words, false, [&](spv::Op opcode, auto operands) {
    found = sizes.IsHuge(opcode, operands);
    return found || opcode == spv::OpFunction;
  });
  return found;
}

bool NeedsPasses(std::span<const uint32_t> words, const PassOptions& options) {
  if (!options.entry_points.empty() || options.strip_debug || options.workgroup_size) return true;
  if (options.drop_unused_inputs) return true;
  const uint32_t bound = words[3];
  if (words[1] > options.target.NewestSpirv() || bound > limits::kIdBound) return true;
  Screen screen(bound, options);
  return AnyInstruction(words, true,
                        [&](spv::Op opcode, auto operands) { return screen.NeedsPasses(opcode, operands); });
}

}  // namespace spvlegal
