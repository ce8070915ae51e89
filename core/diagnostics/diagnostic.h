// Diagnostics as plain data that outlives the module. Text from the module is not escaped yet.
#ifndef SPVLEGAL_CORE_DIAGNOSTICS_DIAGNOSTIC_H_
#define SPVLEGAL_CORE_DIAGNOSTICS_DIAGNOSTIC_H_

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/diagnostics/codes.h"

namespace spvlegal {

// Of one source line or one message.
inline constexpr size_t kMaxQuotedBytes = 4096;

// Lines and columns count from 1, and 0 means unknown. Columns are display cells; the end is exclusive.
struct SourceSpan {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t end_line = 0;
  uint32_t end_column = 0;
  std::optional<std::string> line_text;  // The first line, if the module embeds the file.
};

// One function of a call chain, and the place in it where the fault or the next call is.
struct Frame {
  std::string function;
  std::optional<SourceSpan> span;
  bool inlined = false;  // The compiler inlined this function into the following frame.
};

struct Diagnostic {
  Code code = Code::kInternal;
  std::string message;
  std::optional<SourceSpan> span;
  std::string instruction;    // Names the instruction, for when there is no span. May be empty.
  std::vector<Frame> frames;  // From the faulty function out to the entry point.
  std::string entry_point;    // The entry point that the last frame belongs to, if any.
};

// Ends a run at once. For faults that leave nothing sound to go on with; others go through PassContext::Error.
class FatalError : public std::runtime_error {
 public:
  FatalError(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  Code code() const { return code_; }

 private:
  Code code_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_DIAGNOSTICS_DIAGNOSTIC_H_
