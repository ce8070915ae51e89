// spvlegal's C++ interface: relaxed SPIR-V in, SPIR-V for Vulkan out. It needs C++17.
//
//   spvlegal::api::Result result = spvlegal::api::Legalize({{"kernel.spv", words}}, {{"target-env", "vulkan1.3"}});
//   if (result.status != spvlegal::api::Status::kDone) std::cerr << result.diagnostics.Render();
//
// Every function may be called on many threads at once. None prints, exits or keeps state, and none throws anything
// but std::bad_alloc. Later versions keep source compatibility; for a stable ABI use spvlegal.h.
#ifndef SPVLEGAL_API_SPVLEGAL_HPP_
#define SPVLEGAL_API_SPVLEGAL_HPP_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

namespace spvlegal::api {

// A binary of either byte order, or assembly text. The bytes are borrowed, not copied.
struct Input {
  Input(std::string input_name, std::string_view contents) : name(std::move(input_name)), bytes(contents) {}
  Input(std::string input_name, const std::vector<uint32_t>& words)
      : Input(std::move(input_name), {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)}) {}

  std::string name;  // For diagnostics.
  std::string_view bytes;
};

// A long flag of the command-line tool, without the dashes: {"forbid", "Int8,Int16"}, {"strip-debug", ""}.
struct Option {
  std::string name;
  std::string value;
};

// The tool's exit statuses.
enum class Status : uint8_t { kDone = 0, kRefused = 1, kBadUsage = 2, kInternalError = 3 };

enum class Format : uint8_t { kText, kColorText, kJson, kSarif };

// The gist of a diagnostic. Diagnostics::Render() also has the source line and the call chain.
struct Diagnostic {
  bool is_error = true;  // Else a remark.
  std::string code;
  std::string message;  // Not escaped: it may quote the module.
  std::string file;     // The source file, or else the input's name.
  uint32_t line = 0;    // From 1; 0 if unknown.
  uint32_t column = 0;
};

class Diagnostics {
 public:
  struct Contents;

  Diagnostics() = default;
  explicit Diagnostics(std::shared_ptr<const Contents> contents) : parts_{std::move(contents)} {}

  // For a host's own failures, so that they can be rendered with the rest.
  static Diagnostics UsageError(const std::string& message);
  static Diagnostics FileError(const std::string& path, const std::string& message);

  void Append(const Diagnostics& more);
  std::vector<Diagnostic> List() const;
  std::string Render(Format format = Format::kText) const;

 private:
  std::vector<std::shared_ptr<const Contents>> parts_;
};

struct Result {
  Status status = Status::kInternalError;
  std::vector<uint32_t> words;  // Empty unless the status is kDone, as are the next two.
  std::string text;             // The module as the option "emit" asks for it, unless that is "spv".
  std::string reflection;       // JSON, if the option "reflect" is given.
  Diagnostics diagnostics;
};

// Receives the text of the options "print-after" and "time-passes" as it is made.
using Trace = std::function<void(std::string_view)>;

// Links the inputs into one module and legalizes it.
Result Legalize(const std::vector<Input>& inputs, const std::vector<Option>& options = {}, const Trace& trace = {});

// Says what is wrong with the options, or returns "".
std::string CheckOptions(const std::vector<Option>& options);

struct Description {
  std::string_view name;
  std::string_view value;  // What an option takes, such as "X,Y,Z"; empty for a switch or a pass.
  std::string_view summary;
};

std::vector<Description> ListOptions();
std::vector<Description> ListPasses();  // In the order that they run. Their names may change between versions.

// Escapes control characters other than line breaks, as Diagnostics::Render() does.
std::string EscapeForTerminal(std::string_view text);

std::string_view Version();

}  // namespace spvlegal::api

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#endif  // SPVLEGAL_API_SPVLEGAL_HPP_
