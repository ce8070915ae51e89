#include "cli/clspv/spirv_edits.h"

#include <algorithm>
#include <stdexcept>

#include "spirv/unified1/spirv.hpp"

namespace spvlegal::clspv {
namespace {

constexpr size_t kIdBound = 3;
constexpr size_t kHeaderWords = 5;

struct Instruction {
  size_t start;
  size_t size;
  spv::Op op;
};

std::vector<Instruction> InstructionsOf(const Words& module) {
  if (module.size() < kHeaderWords || module[0] != spv::MagicNumber) throw std::runtime_error("this is no SPIR-V");
  std::vector<Instruction> instructions;
  for (size_t start = kHeaderWords; start < module.size(); start += instructions.back().size) {
    const size_t size = module[start] >> spv::WordCountShift;
    if (size == 0 || size > module.size() - start) throw std::runtime_error("a SPIR-V module is cut short");
    instructions.push_back({start, size, static_cast<spv::Op>(module[start] & spv::OpCodeMask)});
  }
  return instructions;
}

void Append(Words& words, spv::Op op, const Words& operands) {
  words.push_back(static_cast<uint32_t>((operands.size() + 1) << spv::WordCountShift) | op);
  words.insert(words.end(), operands.begin(), operands.end());
}

// There the execution modes end and the strings begin.
void InsertAfterModes(Words& module, const Words& words) {
  size_t end = kHeaderWords;
  for (const Instruction& each : InstructionsOf(module)) {
    if (each.op == spv::OpMemoryModel || each.op == spv::OpEntryPoint || each.op == spv::OpExecutionMode ||
        each.op == spv::OpExecutionModeId) {
      end = each.start + each.size;
    }
  }
  module.insert(module.begin() + static_cast<std::ptrdiff_t>(end), words.begin(), words.end());
}

// With its final zero.
Words Literal(const std::string& text) {
  Words words((text.size() / 4) + 1);
  for (size_t i = 0; i < text.size(); ++i) words[i / 4] |= uint32_t{static_cast<uint8_t>(text[i])} << (i % 4 * 8);
  return words;
}

}  // namespace

Words ToWords(std::string_view bytes) {
  if (bytes.size() % 4 != 0) throw std::runtime_error("a SPIR-V module is cut short");
  Words words(bytes.size() / 4);
  std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
  return words;
}

std::string_view BytesOf(const Words& words) { return {reinterpret_cast<const char*>(words.data()), words.size() * 4}; }

void AddStrings(Words& module, const std::vector<std::string>& strings) {
  Words added;
  uint32_t next_id = module.at(kIdBound);
  for (const std::string& text : strings) {
    Words operands = Literal(text);
    operands.insert(operands.begin(), next_id++);
    if (operands.size() < spv::OpCodeMask) Append(added, spv::OpString, operands);
  }
  InsertAfterModes(module, added);
  module[kIdBound] = next_id;
}

void RevealImports(Words& module, const std::vector<std::string>& hidden) {
  constexpr size_t kSymbol = 3;
  for (const Instruction& each : InstructionsOf(module)) {
    if (each.op != spv::OpDecorate || each.size <= kSymbol + 1 ||
        module[each.start + 2] != spv::DecorationLinkageAttributes) {
      continue;
    }
    const auto first = module.begin() + static_cast<std::ptrdiff_t>(each.start + kSymbol);
    const Words symbol(first, first + static_cast<std::ptrdiff_t>(each.size - kSymbol - 1));
    const auto found = std::ranges::find(hidden, symbol, Literal);
    if (found != hidden.end()) std::ranges::copy(Literal("_Z" + found->substr(2)), first);
  }
}

void AddFloatModes(Words& module, const FloatModes& modes) {
  Words added;
  for (const Instruction& each : InstructionsOf(module)) {
    if (each.op != spv::OpEntryPoint || each.size < 3) continue;
    const uint32_t kernel = module[each.start + 2];
    for (const uint32_t width : modes.round_to_nearest)
      Append(added, spv::OpExecutionMode, {kernel, spv::ExecutionModeRoundingModeRTE, width});
    for (const uint32_t width : modes.keep_subnormals)
      Append(added, spv::OpExecutionMode, {kernel, spv::ExecutionModeDenormPreserve, width});
  }
  InsertAfterModes(module, added);
}

}  // namespace spvlegal::clspv
