#include "testing/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>
#include <string>

namespace spvlegal::test {
namespace {

[[noreturn]] void Fail(std::string_view pattern, int error) {
  std::array<PCRE2_UCHAR, 256> reason{};
  pcre2_get_error_message(error, reason.data(), reason.size());
  throw std::runtime_error("/" + std::string(pattern) + "/: " + reinterpret_cast<const char*>(reason.data()));
}

}  // namespace

size_t CountMatches(std::string_view pattern, std::string_view text) {
  int error = 0;
  PCRE2_SIZE error_offset = 0;
  const std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(), PCRE2_MULTILINE, &error,
                    &error_offset, nullptr),
      pcre2_code_free);
  if (!code) Fail(pattern, error);
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create_from_pattern(code.get(), nullptr), pcre2_match_data_free);

  size_t count = 0;
  for (size_t at = 0; at <= text.size(); ++count) {
    const int result =
        pcre2_match(code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), at, 0, match.get(), nullptr);
    if (result == PCRE2_ERROR_NOMATCH) break;
    if (result < 0) Fail(pattern, result);
    const PCRE2_SIZE* span = pcre2_get_ovector_pointer(match.get());
    at = std::max(span[1], span[0] + 1);
  }
  return count;
}

}  // namespace spvlegal::test
