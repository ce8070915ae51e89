#include "cli/generate.h"

#include "api/spvlegal.hpp"
#include "cli/system/errors.h"

namespace spvlegal::cli {
namespace {

std::string Join(const std::vector<std::string>& items, std::string_view separator) {
  std::string joined;
  for (const std::string& item : items) joined.append(joined.empty() ? "" : separator).append(item);
  return joined;
}

std::string Escape(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) escaped.append(special.find(letter) == std::string_view::npos ? "" : "\\") += letter;
  return escaped;
}

// In single quotes, for any of the shells.
std::string Quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + "'";
}

std::string RoffLine(std::string_view text) { return "\\&" + Escape(text, "-") + "\n"; }

std::string ManualPage(const Help& help) {
  std::string page = R"(.TH SPVLEGAL 1 "" "spvlegal )" + std::string(api::Version()) + "\"\n.SH NAME\n" +
                     "spvlegal \\- legalize SPIR\\-V for Vulkan\n.SH SYNOPSIS\n";
  for (const std::string& usage : help.usages) page += ".B spvlegal\n" + RoffLine(usage) + ".br\n";
  page += ".SH DESCRIPTION\n" + RoffLine(help.about) +
          "The output computes the same thing as the input. Otherwise spvlegal names the source line that it cannot\n"
          "translate, and writes nothing. An input that is already legal comes out byte for byte.\n"
          ".TP\n.B INPUT\n" +
          RoffLine(help.inputs) + ".PP\n" + RoffLine(help.argument_files) + ".SH OPTIONS\n";
  for (const Flag& flag : help.flags) {
    page += ".TP\n.B " + RoffLine(Join(flag.names, ", ") + (flag.value.empty() ? "" : " ") + flag.value) +
            RoffLine(flag.summary);
  }
  return page + ".SH EXIT STATUS\n" + RoffLine(help.statuses) +
         ".SH ENVIRONMENT\n.TP\n.B NO_COLOR\nIf set and not empty, diagnostics have no colour.\n"
         ".SH SEE ALSO\n.BR spirv\\-val (1),\n.BR spirv\\-dis (1)\n";
}

std::string BashCompletions(const Help& help) {
  std::string script = R"(_spvlegal() {
  local word=$2 flag=$3
  # Bash makes a word of the = in --flag=value.
  [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word == = ]] && word=
  COMPREPLY=()
  case $flag in
)";
  std::vector<std::string> names;
  for (const Flag& flag : help.flags) {
    names.insert(names.end(), flag.names.begin(), flag.names.end());
    if (flag.value.empty() || flag.value == "FILE") continue;
    script += "    " + Join(flag.names, " | ") + ") compopt +o default";
    if (flag.value == "DIR") script += " -o dirnames";
    if (!flag.choices.empty())
      script += "; COMPREPLY=($(compgen -W " + Quoted(Join(flag.choices, " ")) + R"( -- "$word")))";
    script += " ;;\n";
  }
  return script + "    *) [[ $word == -* ]] && COMPREPLY=($(compgen -W " + Quoted(Join(names, " ")) +
         R"( -- "$word")) ;;
  esac
  return 0
}
complete -o default -F _spvlegal spvlegal
)";
}

std::string ZshCompletions(const Help& help) {
  std::string script = "#compdef spvlegal\n_arguments -S \\\n";
  for (const Flag& flag : help.flags) {
    std::string action = flag.choices.empty() ? " " : "(" + Join(flag.choices, " ") + ")";
    if (flag.value == "FILE" || flag.value == "DIR") action = flag.value == "FILE" ? "_files" : "_files -/";
    for (const std::string& name : flag.names) {
      const std::string summary = "[" + Escape(flag.summary, "[]") + "]";
      const std::string joint = name.starts_with("--") ? "=" : "+";
      script +=
          "  " +
          Quoted("*" + name + (flag.value.empty() ? summary : joint + summary + ":" + flag.value + ":" + action)) +
          " \\\n";
    }
  }
  return script + "  '*:INPUT:_files'\n";
}

std::string FishCompletions(const Help& help) {
  std::string script;
  for (const Flag& flag : help.flags) {
    script += "complete -c spvlegal";
    for (const std::string& name : flag.names) {
      script += name.starts_with("--") ? " -l " + name.substr(2)
                                       : (flag.names.size() == 2 ? " -s " : " -o ") + name.substr(1);
    }
    if (!flag.value.empty()) script += flag.value == "FILE" ? " -r" : " -x";
    if (flag.value == "DIR") script += " -a '(__fish_complete_directories)'";
    if (!flag.choices.empty()) script += " -a " + Quoted(Join(flag.choices, " "));
    script += " -d " + Quoted(flag.summary) + "\n";
  }
  return script;
}

}  // namespace

std::string Generate(const std::string& what, const Help& help) {
  if (what == "man") return ManualPage(help);
  if (what == "bash") return BashCompletions(help);
  if (what == "zsh") return ZshCompletions(help);
  if (what == "fish") return FishCompletions(help);
  throw UsageError("--generate takes " + std::string(kGenerated) + ", not `" + what + "`");
}

}  // namespace spvlegal::cli
