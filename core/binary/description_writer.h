#ifndef SPVLEGAL_CORE_BINARY_DESCRIPTION_WRITER_H_
#define SPVLEGAL_CORE_BINARY_DESCRIPTION_WRITER_H_

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/binary/output.h"
#include "core/binary/showable.h"
#include "core/ir/debug_info.h"

namespace spvlegal {

// Writes the part of DebugInfo that stands outside the functions, each instruction when it is first needed.
class DescriptionWriter {
 public:
  // A DebugSource, and the last column of each of its lines. Without a text it has no lines, and any place is in it.
  struct File {
    uint32_t id = 0;
    std::vector<uint32_t> ends;
  };
  struct Position {
    uint32_t line;
    uint32_t column;
  };

  DescriptionWriter(Module& module, const Output& output, Showable& showable)
      : module_(module), info_(*module.debug_info), output_(output), showable_(showable) {}

  // Writes an instruction of the set, and returns its id.
  uint32_t Write(Section& section, uint32_t instruction, std::span<const uint32_t> operands);
  bool has_written() const { return set_ != 0; }

  // Says which DebugFunction the OpFunction that follows defines. Only one may, so a copy gets its own.
  void StartFunction(DescriptionId function);
  uint32_t IdOf(DescriptionId root);
  uint32_t Number(uint32_t value);
  const File& FileOf(Inst* name);
  // The nearest position that spirv-val accepts. Its line is 0 if the file has none such.
  static Position Within(const File& file, Position position);
  // The global variables that are left, and the entry points.
  void WriteUnreferenced();

 private:
  uint64_t KeyOf(DescriptionId id) const;
  uint32_t WriteOne(const Description& description);
  uint32_t IdOf(const DebugOperand& operand);
  Inst* ShownValue(const DebugGlobal& global);

  Module& module_;
  const DebugInfo& info_;
  const Output& output_;
  Showable& showable_;
  uint32_t set_ = 0;
  uint32_t void_ = 0;
  std::unordered_map<uint64_t, uint32_t> ids_;
  std::unordered_map<uint32_t, uint32_t> numbers_;
  std::unordered_map<const Inst*, File> files_;
  std::unordered_map<DescriptionId, uint32_t> definition_counts_;
  DescriptionId function_ = 0;
  uint32_t copy_ = 0;  // How many functions defined `function_` before.
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_DESCRIPTION_WRITER_H_
