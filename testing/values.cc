#include "testing/values.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <sstream>
#include <stdexcept>

namespace spvlegal::test {
namespace {

using Kind = Value::Kind;

struct NamedType {
  std::string_view name;
  Value type;
};

constexpr auto kTypes = std::to_array<NamedType>({
    {"u8", {Kind::kUnsigned, 1}},
    {"u16", {Kind::kUnsigned, 2}},
    {"u32", {Kind::kUnsigned, 4}},
    {"u64", {Kind::kUnsigned, 8}},
    {"i8", {Kind::kSigned, 1}},
    {"i16", {Kind::kSigned, 2}},
    {"i32", {Kind::kSigned, 4}},
    {"i64", {Kind::kSigned, 8}},
    {"f32", {Kind::kFloat, 4}},
    {"f64", {Kind::kFloat, 8}},
});

uint64_t Mask(const Value& value) { return ~uint64_t{0} >> (64 - (8 * value.size)); }

int64_t AsSigned(const Value& value) {
  const int unused = 64 - (8 * value.size);
  return static_cast<int64_t>(value.bits << unused) >> unused;
}

double AsDouble(const Value& value) {
  return value.size == 4 ? std::bit_cast<float>(static_cast<uint32_t>(value.bits)) : std::bit_cast<double>(value.bits);
}

Value ParseNumber(Value value, const std::string& word) {
  if (word == "?") return {.kind = value.kind, .size = value.size, .known = false};
  char* end = nullptr;
  if (value.kind == Kind::kFloat) {
    value.bits = value.size == 4 ? std::bit_cast<uint32_t>(std::strtof(word.c_str(), &end))
                                 : std::bit_cast<uint64_t>(std::strtod(word.c_str(), &end));
  } else {
    const uint64_t wide = std::strtoull(word.c_str(), &end, word.find("0x") == std::string::npos ? 10 : 16);
    value.bits = wide & Mask(value);
    if (wide != value.bits && wide != static_cast<uint64_t>(AsSigned(value))) {
      throw std::runtime_error(word + " does not fit its type");
    }
  }
  if (word.empty() || *end) throw std::runtime_error("'" + word + "' is not a number");
  return value;
}

void ParseWord(const Value& type, const std::string& word, std::vector<Value>& values) {
  if (const size_t star = word.find('*'); star != std::string::npos) {
    values.insert(values.end(), std::stoul(word.substr(star + 1)), ParseNumber(type, word.substr(0, star)));
  } else if (const size_t dots = word.find(".."); dots != std::string::npos) {
    const int64_t last = std::stoll(word.substr(dots + 2));
    for (int64_t next = std::stoll(word); next <= last; ++next)
      values.push_back(ParseNumber(type, std::to_string(next)));
  } else {
    values.push_back(ParseNumber(type, word));
  }
}

void ParseHex(const std::string& word, std::vector<Value>& values) {
  if (word.size() % 2 != 0) throw std::runtime_error("'" + word + "' has an odd number of hex digits");
  for (size_t at = 0; at < word.size(); at += 2) {
    const std::string digits = word.substr(at, 2);
    values.push_back(ParseNumber({}, digits == "??" ? "?" : "0x" + digits));
  }
}

Value Load(Value type, std::span<const uint8_t> bytes, size_t at) {
  type.bits = 0;
  std::memcpy(&type.bits, &bytes[at], type.size);
  return type;
}

bool Agree(const Value& got, const Value& want, double tolerance) {
  if (!want.known || got.bits == want.bits) return true;
  if (want.kind != Kind::kFloat) return false;
  const double a = AsDouble(got);
  const double b = AsDouble(want);
  if (std::isnan(a) && std::isnan(b)) return true;
  return tolerance > 0 && std::isfinite(b) && std::abs(a - b) <= tolerance * std::max(1.0, std::abs(b));
}

std::ostream& operator<<(std::ostream& out, const Value& value) {
  if (value.kind == Kind::kFloat) return out << std::setprecision(value.size == 4 ? 9 : 17) << AsDouble(value);
  if (value.kind == Kind::kSigned) return out << AsSigned(value);
  return out << value.bits << " (0x" << std::hex << value.bits << std::dec << ")";
}

}  // namespace

std::vector<Value> ParseValues(std::string_view text) {
  std::vector<Value> values;
  std::istringstream words{std::string(text)};
  Value type{.size = 4};
  bool hex = false;
  for (std::string word; words >> word;) {
    const auto* named = std::ranges::find(kTypes, word, &NamedType::name);
    if (named != kTypes.end()) {
      type = named->type;
      hex = false;
    } else if (word == "hex") {
      hex = true;
    } else if (hex) {
      ParseHex(word, values);
    } else {
      ParseWord(type, word, values);
    }
  }
  return values;
}

std::vector<Value> AsFloats(std::span<const uint8_t> bytes, uint8_t size) {
  std::vector<Value> values;
  for (size_t at = 0; at + size <= bytes.size(); at += size) values.push_back(Load({Kind::kFloat, size}, bytes, at));
  return values;
}

std::vector<uint8_t> ValueBytes(std::span<const Value> values) {
  std::vector<uint8_t> bytes;
  for (const Value& value : values) {
    for (int byte = 0; byte < value.size; ++byte) bytes.push_back(static_cast<uint8_t>(value.bits >> (8 * byte)));
  }
  return bytes;
}

std::optional<std::string> Compare(std::span<const uint8_t> got, std::span<const Value> want, double tolerance) {
  constexpr size_t kMostShown = 8;
  if (const size_t size = ValueBytes(want).size(); size != got.size()) {
    return "it has " + std::to_string(got.size()) + " bytes, but " + std::to_string(size) + " are expected";
  }
  std::ostringstream report;
  size_t wrong = 0;
  size_t at = 0;
  for (size_t index = 0; index < want.size(); at += want[index++].size) {
    const Value value = Load(want[index], got, at);
    if (Agree(value, want[index], tolerance) || ++wrong > kMostShown) continue;
    report << "\n  value " << index << " (byte " << at << "): got " << value << ", want " << want[index];
  }
  if (wrong == 0) return std::nullopt;
  return std::to_string(wrong) + " of " + std::to_string(want.size()) + " values are wrong" + report.str();
}

}  // namespace spvlegal::test
