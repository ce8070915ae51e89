#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/diagnostics/catalog.h"
#include "core/diagnostics/report.h"
#include "core/diagnostics/unicode.h"

namespace spvlegal {
namespace {

constexpr std::string_view kRed = "1;31";
constexpr std::string_view kCyan = "1;36";
constexpr std::string_view kBlue = "1;34";
constexpr std::string_view kBold = "1";

constexpr size_t kCellsAroundColumn = 100;  // Of a very long source line.
constexpr size_t kFramesAtEachEnd = 16;     // Of a very long call chain.
constexpr size_t kRepeatsInFull = 3;
constexpr size_t kRepeatsListed = 20;

std::string PlaceText(const SourceSpan& span) {
  std::string place = Printable(span.file);
  if (span.line != 0) place += ":" + std::to_string(span.line);
  if (span.line != 0 && span.column != 0) place += ":" + std::to_string(span.column);
  return place;
}

struct Excerpt {
  std::string line;
  size_t indent = 0;  // Cells before the carets.
  size_t carets = 0;
};

// Marks the span's part of the line: to the end of the line if the span goes on, one cell if it has no end, and all
// but the indentation if it has no column.
Excerpt MakeExcerpt(const SourceSpan& span, std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  size_t first = span.column;
  size_t end = SIZE_MAX;
  if (first == 0) {
    first = 1 + Printable(text.substr(0, text.find_first_not_of(" \t"))).size();
  } else if (span.end_line <= span.line) {
    end = std::max<size_t>(first + 1, span.end_column);
  }

  Excerpt excerpt;
  if (first > kCellsAroundColumn + 1) excerpt = {"...", 3};
  for (size_t column = 1; !text.empty();) {
    if (column > first + kCellsAroundColumn) {
      excerpt.line += "...";
      break;
    }
    const Glyph glyph = TakeGlyph(text);
    if (column + kCellsAroundColumn >= first) {
      excerpt.line += glyph.shown;
      if (column < first) excerpt.indent += glyph.shown_cells;
      if (column >= first && column < end) excerpt.carets += glyph.shown_cells;
    }
    column += glyph.source_cells;
  }
  excerpt.carets = std::max<size_t>(excerpt.carets, 1);
  return excerpt;
}

class TextRenderer {
 public:
  explicit TextRenderer(bool color) : color_(color) {}

  void Add(const Finding& finding, std::span<const Finding* const> repeats) {
    const Diagnostic& diagnostic = finding.diagnostic;
    const CodeInfo code = Describe(diagnostic.code);
    accent_ = code.is_error ? kRed : kCyan;
    const uint32_t line =
        std::max(diagnostic.span ? diagnostic.span->line : 0, finding.user_span ? finding.user_span->line : 0);
    margin_.assign(std::to_string(line).size(), ' ');

    if (!text_.empty()) text_ += '\n';
    text_ += Paint(accent_, (code.is_error ? "error[" : "remark[") + std::string(code.name) + "]");
    AddMessage(diagnostic.message);
    AddPlaces(finding);
    if (code.is_error) AddFrames(diagnostic);
    AddRepeats(repeats);
    if (helped_.insert(diagnostic.code).second) AddNote("help", std::string(code.help));
  }

  std::string Take() { return std::move(text_); }

 private:
  std::string Paint(std::string_view style, const std::string& text) const {
    return color_ ? "\x1b[" + std::string(style) + "m" + text + "\x1b[0m" : text;
  }

  // Further lines are indented, so that a module cannot make one pass for a diagnostic of its own.
  void AddMessage(std::string_view message) {
    std::string lead = ": ";
    do {
      const size_t end = std::min(message.size(), message.find('\n'));
      text_ += Paint(kBold, lead + Printable(message.substr(0, end))) + '\n';
      message.remove_prefix(std::min(message.size(), end + 1));
      lead = "    ";
    } while (!message.empty());
  }

  void AddPlaces(const Finding& finding) {
    const Diagnostic& diagnostic = finding.diagnostic;
    if (finding.user_span) AddSnippet("--> ", *finding.user_span);
    if (diagnostic.span) {
      AddSnippet(finding.user_span ? "::: " : "--> ", *diagnostic.span);
      return;
    }
    if (!finding.input.empty()) AddSnippet("--> ", {.file = finding.input});
    if (!diagnostic.instruction.empty()) AddNote("note", "at " + Printable(diagnostic.instruction));
    if (!Describe(diagnostic.code).is_error && !diagnostic.frames.empty()) AddFrame(diagnostic.frames, 0);
  }

  void AddSnippet(const char* arrow, const SourceSpan& span) {
    text_ += margin_ + Paint(kBlue, arrow) + PlaceText(span) + '\n';
    if (!span.line_text) return;
    const Excerpt excerpt = MakeExcerpt(span, *span.line_text);
    std::string number = std::to_string(span.line);
    number.insert(0, margin_.size() - number.size(), ' ');
    const std::string bar = margin_ + Paint(kBlue, " |");
    text_ += bar + '\n' + Paint(kBlue, number + " |") + ' ' + excerpt.line + '\n';
    text_ += bar + std::string(excerpt.indent + 1, ' ') + Paint(accent_, std::string(excerpt.carets, '^')) + '\n';
  }

  void AddFrames(const Diagnostic& diagnostic) {
    const std::vector<Frame>& frames = diagnostic.frames;
    for (size_t index = 0; index < frames.size(); ++index) {
      if (index == kFramesAtEachEnd && frames.size() > 3 * kFramesAtEachEnd) {
        index = frames.size() - kFramesAtEachEnd;
        AddNote("note", "... " + std::to_string(index - kFramesAtEachEnd) + " more calls ...");
      }
      // The stub that a compiler wraps around an entry point would only repeat the next note.
      const bool is_stub = index > 0 && index + 1 == frames.size() && !frames[index].span &&
                           frames[index].function == diagnostic.entry_point;
      if (!is_stub) AddFrame(frames, index);
    }
    if (!diagnostic.entry_point.empty())
      AddNote("note", "reached from entry point `" + Printable(diagnostic.entry_point) + "`");
  }

  void AddFrame(const std::vector<Frame>& frames, size_t index) {
    std::string note = "in `";
    if (index > 0) note = frames[index - 1].inlined ? "inlined into `" : "called by `";
    note += Printable(frames[index].function) + "`";
    if (const auto& span = frames[index].span) note += " at " + PlaceText(*span);
    AddNote("note", note);
  }

  void AddRepeats(std::span<const Finding* const> repeats) {
    for (const Finding* repeat : repeats.first(std::min(repeats.size(), kRepeatsListed))) {
      const std::vector<Frame>& frames = repeat->diagnostic.frames;
      const auto& span = repeat->primary_span();
      std::string note = "also";
      if (!frames.empty()) note += " in `" + Printable(frames.front().function) + "`";
      AddNote("note", note + " at " + (span ? PlaceText(*span) : Printable(repeat->diagnostic.instruction)));
    }
    if (repeats.size() <= kRepeatsListed) return;
    AddNote("note", "and at " + std::to_string(repeats.size() - kRepeatsListed) +
                        " more places; `--diagnostics-format json` lists all");
  }

  void AddNote(const char* label, const std::string& note) {
    text_ += margin_ + Paint(kBlue, " = ") + Paint(kBold, label) + ": " + note + '\n';
  }

  bool color_;
  std::string_view accent_;
  std::string margin_;
  std::set<Code> helped_;
  std::string text_;
};

}  // namespace

std::string RenderText(std::span<const Finding> findings, bool color) {
  struct Shown {
    const Finding* finding;
    std::vector<const Finding*> repeats;
  };
  std::vector<Shown> shown;
  std::map<std::tuple<Code, std::string_view, std::string_view>, std::vector<size_t>> shown_alike;
  for (const Finding& finding : findings) {
    std::vector<size_t>& alike = shown_alike[{finding.diagnostic.code, finding.diagnostic.message, finding.input}];
    if (alike.size() < kRepeatsInFull || !Describe(finding.diagnostic.code).is_error) {
      alike.push_back(shown.size());
      shown.push_back({&finding});
    } else {
      shown[alike.back()].repeats.push_back(&finding);
    }
  }
  TextRenderer renderer(color);
  for (const Shown& each : shown) renderer.Add(*each.finding, each.repeats);
  return renderer.Take();
}

}  // namespace spvlegal
