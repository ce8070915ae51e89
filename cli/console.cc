#include "cli/console.h"

#include <cstdlib>
#include <utility>

#include "cli/system/files.h"
#include "cli/system/platform.h"

namespace spvlegal::cli {
namespace {

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool OnTerminal() { return IsTerminal(stderr) && Environment("TERM") != "dumb"; }

api::Format FormatNamed(std::string_view name) {
  if (name == "json") return api::Format::kJson;
  if (name == "sarif") return api::Format::kSarif;
  return OnTerminal() && Environment("NO_COLOR").empty() ? api::Format::kColorText : api::Format::kText;
}

}  // namespace

Console::Console(std::string_view format) : format_(FormatNamed(format)) {}

void Console::Report(const api::Diagnostics& diagnostics) {
  if (!IsText()) {
    held_.Append(diagnostics);
  } else if (const std::string text = diagnostics.Render(format_); !text.empty()) {
    ClearProgress();
    Print(std::exchange(reported_, true) ? "\n" + text : text);
  }
}

void Console::Finish() {
  if (!IsText()) Print(held_.Render(format_));
}

void Console::ShowProgress(const std::string& progress) {
  if (!IsText() || !OnTerminal()) return;
  Print("\r" + progress);
  progress_shown_ = true;
}

void Console::Summarize(const std::string& summary) {
  if (!IsText()) return;
  ClearProgress();
  Print((reported_ ? "\n" : "") + summary + "\n");
}

void Console::Print(std::string_view text) { WriteAll(stderr, text); }

void Console::ClearProgress() {
  if (std::exchange(progress_shown_, false)) Print("\r\x1b[K");
}

}  // namespace spvlegal::cli
