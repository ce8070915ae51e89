#include <cctype>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "core/diagnostics/catalog.h"
#include "core/diagnostics/report.h"

namespace spvlegal {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kSarifSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

std::string Dump(const Json& json) {
  return json.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace) + '\n';
}

// What is unknown is left out.
void SetIfKnown(Json& object, const char* key, uint32_t value) {
  if (value != 0) object[key] = value;
}

void SetIfKnown(Json& object, const char* key, const std::string& value) {
  if (!value.empty()) object[key] = value;
}

void SetIfKnown(Json& object, const char* key, const std::optional<SourceSpan>& span) {
  if (!span) return;
  Json& json = object[key];
  json["file"] = span->file;
  SetIfKnown(json, "line", span->line);
  SetIfKnown(json, "column", span->column);
  SetIfKnown(json, "end_line", span->end_line);
  SetIfKnown(json, "end_column", span->end_column);
  SetIfKnown(json, "text", span->line_text.value_or(""));
}

Json ToJson(const Finding& finding) {
  const Diagnostic& diagnostic = finding.diagnostic;
  const CodeInfo code = Describe(diagnostic.code);
  Json json = {{"severity", code.is_error ? "error" : "remark"},
               {"code", code.name},
               {"message", diagnostic.message},
               {"help", code.help}};
  SetIfKnown(json, "input", finding.input);
  SetIfKnown(json, "span", diagnostic.span);
  SetIfKnown(json, "user_span", finding.user_span);
  SetIfKnown(json, "instruction", diagnostic.instruction);
  SetIfKnown(json, "entry_point", diagnostic.entry_point);
  Json& frames = json["frames"] = Json::array();
  for (const Frame& frame : diagnostic.frames) {
    frames.push_back({{"function", frame.function}, {"inlined", frame.inlined}});
    SetIfKnown(frames.back(), "span", frame.span);
  }
  return json;
}

std::string ToUri(std::string_view path) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string uri = path.starts_with('/') ? "file://" : "";
  if (HasDrive(path)) {
    uri = "file:///" + std::string(path.substr(0, 2));
    path.remove_prefix(2);
  }
  for (const unsigned char byte : path) {
    if (byte < 0x80 &&
        (std::isalnum(byte) || std::string_view("/-._~").find(static_cast<char>(byte)) != std::string::npos)) {
      uri += static_cast<char>(byte);
    } else if (byte == '\\') {
      uri += '/';
    } else {
      uri += {'%', kHex[byte >> 4], kHex[byte & 15]};
    }
  }
  return uri;
}

// SARIF reads "{0}" as a placeholder and "[a](b)" as a link.
std::string ToSarifText(std::string_view message) {
  std::string text;
  for (const char letter : message) {
    if (letter == '(' && text.ends_with(']')) text += ' ';
    text.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  }
  return text;
}

// Without a span, the place is the input. It is null if that has no name either.
Json SarifLocation(const std::optional<SourceSpan>& span, const Finding& finding) {
  const bool has_file = span && !span->file.empty();
  const std::string& input = finding.first_input.empty() ? finding.input : finding.first_input;
  Json location;
  if (!has_file && input.empty()) return location;
  Json& physical = location["physicalLocation"];
  physical["artifactLocation"]["uri"] = ToUri(has_file ? span->file : input);
  if (!has_file || span->line == 0) return location;
  Json& region = physical["region"];
  region["startLine"] = span->line;
  SetIfKnown(region, "startColumn", span->column);
  if (std::pair(span->end_line, span->end_column) < std::pair(span->line, span->column)) return location;
  SetIfKnown(region, "endLine", span->end_line);
  SetIfKnown(region, "endColumn", span->end_column);
  return location;
}

Json SarifResult(const Finding& finding) {
  const Diagnostic& diagnostic = finding.diagnostic;
  const CodeInfo code = Describe(diagnostic.code);
  Json result = {{"ruleId", code.name}, {"level", code.is_error ? "error" : "note"}};
  result["message"]["text"] = ToSarifText(diagnostic.message);
  if (Json location = SarifLocation(finding.primary_span(), finding); !location.is_null()) {
    result["locations"].push_back(std::move(location));
  }
  if (finding.user_span) result["relatedLocations"].push_back(SarifLocation(diagnostic.span, finding));
  for (const Frame& frame : diagnostic.frames) {
    Json location = SarifLocation(frame.span, finding);
    location["logicalLocations"][0]["fullyQualifiedName"] = frame.function;
    result["stacks"][0]["frames"].emplace_back()["location"] = std::move(location);
  }
  return result;
}

}  // namespace

std::string RenderJson(std::span<const Finding> findings) {
  Json json = {{"version", 1}, {"diagnostics", Json::array()}};
  for (const Finding& finding : findings) json["diagnostics"].push_back(ToJson(finding));
  return Dump(json);
}

std::string RenderSarif(std::span<const Finding> findings, std::string_view tool_version) {
  Json driver = {{"name", "spvlegal"}, {"version", tool_version}, {"rules", Json::array()}};
  Json results = Json::array();
  std::set<Code> described;
  for (const Finding& finding : findings) {
    results.push_back(SarifResult(finding));
    if (!described.insert(finding.diagnostic.code).second) continue;
    const CodeInfo code = Describe(finding.diagnostic.code);
    Json& rule = driver["rules"].emplace_back();
    rule["id"] = code.name;
    rule["help"]["text"] = code.help;
  }
  Json log = {{"$schema", kSarifSchema}, {"version", "2.1.0"}};
  log["runs"][0]["tool"]["driver"] = std::move(driver);
  log["runs"][0]["columnKind"] = "unicodeCodePoints";
  log["runs"][0]["results"] = std::move(results);
  return Dump(log);
}

}  // namespace spvlegal
