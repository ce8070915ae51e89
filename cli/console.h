// The standard error stream. One thread at a time.
#ifndef SPVLEGAL_CLI_CONSOLE_H_
#define SPVLEGAL_CLI_CONSOLE_H_

#include <string>
#include <string_view>

#include "api/spvlegal.hpp"

namespace spvlegal::cli {

class Console {
 public:
  // "text", "json" or "sarif".
  explicit Console(std::string_view format);

  // Text is printed at once. The other formats are one document, which Finish() prints.
  void Report(const api::Diagnostics& diagnostics);
  void Finish();

  // A line that the next output replaces. Only for text on a terminal.
  void ShowProgress(const std::string& progress);
  // Only for text.
  void Summarize(const std::string& summary);

  static void Print(std::string_view text);

 private:
  bool IsText() const { return format_ == api::Format::kText || format_ == api::Format::kColorText; }
  void ClearProgress();

  api::Format format_;
  api::Diagnostics held_;
  bool progress_shown_ = false;
  bool reported_ = false;
};

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_CONSOLE_H_
