#ifndef SPVLEGAL_CORE_BINARY_DEBUG_READER_H_
#define SPVLEGAL_CORE_BINARY_DEBUG_READER_H_

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/binary/description_reader.h"
#include "core/binary/variable_reader.h"
#include "core/binary/word_stream.h"
#include "core/ir/module.h"

namespace spvlegal {

// Turns OpLine, OpSource, the DebugInfo sets and rust-gpu's instructions into locations and sources, and
// NonSemantic.Shader.DebugInfo into the module's `debug_info` too. Debug information cannot make a module fail: what is
// ill-formed is passed over.
class DebugReader {
 public:
  DebugReader(const WordStream& stream, Module& module)
      : stream_(stream), module_(module), descriptions_(stream, module) {}

  // Returns whether the instruction is only debug information.
  bool Consume(const RawInst& inst);
  bool IsAbort(const RawInst& inst) const;
  // rust-gpu counts the columns of OpLine from 0.
  void NoteRustGpu() { first_column_ = 0; }
  bool is_rust_gpu() const { return first_column_ == 0; }
  void StartFunction(Function* function);
  // Tells what the declarations and values that were consumed stand before.
  void NoteCode(const Inst* code) {
    for (; placed_notes_ < notes_.size(); ++placed_notes_) notes_[placed_notes_].before = code;
  }
  void EndBlock();
  // Once all code is read.
  void AddVariables(IdTable& ids);
  // Adds the source texts to the module: all, or only those of the files that `is_wanted`.
  void AddSources(const InstMap<bool>* is_wanted);
  // Of the instructions that follow.
  LocationId location();

 private:
  enum class Set : uint8_t { kOther, kRustGpu, kShaderDebugInfo, kDebugInfoWithIds, kDebugInfoWithLiterals };
  struct InlinedFrame {
    Inst* function = nullptr;
    LocationId call_site = 0;
    DescriptionId scope = 0;
  };
  struct Scope {
    Inst* file = nullptr;
    Inst* function = nullptr;
  };
  struct RawSource {
    Source source;
    std::vector<std::string_view> pieces;
  };

  Set SetOf(const RawInst& inst) const;
  void NoteSet(const RawInst& import);
  void ReadSource(const RawInst& inst);
  void ReadRustGpu(const RawInst& inst);
  void ReadDebugInfo(const RawInst& inst);
  void ReadShaderDebugInfo(const RawInst& inst);
  void SetSpan(Inst* file, uint32_t line, uint32_t column, uint32_t end_line = 0, uint32_t end_column = 0);
  void SetFrame(const InlinedFrame& frame);
  Scope ScopeOf(uint32_t id);
  LocationId CallSite(uint32_t inlined_at);
  Inst* StringOf(uint32_t id);
  uint32_t NumberOf(uint32_t id) const;

  const WordStream& stream_;
  Module& module_;
  DescriptionReader descriptions_;
  Function* function_ = nullptr;
  std::vector<VariableNote> notes_;
  size_t placed_notes_ = 0;
  std::unordered_map<uint32_t, Set> sets_;
  std::unordered_map<uint32_t, Inst*> strings_;
  std::unordered_map<uint32_t, Scope> scopes_;
  std::unordered_map<uint32_t, LocationId> call_sites_;
  std::vector<RawSource> sources_;
  uint32_t first_column_ = 1;
  Location current_;
  std::optional<LocationId> current_id_ = 0;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_DEBUG_READER_H_
