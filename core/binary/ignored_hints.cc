#include "core/binary/ignored_hints.h"

#include <bit>
#include <cstddef>

namespace spvlegal {
namespace {

// SPV_INTEL_global_variable_decorations, a draft that DPC++ writes and SPIRV-Headers lacks. Its decorations tell how
// a host reaches a variable, and how an FPGA holds and resets it.
constexpr uint32_t kGlobalVariableDecorations = 6146;
constexpr uint32_t kDraftHostAccess = 6147;
constexpr uint32_t kDraftInitMode = 6148;
constexpr uint32_t kDraftImplementInCsr = 6149;
// Repeats an attribute of the callee's parameter at a call through a pointer.
constexpr uint32_t kArgumentAttribute = 6409;

constexpr uint32_t kAliasing =
    uint32_t{spv::MemoryAccessAliasScopeINTELMaskMask} | spv::MemoryAccessNoAliasINTELMaskMask;
// The bits whose operands come before the aliasing lists.
constexpr uint32_t kWithOperand = uint32_t{spv::MemoryAccessAlignedMask} | spv::MemoryAccessMakePointerAvailableMask |
                                  spv::MemoryAccessMakePointerVisibleMask;

}  // namespace

bool IsIgnoredHint(const RawInst& inst) {
  switch (inst.op) {
    case spv::OpAliasDomainDeclINTEL:
    case spv::OpAliasScopeDeclINTEL:
    case spv::OpAliasScopeListDeclINTEL:
    case spv::OpLoopControlINTEL: return true;
    case spv::OpCapability: return inst[0] == kGlobalVariableDecorations;
    default: return false;
  }
}

bool IsIgnoredDecoration(uint32_t kind) {
  return kind == spv::DecorationAliasScopeINTEL || kind == spv::DecorationNoAliasINTEL || kind == kDraftHostAccess ||
         kind == kDraftInitMode || kind == kDraftImplementInCsr || kind == kArgumentAttribute;
}

std::vector<uint32_t> WithoutAliasing(std::span<const uint32_t> operands, std::span<const grammar::Kind> kinds) {
  std::vector<uint32_t> words;
  for (size_t i = kinds.size(); i-- > 0;) {
    if (kinds[i] != grammar::Kind::kMemoryAccess || (operands[i] & kAliasing) == 0) continue;
    if (words.empty()) words.assign(operands.begin(), operands.end());
    const auto lists = words.begin() + static_cast<std::ptrdiff_t>(i) + 1 + std::popcount(words[i] & kWithOperand);
    words.erase(lists, lists + std::popcount(words[i] & kAliasing));
    words[i] &= ~kAliasing;
  }
  return words;
}

}  // namespace spvlegal
