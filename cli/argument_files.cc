#include "cli/argument_files.h"

#include <string_view>

#include "cli/command_line.h"
#include "cli/files.h"

namespace spvlegal::cli {
namespace {

constexpr int kDeepestNesting = 8;

std::vector<std::string> Split(std::string_view text, const std::string& path) {
  if (text.find('\0') != std::string_view::npos) throw UsageError("`" + path + "` must be text in UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char next = text[at];
    if (!quote && std::string_view(" \t\r\n").find(next) != std::string_view::npos) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (next == '\\' && quote != '\'' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (quote ? next == quote : next == '"' || next == '\'') {
      quote = quote ? '\0' : next;
    } else {
      words.back() += next;
    }
  }
  if (quote) throw UsageError("`" + path + "` ends within quotes");
  return words;
}

void Expand(const std::vector<std::string>& arguments, int depth, std::vector<std::string>& expanded) {
  for (const std::string& argument : arguments) {
    if (argument.size() < 2 || argument[0] != '@') {
      expanded.push_back(argument);
      continue;
    }
    if (depth == kDeepestNesting) throw UsageError("`" + argument + "` includes itself, or is nested too deeply");
    try {
      Expand(Split(ReadInput(argument.substr(1)), argument), depth + 1, expanded);
    } catch (const FileError& error) {
      throw UsageError("`" + argument + "`: " + error.what());
    }
  }
}

}  // namespace

std::vector<std::string> ExpandArgumentFiles(const std::vector<std::string>& arguments) {
  std::vector<std::string> expanded;
  Expand(arguments, 0, expanded);
  return expanded;
}

}  // namespace spvlegal::cli
