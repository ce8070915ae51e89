#include "testing/text_case.h"

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <stdexcept>

namespace spvlegal::test {
namespace {

// A directive (";; verb rest"), or assembly (no verb): one line, or several if a string spans them.
struct Statement {
  int line = 0;
  std::string verb;
  std::string rest;
};

using Statements = std::vector<Statement>;

std::string TakeWord(std::string& text) {
  const size_t end = std::min(text.size(), text.find(' '));
  std::string word = text.substr(0, end);
  text.erase(0, text.find_first_not_of(' ', end));
  return word;
}

bool EndsInsideString(std::string_view assembly) {
  bool inside = false;
  for (size_t at = 0; at < assembly.size() && (inside || assembly[at] != ';'); ++at) {
    if (assembly[at] == '"') inside = !inside;
    if (assembly[at] == '\\') ++at;
  }
  return inside;
}

Statements Split(std::string_view text) {
  Statements statements;
  std::istringstream lines{std::string(text)};
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    Statement& statement = statements.emplace_back(Statement{.line = ++number});
    const size_t start = std::min(line.size(), line.find_first_not_of(' '));
    if (line.compare(start, 3, ";; ") == 0) {
      statement.rest = line.substr(start + 3, line.find_last_not_of(' ') - start - 2);
      statement.verb = TakeWord(statement.rest);
      continue;
    }
    statement.rest = line;
    for (; EndsInsideString(statement.rest) && std::getline(lines, line); ++number) statement.rest += "\n" + line;
  }
  return statements;
}

// Where a line of assembly belongs in a module. Types, constants, variables and functions keep their order.
size_t SectionOf(const std::string& assembly) {
  static constexpr auto kSections = std::to_array<std::string_view>({
      " ; Version: ",
      " OpCapability ",
      " OpExtension ",
      " OpExtInstImport ",
      " OpMemoryModel ",
      " OpEntryPoint ",
      " OpExecutionMode OpExecutionModeId ",
      " OpString OpSource OpSourceContinued OpSourceExtension ",
      " OpName OpMemberName ",
      " OpModuleProcessed ",
      " OpDecorate OpDecorateId OpDecorateString OpMemberDecorate OpMemberDecorateString OpDecorationGroup "
      "OpGroupDecorate OpGroupMemberDecorate ",
  });
  std::istringstream words(assembly);
  std::string opcode;
  words >> opcode;
  if (opcode.starts_with('%')) words >> opcode >> opcode;
  if (std::string next; opcode == ";" && words >> next) opcode += " " + next;
  const auto holds_opcode = [&](std::string_view names) { return names.find(" " + opcode + " ") != std::string::npos; };
  return std::ranges::find_if(kSections, holds_opcode) - kSections.begin();
}

Resource ParseResource(const std::string& verb, std::string rest) {
  static const std::map<std::string, ResourceKind> kKinds = {
      {"buffer", ResourceKind::kStorageBuffer},
      {"uniform", ResourceKind::kUniformBuffer},
      {"storage-image", ResourceKind::kStorageImage},
      {"sampled-image", ResourceKind::kSampledImage},
      {"combined-image", ResourceKind::kCombinedImageSampler},
      {"sampler", ResourceKind::kSampler},
      {"attribute", ResourceKind::kAttribute},
      {"vertex-output", ResourceKind::kVertexOutput},
      {"attachment", ResourceKind::kAttachment},
  };
  if (!kKinds.contains(verb)) throw std::runtime_error("unknown directive '" + verb + "'");
  std::string place = TakeWord(rest);
  if (verb == "vertex-output" && place == "position") place = std::to_string(kPosition);
  const size_t dot = place.find('.');
  Resource resource{.set = dot == std::string::npos ? 0U : static_cast<uint32_t>(std::stoul(place)),
                    .binding = static_cast<uint32_t>(std::stoul(place.substr(dot + 1))),
                    .kind = kKinds.at(verb)};
  if (verb == "sampler") {
    const auto has = [&](const char* word) { return rest.find(word) != std::string::npos; };
    resource.sampler = {.linear = has("linear"), .unnormalized = has("unnormalized")};
    if (has("repeat")) resource.sampler.outside = Outside::kRepeat;
    if (has("border")) resource.sampler.outside = has("int-border") ? Outside::kIntBorder : Outside::kFloatBorder;
    return resource;
  }
  if (verb.ends_with("image") || verb == "attachment") {
    resource.width = std::stoul(TakeWord(rest));
    if (rest.starts_with("layers") || rest.starts_with("depth")) {
      resource.form = TakeWord(rest) == "layers" ? ImageForm::kArray : ImageForm::kVolume;
      resource.slices = std::stoul(TakeWord(rest));
    }
  }
  if (!rest.starts_with("f32")) {
    resource.format = rest.starts_with("i32") ? TexelFormat::kSigned : TexelFormat::kUnsigned;
  }
  resource.bytes = ValueBytes(ParseValues(rest));
  return resource;
}

class CaseBuilder {
 public:
  explicit CaseBuilder(std::string name) : case_{.name = std::move(name)} {}

  void Add(const Statement& statement) {
    if (statement.verb.empty()) {
      modules_.back().push_back(statement.rest);
    } else if (statement.verb == "module") {
      modules_.emplace_back();
    } else if (statement.verb == "use") {
      uses_fragments_ = true;
    } else if (!AddCheck(statement.verb, statement.rest)) {
      AddToDispatch(statement.verb, statement.rest);
    }
  }

  Case Finish() {
    const auto passes = [](const std::string& argument) { return argument.starts_with("--passes"); };
    const auto all = [](const std::string& argument) { return argument == "all" || argument == "--passes=all"; };
    const bool checks_something = must_be_valid_ || case_.unchanged || case_.has_snapshot || case_.dispatch ||
                                  !case_.patterns.empty() || !case_.printed.empty() || !case_.not_printed.empty();
    if (!checks_something) throw std::runtime_error("the case checks nothing; say at least ';; valid'");
    case_.valid =
        must_be_valid_ || std::ranges::none_of(case_.arguments, passes) || std::ranges::any_of(case_.arguments, all);
    case_.arguments.emplace_back("--verify-each");
    for (std::vector<std::string>& lines : modules_) {
      if (uses_fragments_) std::ranges::stable_sort(lines, {}, SectionOf);
      const size_t number = case_.inputs.size() + 1;
      InputFile& input =
          case_.inputs.emplace_back(InputFile{"in" + (number > 1 ? std::to_string(number) : "") + ".spvasm"});
      for (const std::string& line : lines) input.contents += line + "\n";
    }
    return std::move(case_);
  }

 private:
  bool AddCheck(const std::string& verb, std::string rest) {
    if (verb == "args") {
      while (!rest.empty()) case_.arguments.push_back(TakeWord(rest));
    } else if (verb == "valid") {
      must_be_valid_ = true;
    } else if (verb == "snapshot") {
      case_.has_snapshot = true;
    } else if (verb == "unchanged") {
      case_.unchanged = true;
    } else if (verb == "match") {
      case_.patterns.push_back({rest});
    } else if (verb == "no-match") {
      case_.patterns.push_back({rest, 0, 0});
    } else if (verb == "count") {
      const size_t count = std::stoul(TakeWord(rest));
      case_.patterns.push_back({rest, count, count});
    } else if (verb == "error") {
      case_.status = 1;
      case_.printed.push_back(rest);
    } else if (verb == "stderr") {
      case_.printed.push_back(rest);
    } else if (verb == "no-stderr") {
      case_.not_printed.push_back(rest);
    } else {
      return false;
    }
    return true;
  }

  void AddToDispatch(const std::string& verb, std::string rest) {
    Dispatch& dispatch = case_.dispatch ? *case_.dispatch : case_.dispatch.emplace();
    if (verb == "entry") {
      dispatch.entry = rest;
    } else if (verb == "groups") {
      for (uint32_t& count : dispatch.groups) count = rest.empty() ? 1 : std::stoul(TakeWord(rest));
    } else if (verb == "vertices") {
      dispatch.vertices = std::stoul(rest);
    } else if (verb == "globals") {
      case_.binds_globals = true;
    } else if (verb == "spec") {
      const uint32_t id = std::stoul(TakeWord(rest));
      dispatch.spec_constants[id] = static_cast<uint32_t>(ParseValues(rest).at(0).bits);
    } else if (verb == "push") {
      std::ranges::copy(ValueBytes(ParseValues(rest)), std::back_inserter(dispatch.push_constants));
    } else if (verb == "data" || verb == "expect" || verb == "tolerance" || verb == "push-address") {
      if (case_.contents.empty()) throw std::runtime_error("'" + verb + "' must follow a buffer or an image");
      AddToLastResource(verb, rest, dispatch);
    } else {
      dispatch.resources.push_back(ParseResource(verb, rest));
      case_.contents.emplace_back();
    }
  }

  void AddToLastResource(const std::string& verb, const std::string& rest, Dispatch& dispatch) {
    Resource& resource = dispatch.resources.back();
    if (verb == "push-address") {
      dispatch.addresses.push_back({.at = dispatch.push_constants.size(), .to = dispatch.resources.size() - 1});
      dispatch.push_constants.resize(dispatch.push_constants.size() + sizeof(uint64_t));
    } else if (verb == "tolerance") {
      case_.contents.back().tolerance = std::stod(rest);
    } else if (verb == "expect") {
      std::ranges::copy(ParseValues(rest), std::back_inserter(case_.contents.back().values));
    } else {
      std::ranges::copy(ValueBytes(ParseValues(rest)), std::back_inserter(resource.bytes));
    }
  }

  Case case_;
  std::vector<std::vector<std::string>> modules_{1};
  bool uses_fragments_ = false;
  bool must_be_valid_ = false;
};

struct Section {
  Statement header;
  Statements body;
};

[[noreturn]] void FailAt(const Statement& statement, const std::string& reason) {
  throw std::runtime_error("line " + std::to_string(statement.line) + ": " + reason);
}

// Cuts a file at each `case` and `define`, and pastes fragments in. Directives before the first apply to every case.
void ReadSections(std::string_view text, std::vector<Section>& sections) {
  const size_t preamble = sections.size();
  sections.emplace_back();
  for (const Statement& statement : Split(text)) {
    if (statement.verb == "case" || statement.verb == "define") {
      sections.push_back({statement, statement.verb == "case" ? sections[preamble].body : Statements()});
      continue;
    }
    sections.back().body.push_back(statement);
    if (statement.verb != "use") continue;
    for (std::string names = statement.rest; !names.empty();) {
      const std::string name = TakeWord(names);
      const auto fragment = std::find_if(sections.rbegin() + 1, sections.rend(), [&](const Section& section) {
        return section.header.verb == "define" && section.header.rest == name;
      });
      if (fragment == sections.rend()) FailAt(statement, "no fragment named '" + name + "' is defined above");
      std::ranges::copy(fragment->body, std::back_inserter(sections.back().body));
    }
  }
}

Case BuildCase(const Section& section) {
  const Statement* current = &section.header;
  try {
    CaseBuilder builder(section.header.rest);
    for (const Statement& statement : section.body) builder.Add(*(current = &statement));
    current = &section.header;
    return builder.Finish();
  } catch (const std::exception& error) {
    FailAt(*current, error.what());
  }
}

}  // namespace

std::vector<Case> ParseTextCases(std::string_view text, std::string_view common) {
  std::vector<Section> sections;
  ReadSections(common, sections);
  ReadSections(text, sections);
  std::vector<Case> cases;
  for (const Section& section : sections) {
    if (section.header.verb == "case") cases.push_back(BuildCase(section));
  }
  if (cases.empty()) throw std::runtime_error("the file has no ';; case'");
  return cases;
}

}  // namespace spvlegal::test
