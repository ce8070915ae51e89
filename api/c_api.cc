#include <array>
#include <mutex>

#include "api/spvlegal.h"
#include "api/spvlegal.hpp"

namespace api = spvlegal::api;

struct spvlegal_result {  // NOLINT(readability-identifier-naming): the C interface names it.
  api::Result result;
  std::string trace;
  std::vector<api::Diagnostic> diagnostics;
  std::vector<spvlegal_diagnostic> views;

  // By api::Format, each made when it is first asked for.
  mutable std::array<std::string, 4> renderings;
  mutable std::array<std::once_flag, 4> rendered;
};

namespace {

static_assert(SPVLEGAL_INTERNAL_ERROR == static_cast<int>(api::Status::kInternalError));
static_assert(SPVLEGAL_DIAGNOSTICS_SARIF == static_cast<int>(api::Format::kSarif));

std::string OrEmpty(const char* text) { return text ? text : ""; }

api::Result BadUsage(const std::string& message) {
  return {.status = api::Status::kBadUsage, .diagnostics = api::Diagnostics::UsageError(message)};
}

api::Result Legalize(const spvlegal_input* inputs, size_t input_count, const spvlegal_option* options,
                     size_t option_count, std::string& trace) {
  if ((!inputs && input_count > 0) || (!options && option_count > 0)) return BadUsage("an array is NULL but not empty");
  std::vector<api::Input> input_list;
  for (size_t index = 0; index < input_count; ++index) {
    const spvlegal_input& input = inputs[index];
    if (!input.bytes && input.size > 0) return BadUsage("an input is NULL but not empty");
    input_list.emplace_back(OrEmpty(input.name), std::string_view(static_cast<const char*>(input.bytes), input.size));
  }
  std::vector<api::Option> option_list(option_count);
  for (size_t index = 0; index < option_count; ++index) {
    option_list[index] = {OrEmpty(options[index].name), OrEmpty(options[index].value)};
  }
  return api::Legalize(input_list, option_list, [&](std::string_view text) { trace += text; });
}

}  // namespace

spvlegal_result* spvlegal_legalize(const spvlegal_input* inputs, size_t input_count, const spvlegal_option* options,
                                   size_t option_count) try {
  auto made = std::make_unique<spvlegal_result>();
  made->result = Legalize(inputs, input_count, options, option_count, made->trace);
  made->diagnostics = made->result.diagnostics.List();
  for (const api::Diagnostic& each : made->diagnostics) {
    made->views.push_back(
        {each.is_error, each.line, each.column, each.file.c_str(), each.code.c_str(), each.message.c_str()});
  }
  return made.release();
} catch (...) {
  return nullptr;
}

int spvlegal_result_status(const spvlegal_result* result) {
  return result ? static_cast<int>(result->result.status) : SPVLEGAL_INTERNAL_ERROR;
}

const uint32_t* spvlegal_result_words(const spvlegal_result* result, size_t* word_count) {
  const size_t count = result ? result->result.words.size() : 0;
  if (word_count) *word_count = count;
  return count > 0 ? result->result.words.data() : nullptr;
}

const char* spvlegal_result_text(const spvlegal_result* result, int which) try {
  if (!result) return "";
  if (which == SPVLEGAL_REFLECTION) return result->result.reflection.c_str();
  if (which == SPVLEGAL_EMITTED) return result->result.text.c_str();
  if (which == SPVLEGAL_TRACE) return result->trace.c_str();
  if (which < SPVLEGAL_DIAGNOSTICS_TEXT || which > SPVLEGAL_DIAGNOSTICS_SARIF) return "";
  std::call_once(result->rendered[which], [&] {
    result->renderings[which] = result->result.diagnostics.Render(static_cast<api::Format>(which));
  });
  return result->renderings[which].c_str();
} catch (...) {
  return "";
}

const spvlegal_diagnostic* spvlegal_result_diagnostic(const spvlegal_result* result, size_t index) {
  return result && index < result->views.size() ? &result->views[index] : nullptr;
}

void spvlegal_result_free(spvlegal_result* result) { delete result; }

const char* spvlegal_version() { return SPVLEGAL_VERSION; }
