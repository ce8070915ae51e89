#include "core/diagnostics/source_files.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <vector>

namespace spvlegal {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kLargestSourceFile = 64 << 20;

constexpr auto kSourceExtensions = std::to_array<std::string_view>({
    ".c",   ".cc",    ".cl",     ".clcpp", ".comp",  ".cpp",   ".cu",    ".cuh",  ".cxx",   ".frag",
    ".fx",  ".fxh",   ".geom",   ".glsl",  ".h",     ".hh",    ".hip",   ".hlsl", ".hlsli", ".hpp",
    ".hxx", ".inl",   ".mesh",   ".mlir",  ".rahit", ".rcall", ".rchit", ".rgen", ".rint",  ".rmiss",
    ".rs",  ".slang", ".spvasm", ".task",  ".tesc",  ".tese",  ".vert",  ".wgsl", ".zig",
});

// Both paths are canonical. A way out of the root starts with "..", which counts as hidden too.
bool IsInPlainSight(const fs::path& file, const fs::path& root) {
  const fs::path below = file.lexically_relative(root);
  const auto is_hidden = [](const fs::path& part) { return part.string().starts_with('.'); };
  return file == root || (!below.empty() && std::ranges::none_of(below, is_hidden));
}

std::optional<fs::path> FindSource(const std::string& name, std::span<const fs::path> roots) {
  for (const fs::path& base : roots) {
    std::error_code error;
    fs::path file = fs::canonical(base / name, error);
    if (error || std::ranges::count(kSourceExtensions, file.extension().string()) == 0) continue;
    const bool is_allowed =
        std::ranges::any_of(roots, [&](const fs::path& root) { return IsInPlainSight(file, root); });
    // A pipe may never end.
    if (is_allowed && fs::is_regular_file(file, error) && fs::file_size(file, error) <= kLargestSourceFile) return file;
  }
  return std::nullopt;
}

std::vector<std::string> ReadLines(const fs::path& file) {
  std::vector<std::string> lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) lines.push_back(line.substr(0, kMaxQuotedBytes));
  return lines;
}

}  // namespace

void ReadSourceLines(std::span<Finding> findings, std::span<const std::string> roots) {
  if (findings.empty()) return;
  std::vector<fs::path> folders;
  const auto add = [&](const std::string& root) {
    std::error_code error;
    if (fs::path folder = fs::canonical(root, error); !error) folders.push_back(std::move(folder));
  };
  add(".");
  std::ranges::for_each(roots, add);

  std::map<std::string, std::vector<std::string>> files;
  const auto fill = [&](std::optional<SourceSpan>& span) {
    if (!span || span->line_text || span->line == 0) return;
    const auto [lines, is_new] = files.try_emplace(span->file);
    if (const auto file = is_new ? FindSource(span->file, folders) : std::nullopt) lines->second = ReadLines(*file);
    if (span->line <= lines->second.size()) span->line_text = lines->second[span->line - 1];
  };
  for (Finding& finding : findings) {
    fill(finding.diagnostic.span);
    fill(finding.user_span);
  }
}

}  // namespace spvlegal
