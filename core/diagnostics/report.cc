#include "core/diagnostics/report.h"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "core/diagnostics/catalog.h"

namespace spvlegal {
namespace {

bool IsAbsolute(std::string_view file) { return file.starts_with('/') || HasDrive(file); }

// clang writes "/project/./../library/x.h".
std::string Normal(std::string file) {
  std::ranges::replace(file, '\\', '/');
  return std::filesystem::path(file).lexically_normal().generic_string();
}

// Compilers name the files of the project by relative paths, or else all files by absolute ones. So a library is what
// has an absolute path outside the folder of the entry point's file.
bool IsLibraryFile(const std::string& file, const std::string& entry_file) {
  if (!IsAbsolute(file)) return false;
  const std::string entry = Normal(entry_file);
  return !IsAbsolute(entry) || !Normal(file).starts_with(entry.substr(0, entry.rfind('/') + 1));
}

std::optional<SourceSpan> FindUserSpan(const Diagnostic& diagnostic) {
  std::vector<const SourceSpan*> spans;
  for (const Frame& frame : diagnostic.frames) {
    if (frame.span) spans.push_back(&*frame.span);
  }
  if (!diagnostic.span || spans.empty() || !IsLibraryFile(diagnostic.span->file, spans.back()->file)) return {};
  const auto own = std::ranges::find_if(
      spans, [&](const SourceSpan* span) { return !IsLibraryFile(span->file, spans.back()->file); });
  return own == spans.end() ? std::nullopt : std::optional(**own);
}

using Place = std::tuple<std::string, uint32_t, uint32_t>;

Place PlaceOf(const Finding& finding) {
  if (const auto& span = finding.primary_span()) return {span->file, span->line, span->column};
  return {};
}

}  // namespace

bool HasDrive(std::string_view path) {
  const bool has_letter = !path.empty() && (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z';
  return has_letter && (path.substr(1).starts_with(":/") || path.substr(1).starts_with(":\\"));
}

std::vector<Finding> MakeFindings(std::vector<Diagnostic> diagnostics, const std::vector<std::string>& inputs) {
  std::string names;
  for (const std::string& input : inputs) names += (names.empty() ? "" : " + ") + input;
  std::vector<Finding> findings;
  for (Diagnostic& diagnostic : diagnostics) {
    std::optional<SourceSpan> user_span = FindUserSpan(diagnostic);
    findings.push_back({std::move(diagnostic), names, std::move(user_span), inputs.size() > 1 ? inputs[0] : ""});
  }
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    const bool is_error = Describe(finding.diagnostic.code).is_error;
    return std::pair(is_error, is_error ? Place() : PlaceOf(finding));
  });
  return findings;
}

}  // namespace spvlegal
