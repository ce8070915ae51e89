#include <cctype>
#include <nlohmann/json.hpp>
#include <set>

#include "core/diagnostics/catalog.h"
#include "core/diagnostics/report.h"

namespace spvlegal {
namespace {

using Json = nlohmann::ordered_json;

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
  if (path.find(':') == 1 && std::isalpha(static_cast<unsigned char>(path[0]))) {  // A Windows drive.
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

Json SarifLocation(const std::optional<SourceSpan>& span, const std::string& input) {
  Json location = Json::object();
  if (!span && input.empty()) return location;
  Json& physical = location["physicalLocation"];
  physical["artifactLocation"]["uri"] = ToUri(span ? span->file : input);
  if (!span || span->line == 0) return location;
  Json& region = physical["region"];
  region["startLine"] = span->line;
  SetIfKnown(region, "startColumn", span->column);
  SetIfKnown(region, "endLine", span->end_line);
  SetIfKnown(region, "endColumn", span->end_column);
  return location;
}

Json SarifResult(const Finding& finding) {
  const Diagnostic& diagnostic = finding.diagnostic;
  const CodeInfo code = Describe(diagnostic.code);
  Json result = {{"ruleId", code.name}, {"level", code.is_error ? "error" : "note"}};
  result["message"]["text"] = diagnostic.message;
  result["locations"].push_back(SarifLocation(finding.primary_span(), finding.input));
  if (finding.user_span) result["relatedLocations"].push_back(SarifLocation(diagnostic.span, finding.input));
  for (const Frame& frame : diagnostic.frames) {
    Json location = SarifLocation(frame.span, finding.input);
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
  Json log = {{"version", "2.1.0"}};
  log["runs"][0]["tool"]["driver"] = std::move(driver);
  log["runs"][0]["results"] = std::move(results);
  return Dump(log);
}

}  // namespace spvlegal
