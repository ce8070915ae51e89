// C's conversions in the terms of DebugPrintf, which knows a width, a precision and the flag 0, and no other flag.
#ifndef SPVLEGAL_PASSES_PRINTF_PRINTF_FORMAT_H_
#define SPVLEGAL_PASSES_PRINTF_PRINTF_FORMAT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spvlegal::printf_format {

// %[flags][width][.precision][vN][length]conversion
struct Specifier {
  std::string_view flags;
  size_t width = 0;
  std::optional<size_t> precision;
  std::string_view length;
  char conversion = 0;

  bool Has(char flag) const { return flags.find(flag) != std::string_view::npos; }
  bool IsAnyOf(std::string_view conversions) const { return conversions.find(conversion) != std::string_view::npos; }
  bool PadsWithZeros() const { return Has('0') && !Has('-'); }
  bool is_float() const { return IsAnyOf("aAeEfFgG"); }
  bool is_signed() const { return IsAnyOf("di"); }
};

// `format` starts after the percent sign.
Specifier TakeSpecifier(std::string_view& format);

std::string Padded(std::string text, const Specifier& specifier);

// A conversion between two pieces of plain text. Without a conversion, the text is all.
struct Form {
  std::string before;
  std::string conversion;
  std::string after;

  bool operator==(const Form&) const = default;
};

// The form of the values whose bits, as an unsigned number, lie between `first` and that of the next range.
struct Range {
  uint64_t first = 0;
  Form form;
};

// For any number of that many bits, without the flags that DebugPrintf lacks.
Form PlainForm(const Specifier& specifier, uint32_t bits);

// Gives C's text for this one number, as far as any form can.
Form FormOf(const Specifier& specifier, uint32_t bits, uint64_t value);

// The same for all numbers, from 0 up.
std::vector<Range> RangesOf(const Specifier& specifier, uint32_t bits);

}  // namespace spvlegal::printf_format

#endif  // SPVLEGAL_PASSES_PRINTF_PRINTF_FORMAT_H_
