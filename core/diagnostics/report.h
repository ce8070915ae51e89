// Diagnostics made ready for a reader, and their three renderings.
#ifndef SPVLEGAL_CORE_DIAGNOSTICS_REPORT_H_
#define SPVLEGAL_CORE_DIAGNOSTICS_REPORT_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostics/diagnostic.h"

namespace spvlegal {

struct Finding {
  Diagnostic diagnostic;
  std::string input;  // The name of the module, or of those linked.
  // If the fault lies in a library: the innermost place in the user's own code that leads to it.
  std::optional<SourceSpan> user_span;
  std::string first_input;  // If several are linked.

  const std::optional<SourceSpan>& primary_span() const { return user_span ? user_span : diagnostic.span; }
};

// Whether the path is an absolute one of Windows, such as "C:\src".
bool HasDrive(std::string_view path);

// Puts remarks, sorted by place, ahead of errors, which keep their order.
std::vector<Finding> MakeFindings(std::vector<Diagnostic> diagnostics, const std::vector<std::string>& inputs);

// In the style of rustc, with the later repeats of one error folded into a list of places.
// No control character other than line breaks and our own colours is in the result.
std::string RenderText(std::span<const Finding> findings, bool color);

// Each is one document, in ASCII. docs/diagnostics.md has the fields.
std::string RenderJson(std::span<const Finding> findings);
std::string RenderSarif(std::span<const Finding> findings, std::string_view tool_version);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_DIAGNOSTICS_REPORT_H_
