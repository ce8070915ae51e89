#include "passes/printf/printf_format.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "core/ir/query.h"

namespace spvlegal::printf_format {
namespace {

// Beyond this width or precision the flags are dropped, which bounds the text that is copied for each form.
constexpr size_t kWidest = 100;

std::string_view TakeWhile(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

size_t TakeNumber(std::string_view& text) {
  const std::string_view digits = TakeWhile(text, "0123456789");
  uint16_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

std::string Digits(double number, std::chars_format format, size_t precision) {
  std::string text(precision + 320, 0);
  const char* end =
      std::to_chars(text.data(), text.data() + text.size(), number, format, static_cast<int>(precision)).ptr;
  text.resize(end - text.data());
  return text;
}

// A number as C prints it, less the padding: `prefix`, what DebugPrintf makes of `core`, and `suffix`.
struct Parts {
  Specifier core;
  std::string prefix;
  std::string suffix;
  std::optional<size_t> core_length;  // None if numbers of one size differ in it.
  bool pads_with_zeros = false;
};

std::string PositiveSign(const Specifier& specifier) {
  if (specifier.Has('+')) return "+";
  return specifier.Has(' ') ? " " : "";
}

Parts IntegerParts(const Specifier& specifier, uint32_t bits, uint64_t value) {
  Parts parts = {.core = specifier, .pads_with_zeros = !specifier.precision};
  const bool is_negative = specifier.is_signed() && SignExtend(value, bits) < 0;
  const uint64_t base = specifier.IsAnyOf("xX") ? 16 : 10 - (2 * static_cast<uint64_t>(specifier.conversion == 'o'));
  size_t digits = 0;
  for (uint64_t rest = is_negative ? -value & LowBits(bits) : value; rest != 0; rest /= base) ++digits;
  const size_t least = specifier.precision.value_or(1);
  if (specifier.is_signed() && !is_negative) parts.prefix = PositiveSign(specifier);
  if (specifier.Has('#') && base == 16 && value != 0) parts.prefix = {'0', specifier.conversion};
  if (specifier.Has('#') && base == 8 && digits >= least) parts.prefix = "0";
  parts.core_length = std::max(digits, least) + (is_negative ? 1 : 0);
  return parts;
}

// %#g keeps its trailing zeros, so it is the %e or %f that C chooses by the exponent.
void ChooseNotation(Specifier& specifier, double number) {
  const int significant = static_cast<int>(std::max<size_t>(specifier.precision.value_or(6), 1));
  const std::string text = Digits(number, std::chars_format::scientific, significant - 1);
  const int exponent = std::stoi(text.substr(text.find('e') + 1));
  const bool is_fixed = exponent >= -4 && exponent < significant;
  specifier.precision = significant - 1 - (is_fixed ? exponent : 0);
  specifier.conversion = is_fixed ? 'f' : static_cast<char>(specifier.conversion - 'g' + 'e');
}

Parts FloatParts(const Specifier& specifier, uint32_t bits, uint64_t value) {
  const double number = bits == 64 ? std::bit_cast<double>(value) : std::bit_cast<float>(static_cast<uint32_t>(value));
  const bool is_negative = SignExtend(value, bits) < 0;
  Parts parts = {.core = specifier, .prefix = is_negative ? "" : PositiveSign(specifier)};
  if (!std::isfinite(number)) {
    // Where the finite numbers cannot be padded, these are not worth forms of their own.
    const bool is_padded = specifier.IsAnyOf(specifier.Has('#') ? "eEfFgG" : "eEfF") || specifier.PadsWithZeros();
    if (is_padded) parts.core_length = is_negative ? 4 : 3;
    return parts;
  }
  parts.pads_with_zeros = true;
  if (specifier.Has('#') && specifier.IsAnyOf("gG")) ChooseNotation(parts.core, number);
  const bool is_fixed = parts.core.IsAnyOf("fF");
  if (specifier.Has('#') && is_fixed && parts.core.precision == 0U) parts.suffix = ".";
  if (is_fixed || parts.core.IsAnyOf("eE")) {
    const std::chars_format format = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
    parts.core_length = Digits(number, format, parts.core.precision.value_or(6)).size();
  }
  return parts;
}

// Where the stretches start in which a number's text only grows, or only shrinks.
std::vector<uint64_t> StretchStarts(const Specifier& specifier, uint32_t bits) {
  const uint64_t sign = uint64_t{1} << (bits - 1);
  if (!specifier.is_float()) return {0, 1, sign};
  const uint64_t infinity = (sign - 1) & ~LowBits(bits == 64 ? 52 : 23);
  const uint64_t one = (infinity >> 1) & infinity;
  return {0, 1, one, infinity, sign, sign + 1, sign + one, sign + infinity};
}

bool HasExtraFlags(const Specifier& specifier) {
  return specifier.flags.find_first_not_of('0') != std::string_view::npos &&
         std::max(specifier.width, specifier.precision.value_or(0)) <= kWidest;
}

}  // namespace

Specifier TakeSpecifier(std::string_view& format) {
  Specifier specifier;
  specifier.flags = TakeWhile(format, "-+ #0");
  specifier.width = TakeNumber(format);
  if (!TakeWhile(format, ".").empty()) specifier.precision = TakeNumber(format);
  TakeWhile(format, "v0123456789");  // The argument tells its lanes.
  specifier.length = TakeWhile(format, "hlzjtL");
  if (format.empty()) return specifier;
  specifier.conversion = format.front();
  format.remove_prefix(1);
  return specifier;
}

std::string Padded(std::string text, const Specifier& specifier) {
  const size_t padding = std::max(specifier.width, text.size()) - text.size();
  return text.insert(specifier.Has('-') ? text.size() : 0, padding, ' ');
}

Form PlainForm(const Specifier& specifier, uint32_t bits) {
  std::string text = "%";
  if (specifier.width != 0 && specifier.PadsWithZeros()) text += '0';
  if (specifier.width != 0) text += std::to_string(specifier.width);
  if (specifier.precision) text.append(".").append(std::to_string(*specifier.precision));
  // The layer tells a double by its type, and prints nothing for %lf.
  if (bits == 64 && !specifier.is_float()) text += 'l';
  return {.conversion = text + (specifier.is_signed() ? 'd' : specifier.conversion)};
}

Form FormOf(const Specifier& specifier, uint32_t bits, uint64_t value) {
  if (!HasExtraFlags(specifier)) return PlainForm(specifier, bits);
  Parts parts = specifier.is_float() ? FloatParts(specifier, bits, value) : IntegerParts(specifier, bits, value);
  const size_t room = specifier.width - std::min(specifier.width, parts.prefix.size() + parts.suffix.size());
  // DebugPrintf pads between the prefix and the digits, which is right for zeros and cannot be seen after a space.
  const bool pads_itself = !specifier.Has('-') && (parts.prefix.empty() || parts.prefix == " " ||
                                                   (specifier.Has('0') && parts.pads_with_zeros));
  parts.core.width = pads_itself ? room : 0;
  if (!pads_itself && room != 0) {
    if (!parts.core_length) return PlainForm(specifier, bits);
    const size_t padding = room - std::min(room, *parts.core_length);
    if (specifier.Has('-')) {
      parts.suffix.append(padding, ' ');
    } else {
      parts.prefix.insert(0, padding, ' ');
    }
  }
  return {parts.prefix, PlainForm(parts.core, bits).conversion, parts.suffix};
}

std::vector<Range> RangesOf(const Specifier& specifier, uint32_t bits) {
  if (!HasExtraFlags(specifier)) return {{0, PlainForm(specifier, bits)}};
  std::vector<Range> ranges;
  const std::vector<uint64_t> starts = StretchStarts(specifier, bits);
  for (size_t i = 0; i < starts.size(); ++i) {
    const uint64_t last = i + 1 < starts.size() ? starts[i + 1] - 1 : LowBits(bits);
    for (uint64_t first = starts[i];;) {
      const Form form = FormOf(specifier, bits, first);
      if (ranges.empty() || ranges.back().form != form) ranges.push_back({first, form});
      if (FormOf(specifier, bits, last) == form) break;
      uint64_t other = last;
      while (other - first > 1) {
        const uint64_t middle = first + ((other - first) / 2);
        (FormOf(specifier, bits, middle) == form ? first : other) = middle;
      }
      first = other;
    }
  }
  return ranges;
}

}  // namespace spvlegal::printf_format
