// One run of the tool and what must come of it. Corpus cases and text cases are both read into this.
#ifndef SPVLEGAL_TESTING_CASE_H_
#define SPVLEGAL_TESTING_CASE_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "testing/values.h"
#include "testing/vulkan_runner.h"

namespace spvlegal::test {

struct InputFile {
  std::string name;
  std::string contents;
  std::string folder;  // Where a corpus file lies, seen from its case.
};

// How often a regular expression must match the output's disassembly.
struct Pattern {
  std::string regex;
  size_t least = 1;
  size_t most = SIZE_MAX;
};

struct ExpectedContents {
  std::vector<Value> values;  // Empty if the resource must come back unchanged.
  double tolerance = 0;
};

struct Case {
  std::string name;
  std::vector<InputFile> inputs;  // Linked together.
  std::vector<std::string> arguments;

  int status = 0;
  bool may_refuse = false;           // A refusal is as good as the right result.
  std::vector<std::string> printed;  // Substrings of the standard error stream.
  std::vector<std::string> not_printed;

  bool valid = true;          // For the target that `arguments` name.
  bool unchanged = false;     // The output is the input, byte for byte.
  bool has_snapshot = false;  // A file shows it before and after the pass that its folder is named for.
  std::vector<Pattern> patterns;

  std::optional<Dispatch> dispatch;
  std::vector<ExpectedContents> contents;  // One for each resource of the dispatch.
  bool binds_globals = false;              // The dispatch also gets the buffer of `globals` in the reflection.
};

inline constexpr const char* kReflectionFile = "output.json";

struct ToolRun {
  int status = 0;
  std::string errors;
  std::optional<std::vector<uint32_t>> module;
  std::string reflection;  // What `--reflect` wrote to kReflectionFile.
};

// Runs //cli:spvlegal on the case's inputs and arguments, in a scratch folder.
ToolRun RunToolOn(const Case& test);

// The same with `--reflect`, in place of the case's own.
ToolRun RunToolWithReflection(Case test);

// The case with the run's buffer of globals among its resources, if it asks for that.
Case WithGlobals(Case test, const ToolRun& run);

// Whether the case may be refused, and is, without being called malformed.
bool IsRightlyRefused(const Case& test, const ToolRun& run);

// Compares the resources of a finished dispatch with the case's expectations. Returns what differs.
std::string CheckContents(const Case& test, const Dispatch& after);

// The names that --list-passes prints.
std::vector<std::string> ListPasses();

// Each returns what is wrong, a line or paragraph for each fault, or "" if nothing is.
std::string CheckModule(const Case& test, std::span<const uint32_t> module);
std::string CheckRun(const Case& test, const ToolRun& run);

}  // namespace spvlegal::test

#endif  // SPVLEGAL_TESTING_CASE_H_
