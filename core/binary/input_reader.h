#ifndef SPVLEGAL_CORE_BINARY_INPUT_READER_H_
#define SPVLEGAL_CORE_BINARY_INPUT_READER_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/binary/function_reader.h"

namespace spvlegal {

// Reads one binary, as far as it is asked to. All members throw FatalError.
class InputReader {
 public:
  // A function or a variable that has linkage and is defined here.
  struct Export {
    std::string_view name;
    uint32_t id;
  };

  // Surveys what stands outside the functions.
  InputReader(std::span<const uint32_t> words, Module& module);

  std::span<const Export> exports() const { return exports_; }
  void Request(uint32_t id) { ids_.Get(id, {}); }
  void RequestAll();
  // Reads the entry points and the specialization constants, and requests the resources and the stage variables. An
  // entry point that is not `wanted` gets a function without a body. None wanted means all.
  void ReadInterface(std::span<const std::string> wanted);
  // Reads what was requested and all that this needs. Appends the linkage names among it.
  void ReadRequests(std::vector<std::string_view>& names);
  // Reads the non-semantic notes about what was read. They may request more.
  void ReadNotes();
  // Adds the functions and the variables to the module's lists, in the order of their definitions, and the sources.
  // A library and rust-gpu carry many that no live code comes from: of these, only files that `is_mentioned` stay.
  void Finish(const InstMap<bool>* is_mentioned);
  std::vector<Inst*> Nodes() const { return ids_.Nodes(); }

 private:
  // A symbol, and the OpLine that is in force at it.
  struct Line {
    uint32_t symbol_offset;
    uint32_t offset;
  };

  template <typename Visit>
  void ForEachGlobal(Visit visit) const;
  void Survey(const RawInst& inst);
  void SurveyAnnotation(const RawInst& inst);
  void SurveySymbol(const RawInst& inst);
  void ReadMemoryModel(bool is_first_input);
  void ReadEntryPoint(const RawInst& inst, bool needs_code);
  void ReadExecutionMode(const RawInst& inst);
  void ReadSymbol(const RawInst& inst);

  WordStream stream_;
  Module& module_;
  Annotations annotations_;
  DebugReader debug_;
  IdTable ids_;
  FunctionReader functions_;

  RawInst memory_model_;
  std::vector<RawInst> entry_points_;
  std::vector<RawInst> modes_;
  std::vector<RawInst> notes_;
  std::vector<uint32_t> pinned_;
  std::vector<uint32_t> interface_;
  std::vector<Export> exports_;
  std::vector<Line> lines_;
  uint32_t line_ = 0;
  bool seen_function_ = false;
  bool has_generic_pointers_ = false;
  bool values_are_bytes_ = false;
  bool is_zig_ = false;

  std::unordered_multimap<uint32_t, size_t> entries_of_function_;
  std::vector<std::pair<uint32_t, Inst*>> symbols_;  // Those that were read, with their offsets.
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_INPUT_READER_H_
