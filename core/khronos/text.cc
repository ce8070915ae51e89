// SPIRV-Tools refuses instruction sets that it does not know, unless they are non-semantic. So rust-gpu's set goes by
// a non-semantic name while SPIRV-Tools has the module.
#include <algorithm>
#include <cstring>
#include <spirv/unified1/spirv.hpp>

#include "core/khronos/handles.h"
#include "core/khronos/khronos.h"

namespace spvlegal::khronos {
namespace {

constexpr size_t kHeaderWords = 5;
constexpr uint32_t kDefaultVersion = 0x00010500;
constexpr std::string_view kRustSet = "Rust.";
constexpr std::string_view kDisguisedSet = "NonSemantic.Rust.";

// The disguise is a whole number of words, so the rest of the name stays where it is.
constexpr size_t kDisguiseWords = (kDisguisedSet.size() - kRustSet.size()) / 4;
static_assert(kRustSet.size() + (4 * kDisguiseWords) == kDisguisedSet.size());

// Calls `edit(offset)` for each OpExtInstImport whose name starts with `prefix`; it may resize the instruction.
template <typename Edit>
void EditImports(std::vector<uint32_t>& words, std::string_view prefix, Edit edit) {
  for (size_t at = kHeaderWords; at < words.size(); at += std::max(1U, words[at] >> 16)) {
    const size_t count = words[at] >> 16;
    if (static_cast<spv::Op>(words[at] & 0xFFFF) != spv::OpExtInstImport) continue;
    if (count < 3 || count > 0xFFFF - kDisguiseWords || at + count > words.size()) continue;
    const std::string_view name(reinterpret_cast<const char*>(&words[at + 2]), 4 * (count - 2));
    if (name.starts_with(prefix)) edit(static_cast<ptrdiff_t>(at));
  }
}

void Disguise(std::vector<uint32_t>& words) {
  EditImports(words, kRustSet, [&](ptrdiff_t at) {
    words[at] += kDisguiseWords << 16;
    words.insert(words.begin() + at + 2, kDisguiseWords, 0);
    std::memcpy(&words[at + 2], kDisguisedSet.data(), 4 * kDisguiseWords);
  });
}

void Undisguise(std::vector<uint32_t>& words) {
  EditImports(words, kDisguisedSet, [&](ptrdiff_t at) {
    words[at] -= kDisguiseWords << 16;
    words.erase(words.begin() + at + 2, words.begin() + at + 2 + kDisguiseWords);
  });
}

std::string RenameImports(std::string_view text, std::string_view from, std::string_view to) {
  constexpr std::string_view kImport = "OpExtInstImport";
  std::string renamed;
  size_t copied = 0;
  for (size_t at = text.find(kImport); at != std::string_view::npos; at = text.find(kImport, at + 1)) {
    const size_t quote = text.find_first_not_of(" \t", at + kImport.size());
    if (quote == std::string_view::npos || text[quote] != '"' || !text.substr(quote + 1).starts_with(from)) continue;
    renamed.append(text.substr(copied, quote + 1 - copied)).append(to);
    copied = quote + 1 + from.size();
  }
  return renamed.append(text.substr(copied));
}

std::optional<uint32_t> VersionInComment(std::string_view text) {
  constexpr std::string_view kVersion = "; Version: 1.";
  while (true) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    if (!text.starts_with(';')) return std::nullopt;
    if (text.starts_with(kVersion) && text.size() > kVersion.size()) {
      const char minor = text[kVersion.size()];
      if (minor >= '0' && minor <= '9') return 0x00010000 | ((minor - '0') << 8);
    }
    text.remove_prefix(std::min(text.size(), text.find('\n')));
  }
}

}  // namespace

Assembly Assemble(std::string_view text) {
  const std::string disguised = RenameImports(text, kRustSet, kDisguisedSet);
  spv_binary binary = nullptr;
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result =
      spvTextToBinaryWithOptions(MakeContext(SPV_ENV_UNIVERSAL_1_6).get(), disguised.data(), disguised.size(),
                                 SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS, &binary, &diagnostic);
  const auto module = Own(binary);
  const auto complaint = Own(diagnostic);
  if (result != SPV_SUCCESS) {
    const spv_position_t position = complaint ? complaint->position : spv_position_t{};
    return {.error = MessageOf(complaint),
            .line = static_cast<uint32_t>(position.line + 1),
            .column = static_cast<uint32_t>(position.column + 1)};
  }
  Assembly assembly{.words = {module->code, module->code + module->wordCount}};
  assembly.words[1] = VersionInComment(text).value_or(kDefaultVersion);
  Undisguise(assembly.words);
  return assembly;
}

Disassembly Disassemble(std::span<const uint32_t> words) {
  std::vector<uint32_t> disguised(words.begin(), words.end());
  Disguise(disguised);
  constexpr uint32_t kHandleUnknownOpcodes = 1 << 10;  // Versions before 2026.2 have no name for it, and ignore it.
  constexpr uint32_t kOptions =
      SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | kHandleUnknownOpcodes;
  spv_text text = nullptr;
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result = spvBinaryToText(MakeContext(SPV_ENV_UNIVERSAL_1_6).get(), disguised.data(),
                                              disguised.size(), kOptions, &text, &diagnostic);
  const auto listing = Own(text);
  const auto complaint = Own(diagnostic);
  if (result != SPV_SUCCESS) return {.error = MessageOf(complaint)};
  return {.text = RenameImports({listing->str, listing->length}, kDisguisedSet, kRustSet)};
}

}  // namespace spvlegal::khronos
