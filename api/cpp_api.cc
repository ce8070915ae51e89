#include <algorithm>
#include <stdexcept>

#include "api/emit.h"
#include "api/settings.h"
#include "api/spvlegal.hpp"
#include "core/diagnostics/catalog.h"
#include "core/diagnostics/report.h"
#include "core/diagnostics/source_files.h"
#include "core/diagnostics/unicode.h"
#include "passes/pipeline.h"

namespace spvlegal::api {

struct Diagnostics::Contents {
  std::vector<Finding> findings;
};

namespace {

Diagnostics Wrap(std::vector<Finding> findings) {
  return Diagnostics(std::make_shared<Diagnostics::Contents>(Diagnostics::Contents{std::move(findings)}));
}

Status StatusOf(const Outcome& outcome) {
  Status status = outcome.words.empty() ? Status::kRefused : Status::kDone;
  for (const spvlegal::Diagnostic& diagnostic : outcome.diagnostics) {
    if (diagnostic.code == Code::kUsage) status = std::max(status, Status::kBadUsage);
    if (diagnostic.code == Code::kInternal) status = Status::kInternalError;
  }
  return status;
}

std::string EmitText(Outcome& outcome, const Settings& settings) {
  if (outcome.words.empty() || settings.emit == Emit::kBinary) return "";
  if (settings.emit == Emit::kCHeader) return EmitCHeader(outcome.words, settings.symbol);
  khronos::Disassembly listing;
  try {
    listing = khronos::Disassemble(outcome.words);
  } catch (const std::runtime_error& error) {
    listing.error = error.what();
  }
  if (listing.text.empty()) outcome = {.diagnostics = {{Code::kInternal, "cannot disassemble: " + listing.error}}};
  return std::move(listing.text);
}

Result Run(const std::vector<Input>& inputs, const Settings& settings) {
  std::vector<InputBytes> modules;
  std::vector<std::string> names;
  for (const Input& input : inputs) {
    modules.push_back({input.name, input.bytes});
    names.push_back(input.name);
  }
  Outcome outcome = RunDriver(modules, settings.driver);
  std::string text = EmitText(outcome, settings);
  const Status status = StatusOf(outcome);
  std::vector<Finding> findings = MakeFindings(std::move(outcome.diagnostics), names);
  if (settings.read_sources) ReadSourceLines(findings, settings.source_roots);
  return {status, std::move(outcome.words), std::move(text), std::move(outcome.reflection), Wrap(std::move(findings))};
}

}  // namespace

Diagnostics Diagnostics::UsageError(const std::string& message) { return Wrap({{{Code::kUsage, message}}}); }

Diagnostics Diagnostics::FileError(const std::string& path, const std::string& message) {
  return Wrap({{{Code::kFile, message}, path}});
}

void Diagnostics::Append(const Diagnostics& more) {
  const auto parts = more.parts_;  // `more` may be this.
  parts_.insert(parts_.end(), parts.begin(), parts.end());
}

std::vector<Diagnostic> Diagnostics::List() const {
  std::vector<Diagnostic> list;
  for (const auto& part : parts_) {
    for (const Finding& finding : part->findings) {
      const CodeInfo code = Describe(finding.diagnostic.code);
      const SourceSpan span = finding.primary_span().value_or(SourceSpan{finding.input});
      list.push_back(
          {code.is_error, std::string(code.name), finding.diagnostic.message, span.file, span.line, span.column});
    }
  }
  return list;
}

std::string Diagnostics::Render(Format format) const {
  std::vector<Finding> findings;
  for (const auto& part : parts_) findings.insert(findings.end(), part->findings.begin(), part->findings.end());
  if (format == Format::kJson) return RenderJson(findings);
  if (format == Format::kSarif) return RenderSarif(findings, Version());
  return RenderText(findings, format == Format::kColorText);
}

Result Legalize(const std::vector<Input>& inputs, const std::vector<Option>& options, const Trace& trace) {
  Settings settings;
  try {
    settings = ParseSettings(options);
    if (inputs.empty()) throw std::invalid_argument("no input is given");
  } catch (const std::invalid_argument& error) {
    return {.status = Status::kBadUsage, .diagnostics = Diagnostics::UsageError(error.what())};
  }
  if (trace) settings.driver.trace = [&](std::string_view text) { trace(PrintableLines(text)); };
  return Run(inputs, settings);
}

std::string CheckOptions(const std::vector<Option>& options) {
  try {
    ParseSettings(options);
    return "";
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

std::vector<Description> ListPasses() {
  std::vector<Description> passes;
  for (const Pass& pass : Pipeline()) passes.push_back({pass.name, "", pass.summary});
  return passes;
}

std::string EscapeForTerminal(std::string_view text) { return PrintableLines(text); }

std::string_view Version() { return SPVLEGAL_VERSION; }

}  // namespace spvlegal::api
