#include "driver/input.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <string>

#include "core/khronos/khronos.h"
#include "core/limits.h"
#include "utf8proc.h"

namespace spvlegal {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kLittleEndianMagic = "\x03\x02\x23\x07";
constexpr std::string_view kBigEndianMagic = "\x07\x23\x02\x03";
constexpr size_t kHeaderBytes = 20;

struct Signature {
  std::string_view bytes;
  std::string_view description;
};

constexpr std::string_view kBitcode =
    "LLVM bitcode, not SPIR-V; translate it with llvm-spirv, or compile with "
    "`clang --target=spirv64 -c`";
constexpr std::string_view kLlvmText = "LLVM IR, not SPIR-V; translate it with llc or llvm-spirv";
constexpr std::string_view kMangled =
    "a SPIR-V binary that was saved as text, which damages it (PowerShell's `>` does "
    "this); have the compiler write the file itself";
constexpr std::string_view kColorCode = "\x1b[";
constexpr std::string_view kColored = "text with a terminal's colour codes; save it with `spirv-dis --no-color`";
constexpr std::string_view kArchive = "an archive, not SPIR-V; unpack it first";
constexpr std::string_view kKernelSource = "OpenCL source, not SPIR-V; compile it with `clang --target=spirv64 -c`";

// How a file starts.
constexpr auto kBinarySignatures = std::to_array<Signature>({
    {"BC\xC0\xDE", kBitcode},
    {"\xDE\xC0\x17\x0B", kBitcode},
    {"\177ELF", "an ELF object, not SPIR-V; compile for a SPIR-V target"},
    {"DXBC", "a Direct3D shader (DXBC or DXIL), not SPIR-V; compile with `-spirv`"},
    {"\0asm"sv, "WebAssembly, not SPIR-V"},
    {"\x1F\x8B", kArchive},
    {"PK\x03\x04", kArchive},
    {"!<arch>\n", kArchive},
    {"version https://git-lfs", "a Git LFS pointer; fetch the real file with `git lfs pull`"},
});

// What text other than assembly contains; the first match wins.
constexpr auto kTextSignatures = std::to_array<Signature>({
    {kColorCode, kColored},
    {"0x07230203", "a listing of SPIR-V words; spvlegal takes the binary itself, or assembly"},
    {"#version", "GLSL source, not SPIR-V; compile it with `glslang -V`"},
    {"; ModuleID", kLlvmText},
    {"target triple", kLlvmText},
    {"kernel void", kKernelSource},
    {"[numthreads", "HLSL source, not SPIR-V; compile it first"},
    {"SV_", "HLSL source, not SPIR-V; compile it first"},
    {"@compute", "WGSL source, not SPIR-V; compile it first"},
    {"// Module Version", "glslang's own listing, not SPIR-V assembly; use the binary, or the text from spirv-dis"},
});

template <typename Unit>
void CopyUnits(std::string_view bytes, std::endian order, std::span<Unit> units) {
  const std::span<std::byte> copy = std::as_writable_bytes(units);
  std::memcpy(copy.data(), bytes.data(), copy.size());
  if (order == std::endian::native) return;
  for (size_t at = 0; at < copy.size(); at += sizeof(Unit)) std::ranges::reverse(copy.subspan(at, sizeof(Unit)));
}

// An ill-formed unit may be in a comment, so it is no error here.
template <typename Unit>
std::string NarrowToUtf8(std::string_view bytes, std::endian order) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  CopyUnits(bytes, order, std::span(units));
  std::string text;
  for (size_t at = 0; at < units.size(); ++at) {
    auto point = static_cast<utf8proc_int32_t>(units[at]);
    if (point >> 10 == 0xD800 >> 10 && units[at + 1] >> 10 == 0xDC00 >> 10)
      point = 0x10000 + ((point & 0x3FF) << 10) + (units[++at] & 0x3FF);
    std::array<utf8proc_uint8_t, 4> encoded{};
    const utf8proc_ssize_t size =
        utf8proc_encode_char(utf8proc_codepoint_valid(point) ? point : 0xFFFD, encoded.data());
    text.append(encoded.begin(), encoded.begin() + size);
  }
  return text;
}

// A byte-order mark stays, as UTF-8's.
std::string ToUtf8(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return NarrowToUtf8<char32_t>(bytes, std::endian::little);
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return NarrowToUtf8<char32_t>(bytes, std::endian::big);
  if (bytes.starts_with("\xFF\xFE")) return NarrowToUtf8<char16_t>(bytes, std::endian::little);
  if (bytes.starts_with("\xFE\xFF")) return NarrowToUtf8<char16_t>(bytes, std::endian::big);
  // Assembly starts with ASCII, so in UTF-16 without a mark every other byte is zero.
  if (bytes.size() >= 4 && (bytes[0] == 0) != (bytes[1] == 0) && (bytes[0] == 0) == (bytes[2] == 0) &&
      (bytes[1] == 0) == (bytes[3] == 0)) {
    return NarrowToUtf8<char16_t>(bytes, bytes[0] == 0 ? std::endian::big : std::endian::little);
  }
  return std::string(bytes);
}

// Makes every line end \n. Outside strings, also undoes what editors and web pages add: byte-order marks, no-break
// spaces, form feeds and the end-of-file mark of DOS.
std::string Tidy(std::string_view text) {
  std::string tidy;
  tidy.reserve(text.size());
  bool in_string = false;
  bool in_comment = false;
  for (size_t at = 0; at < text.size(); ++at) {
    char next = text[at];
    if (next == '\r') {
      // A file that was converted twice has \r\r\n.
      if (text.substr(at).starts_with("\r\n") || text.substr(at).starts_with("\r\r\n")) continue;
      next = '\n';
    } else if (in_string && next == '\\' && at + 1 < text.size()) {
      tidy += next;
      tidy += text[++at];
      continue;
    } else if (!in_string && text.substr(at).starts_with("\xEF\xBB\xBF")) {
      at += 2;
      continue;
    } else if (!in_string && (next == '\f' || next == '\x1A' || text.substr(at).starts_with("\xC2\xA0"))) {
      at += next == '\xC2';
      next = ' ';
    }
    in_comment = next != '\n' && (in_comment || (!in_string && next == ';'));
    in_string ^= !in_comment && next == '"';
    tidy += next;
  }
  return tidy;
}

// The text from its first word that is not in a comment.
std::string_view SkipComments(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\n")));
    if (!text.starts_with(';')) return text;
    text.remove_prefix(std::min(text.size(), text.find('\n')));
  }
}

uint32_t LineAt(std::string_view text, size_t offset) { return 1 + std::ranges::count(text.substr(0, offset), '\n'); }

std::string LineOf(std::string_view text, uint32_t line) {
  for (; line > 1; --line) text.remove_prefix(std::min(text.size() - 1, text.find('\n')) + 1);
  return std::string(text.substr(0, text.find('\n')));
}

using Decoded = std::variant<std::vector<uint32_t>, Diagnostic>;

Diagnostic Refuse(const InputBytes& input, std::string_view what_it_is, Code code = Code::kMalformed) {
  return {.code = code,
          .message = "the input is " + std::string(what_it_is),
          .span = SourceSpan{.file = std::string(input.name)}};
}

Decoded DecodeBinary(const InputBytes& input) {
  const size_t size = input.bytes.size();
  if (size < kHeaderBytes) return Refuse(input, "truncated: it ends within the SPIR-V header");
  if (size % 4 != 0) {
    return Refuse(input, "truncated or damaged: its " + std::to_string(size) + " bytes are no whole number of words");
  }
  std::vector<uint32_t> words(size / 4);
  CopyUnits(input.bytes, input.bytes.starts_with(kBigEndianMagic) ? std::endian::big : std::endian::little,
            std::span(words));
  return words;
}

Decoded DecodeText(const InputBytes& input) {
  const std::string text = Tidy(ToUtf8(input.bytes));
  if (text.starts_with(kLittleEndianMagic)) return Refuse(input, kMangled);
  if (const size_t zero = text.find('\0'); zero != std::string::npos) {
    return Refuse(input, "neither a SPIR-V binary (it lacks the magic number) nor text (line " +
                             std::to_string(LineAt(text, zero)) + " has a zero byte)");
  }
  const std::string_view code = SkipComments(text);
  if (!code.starts_with("Op") && !code.starts_with('%') && !code.starts_with('!')) {
    for (const Signature& signature : kTextSignatures) {
      if (text.find(signature.bytes) != std::string::npos) return Refuse(input, signature.description);
    }
    if (code.empty()) return Refuse(input, "empty, but for spaces and comments");
    Diagnostic refusal = Refuse(input, "text, but not SPIR-V assembly; if it is source code, compile it first");
    const uint32_t line = LineAt(text, text.size() - code.size());
    refusal.span = SourceSpan{.file = std::string(input.name), .line = line, .line_text = LineOf(text, line)};
    return refusal;
  }
  khronos::Assembly assembly = khronos::Assemble(text);
  if (!assembly.words.empty()) return std::move(assembly.words);
  if (text.find(kColorCode) != std::string::npos) return Refuse(input, kColored);
  return Diagnostic{.code = Code::kMalformed,
                    .message = assembly.error,
                    .span = SourceSpan{.file = std::string(input.name),
                                       .line = assembly.line,
                                       .column = assembly.column,
                                       .line_text = LineOf(text, assembly.line)}};
}

}  // namespace

Decoded DecodeInput(const InputBytes& input) {
  const std::string_view bytes = input.bytes;
  if (bytes.empty()) return Refuse(input, "empty");
  if (bytes.size() > limits::kInputBytes) {
    return Refuse(input, "larger than the limit of " + std::to_string(limits::kInputBytes >> 20) + " MiB",
                  Code::kLimit);
  }
  const std::string_view start = bytes.substr(0, 4);
  if (kLittleEndianMagic.starts_with(start) || kBigEndianMagic.starts_with(start)) return DecodeBinary(input);
  for (const Signature& signature : kBinarySignatures) {
    if (bytes.starts_with(signature.bytes)) return Refuse(input, signature.description);
  }
  return DecodeText(input);
}

}  // namespace spvlegal
