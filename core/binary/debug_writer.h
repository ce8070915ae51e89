#ifndef SPVLEGAL_CORE_BINARY_DEBUG_WRITER_H_
#define SPVLEGAL_CORE_BINARY_DEBUG_WRITER_H_

#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/binary/description_writer.h"
#include "core/binary/output.h"
#include "core/binary/showable.h"
#include "core/binary/variable_tracker.h"

namespace spvlegal {

// Writes NonSemantic.Shader.DebugInfo.100 between the code of a module that has `debug_info`.
class DebugWriter {
 public:
  DebugWriter(Module& module, Output output)
      : module_(module),
        output_(std::move(output)),
        showable_(module, output_.ids),
        descriptions_(module, output_, showable_),
        variables_(module, showable_) {}

  void StartFunction(Function* function);
  void StartBlock(const Block* block);
  // Writes what precedes the instruction. Returns whether that tells its location, so that it needs no OpLine.
  bool Describe(const Inst* inst);
  // After all code.
  void Finish();
  bool has_written() const { return descriptions_.has_written(); }
  // Writes the source as a DebugSource, if it was one and DebugInfo is in use. Returns whether it did.
  bool TakeSource(const Source& source);

 private:
  void WriteDefinition();
  void WriteScope(DescriptionId scope, LocationId call_site);
  void WriteLine(const Location& location);
  void WriteStatement(const VariableTracker::Statement& statement);
  uint32_t InlinedAt(LocationId call_site);

  Module& module_;
  Output output_;
  Showable showable_;
  DescriptionWriter descriptions_;
  VariableTracker variables_;
  uint32_t empty_expression_ = 0;
  std::vector<uint32_t> operands_;

  Function* undefined_ = nullptr;  // The function, until its DebugFunctionDefinition is written.
  std::unordered_map<LocationId, uint32_t> inlined_at_;
  // What is in force in the block.
  LocationId location_ = 0;
  std::pair<DescriptionId, LocationId> scope_;
  std::tuple<uint32_t, uint32_t, uint32_t> line_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_DEBUG_WRITER_H_
