#include "cli/argument_files.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "cli/system/errors.h"
#include "cli/system/files.h"

namespace spvlegal::cli {
namespace {

constexpr int kDeepestNesting = 8;

bool IsOneOf(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

// A backslash at the end of a line joins it to the next.
bool SkipContinuation(std::string_view& text) {
  for (const std::string_view continuation : {"\\\n", "\\\r\n"}) {
    if (!text.starts_with(continuation)) continue;
    text.remove_prefix(continuation.size());
    return true;
  }
  return false;
}

std::vector<std::string> Split(std::string_view text, const std::string& path) {
  if (text.find('\0') != std::string_view::npos) throw UsageError("`" + path + "` must be text in UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  while (!text.empty()) {
    if (quote != '\'' && SkipContinuation(text)) continue;
    const char next = text.front();
    text.remove_prefix(1);
    if (!quote && IsOneOf(next, " \t\r\n")) {
      in_word = false;
      continue;
    }
    if (!in_word && next == '#') {
      text.remove_prefix(std::min(text.size(), text.find_first_of("\r\n")));
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (next == '\\' && !text.empty() && (!quote || (quote == '"' && IsOneOf(text.front(), "\"\\$`")))) {
      words.back() += text.front();
      text.remove_prefix(1);
    } else if (quote ? next == quote : IsOneOf(next, "\"'")) {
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
