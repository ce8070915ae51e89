#include "core/pass/diagnostic_sink.h"

#include <algorithm>
#include <utility>

#include "core/grammar/grammar.h"
#include "core/ir/demangle.h"
#include "core/ir/query.h"

namespace spvlegal {
namespace {

// Many errors at the end of deep chains would take quadratic space, so past this many bytes chains are cut short.
constexpr size_t kChainBytes = size_t{1} << 20;
// What a frame takes in the wordiest format, without its texts.
constexpr size_t kBytesPerFrame = 512;
constexpr size_t kMaxDiagnostics = 1000;
constexpr size_t kMaxNameBytes = 1024;
constexpr size_t kMaxSearchedPlaces = 256;

std::string Describe(const Inst* inst) {
  if (inst->op() == kOpDeferredError || inst->op() == kOpRefusedCall) return "OpFunctionCall";
  const std::string name = inst->name().empty() ? "" : "%" + std::string(inst->name().substr(0, kMaxNameBytes)) + " = ";
  return name + std::string(OpcodeName(inst->op()));
}

const Function* FunctionAround(const Inst* inst) {
  return inst->op() == spv::OpFunction ? static_cast<const Function*>(inst) : inst->function();
}

}  // namespace

void DiagnosticSink::Add(Code code, const Inst* where, std::string message, LocationId location) {
  failed_ |= code != Code::kCostlyForm;
  size_t& count = code == Code::kCostlyForm ? remark_count_ : error_count_;
  if (count > kMaxDiagnostics) return;
  message.resize(std::min(message.size(), kMaxQuotedBytes));
  Diagnostic diagnostic = {code, std::move(message), SpanOf(location)};
  if (where && !diagnostic.span) diagnostic.span = SpanOf(where->location());

  if (where && module_.from_rust_gpu && code != Code::kCostlyForm) {
    if (const LocationId own = FindOwnCode(where, location != 0 ? location : where->location()))
      diagnostic.span = SpanOf(own);
  }
  std::string key = diagnostic.message + '\0';
  if (diagnostic.span) {
    key += diagnostic.span->file + ':' + std::to_string(diagnostic.span->line);
    if (code != Code::kCostlyForm) key += ':' + std::to_string(diagnostic.span->column);
  } else if (where && FunctionAround(where)) {
    key += DisplayName(FunctionAround(where));
  }
  if (!seen_.insert(std::move(key)).second) return;

  if (++count > kMaxDiagnostics) {
    const bool is_remark = code == Code::kCostlyForm;
    diagnostics_.push_back({is_remark ? code : Code::kLimit, "there are more than " + std::to_string(kMaxDiagnostics) +
                                                                 (is_remark ? " remarks" : " errors") +
                                                                 "; the rest are left out"});
    return;
  }
  if (where) {
    diagnostic.instruction = Describe(where);
    AddFrames(diagnostic, where);
  }
  // Code that a pass made up has no place of its own; the call to it has.
  for (const Frame& frame : diagnostic.frames) {
    if (!diagnostic.span) diagnostic.span = frame.span;
  }
  diagnostics_.push_back(std::move(diagnostic));
}

// Most of a Rust program's marks are in `core` or in other crates, which the user cannot change. The user's own code is
// in the folder of the entry point's file. Returns its innermost place on the way to `start`, or 0.
LocationId DiagnosticSink::FindOwnCode(const Inst* where, LocationId start) {
  if (!FunctionAround(where)) return 0;
  if (!calls_) calls_.emplace(module_);
  std::vector<LocationId> places = {start};
  for (; where && places.size() < kMaxSearchedPlaces; where = calls_->ReachedBy(FunctionAround(where))) {
    for (LocationId id = where->location(); id != 0 && places.size() < kMaxSearchedPlaces;
         id = module_.location(id).call_site) {
      places.push_back(id);
    }
  }
  std::erase_if(places, [&](LocationId id) { return !module_.location(id).file; });
  if (where || places.empty()) return 0;
  const std::string_view entry_file = module_.location(places.back()).file->name();
  const std::string_view folder = entry_file.substr(0, entry_file.find_last_of("/\\") + 1);
  return *std::ranges::find_if(places, [&](LocationId id) {
    const std::string_view file = module_.location(id).file->name();
    return folder.empty() ? file.find_first_of("/\\") == std::string_view::npos : file.starts_with(folder);
  });
}

void DiagnosticSink::AddFrames(Diagnostic& diagnostic, const Inst* where) {
  if (!FunctionAround(where)) return;
  if (!calls_) calls_.emplace(module_);
  const auto add = [&](Frame frame) {
    frame.function.resize(std::min(frame.function.size(), kMaxNameBytes));
    chain_bytes_ += kBytesPerFrame + frame.function.size();
    if (frame.span) chain_bytes_ += frame.span->file.size() + frame.span->line_text.value_or("").size();
    diagnostic.frames.push_back(std::move(frame));
    return chain_bytes_ < kChainBytes;
  };
  const Function* function = nullptr;
  for (; where && FunctionAround(where); where = calls_->ReachedBy(function)) {
    function = FunctionAround(where);
    LocationId location = where->location();
    for (; module_.location(location).inlined_function; location = module_.location(location).call_site) {
      if (!add({Demangled(module_.location(location).inlined_function->name()), SpanOf(location), true})) return;
    }
    const std::optional<SourceSpan> span = SpanOf(location);
    if (!add({DisplayName(function), span ? span : SpanOf(function->location())})) return;
  }
  const auto entry = std::ranges::find(module_.entry_points, function, &EntryPoint::function);
  if (entry == module_.entry_points.end()) return;
  diagnostic.entry_point = entry->name;
  if (function->name().empty()) diagnostic.frames.back().function = entry->name;
}

std::optional<SourceSpan> DiagnosticSink::SpanOf(LocationId id) {
  const Location& location = module_.location(id);
  if (!location.file) return std::nullopt;
  SourceSpan span = {std::string(location.file->name().substr(0, kMaxQuotedBytes)), location.line, location.column,
                     location.end_line, location.end_column};
  const std::vector<std::string_view>& lines = LinesOf(location.file);
  if (location.line >= 1 && location.line <= lines.size()) {
    span.line_text = std::string(lines[location.line - 1].substr(0, kMaxQuotedBytes));
  }
  return span;
}

const std::vector<std::string_view>& DiagnosticSink::LinesOf(const Inst* file) {
  const auto [entry, is_new] = lines_.try_emplace(file);
  if (!is_new) return entry->second;
  const auto source = std::ranges::find_if(
      module_.sources, [file](const Source& each) { return each.file == file && !each.text.empty(); });
  for (std::string_view text = source == module_.sources.end() ? std::string_view() : source->text; !text.empty();) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
    // glslang puts its own lines before the file, and ends them so.
    if (line == "#line 1" && entry->second.size() < 16) {
      entry->second.clear();
    } else {
      entry->second.push_back(line);
    }
  }
  return entry->second;
}

}  // namespace spvlegal
