#include "cli/clspv/llvm_text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

namespace spvlegal::clspv {
namespace {

using Text = std::string_view;

// It confuses signed with unsigned in conversions and in images, drops mip levels, steps by 3 in vloada_half3, and
// mistakes SPIR-V's channel types for OpenCL's.
constexpr auto kMistranslated =
    std::to_array<Text>({"convert_", "read_image", "write_image", "vloada_half", "get_image_channel_"});

std::vector<Text> Lines(Text text) {
  std::vector<Text> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

// Empty if `start` is not there.
Text Between(Text text, Text start, Text end_letters) {
  const size_t found = text.find(start);
  if (found == Text::npos) return {};
  text.remove_prefix(found + start.size());
  return text.substr(0, text.find_first_of(end_letters));
}

// LLVM writes a byte that is not printable ASCII as a backslash and two digits.
std::string Unescaped(Text text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '\\' && i + 2 < text.size()) {
      std::from_chars(&text[i + 1], &text[i + 2] + 1, byte, 16);
      i += 2;
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

// !{!"int*", !"float"} gives "int*,float,".
std::string JoinStrings(Text node) {
  std::string joined;
  for (size_t at = node.find("!\""); at != Text::npos; at = node.find("!\"")) {
    const Text item = Between(node, "!\"", "\"");
    joined += Unescaped(item) + ",";
    node.remove_prefix(std::min(node.size(), at + item.size() + 3));
  }
  return joined;
}

}  // namespace

std::vector<std::string> ArgumentStrings(Text text) {
  const std::vector<Text> lines = Lines(text);
  std::map<Text, Text> nodes;
  for (const Text line : lines) {
    if (line.starts_with('!')) nodes[Between(line, "!", " ")] = line;
  }
  std::vector<std::string> strings;
  for (const Text line : lines) {
    if (!line.starts_with("define ") || line.find(" spir_kernel ") == Text::npos) continue;
    Text name = Between(line, "@", "(");
    if (name.starts_with('"')) name = Between(name, "\"", "\"");
    for (const std::string kind : {"kernel_arg_type", "kernel_arg_type_qual"}) {
      const auto node = nodes.find(Between(line, "!" + kind + " !", " "));
      if (node != nodes.end()) strings.push_back(kind + "." + Unescaped(name) + "." + JoinStrings(node->second));
    }
  }
  return strings;
}

std::vector<std::string> HideMistranslatedCalls(std::string& text) {
  std::vector<std::string> names;
  for (const Text line : Lines(text)) {
    const Text mangled = line.starts_with("declare ") ? Between(line, "@_Z", "(") : Text();
    const Text name = mangled.substr(std::min(mangled.size(), mangled.find_first_not_of("0123456789")));
    if (std::ranges::any_of(kMistranslated, [&](Text prefix) { return name.starts_with(prefix); }))
      names.emplace_back(mangled);
  }
  bool is_quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    is_quoted = text[i] != '\n' && is_quoted != (text[i] == '"');
    const Text rest = Text(text).substr(i);
    if (!is_quoted && rest.starts_with("@_Z") && std::ranges::count(names, Between(rest, "@_Z", "(\n")) != 0)
      text.replace(i + 1, kHiddenPrefix.size(), kHiddenPrefix);
  }
  for (std::string& name : names) name.insert(0, kHiddenPrefix);
  return names;
}

}  // namespace spvlegal::clspv
