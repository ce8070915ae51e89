#ifndef SPVLEGAL_CORE_BINARY_DESCRIPTION_READER_H_
#define SPVLEGAL_CORE_BINARY_DESCRIPTION_READER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/binary/word_stream.h"
#include "core/ir/debug_info.h"

namespace spvlegal {

// An OpExtInst's own operands follow its set and its number.
inline constexpr uint32_t kFirstArgument = 2;

// Reads the types, scopes and variables of NonSemantic.Shader.DebugInfo, in the order of the binary. What it keeps is
// valid in version 100 whatever the input was: a type that is ill-formed, newer, or not yet defined becomes
// one named `unknown`, and what cannot be mended is left out.
class DescriptionReader {
 public:
  DescriptionReader(const WordStream& stream, Module& module) : stream_(stream), module_(module) {}

  // Takes any instruction of the set.
  void Read(const RawInst& inst);
  // 0 if the id is not of that kind.
  DescriptionId Find(uint32_t id, uint32_t instruction) const;
  DescriptionId FindScope(uint32_t id) const;
  // The positions in DebugInfo::globals that wait for their values, with the id of each.
  std::span<const std::pair<uint32_t, uint32_t>> globals() const { return globals_; }

 private:
  DebugInfo& info();
  DescriptionId FindAny(uint32_t id) const;
  void ReadSource(const RawInst& inst);
  uint32_t SourceNamed(uint32_t id);
  std::optional<uint32_t> FindSource(uint32_t id);
  bool ReadOperand(char letter, uint32_t id, Description& description);
  bool ReadReference(char letter, uint32_t id, Description& description);
  DescriptionId UnknownType();
  uint32_t AddText(uint32_t id);
  uint32_t AddGlobal(uint32_t id);

  const WordStream& stream_;
  Module& module_;
  std::unordered_map<uint32_t, DescriptionId> descriptions_;
  std::unordered_map<uint32_t, uint32_t> sources_;
  std::unordered_map<uint32_t, uint32_t> texts_;
  std::vector<std::pair<uint32_t, uint32_t>> globals_;
  std::optional<uint32_t> continued_source_;
  std::optional<uint32_t> first_source_;
  DescriptionId unit_ = 0;
  DescriptionId unknown_type_ = 0;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_DESCRIPTION_READER_H_
