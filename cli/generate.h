// The manual page and the shells' completions, made from the flags so that they cannot go stale.
#ifndef SPVLEGAL_CLI_GENERATE_H_
#define SPVLEGAL_CLI_GENERATE_H_

#include <string>
#include <string_view>
#include <vector>

namespace spvlegal::cli {

struct Flag {
  std::vector<std::string> names;  // With their dashes, the short one first.
  std::string value;               // As --help shows it, such as "FILE"; empty for a switch.
  std::string summary;
  std::vector<std::string> choices;
};

struct Help {
  std::string about;
  std::vector<std::string> usages;  // Without the program's name.
  std::string inputs;
  std::vector<Flag> flags;
  std::string argument_files;
  std::string statuses;
};

inline constexpr std::string_view kGenerated = "man|bash|zsh|fish";

// Throws UsageError if `what` is none of kGenerated.
std::string Generate(const std::string& what, const Help& help);

}  // namespace spvlegal::cli

#endif  // SPVLEGAL_CLI_GENERATE_H_
