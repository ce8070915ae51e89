#include "passes/kernel/printf.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "passes/kernel/constant_strings.h"
#include "spirv/unified1/NonSemanticDebugPrintf.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal {
namespace {

// %[flags][width][.precision][vN][length]conversion
struct Specifier {
  std::string_view style;  // Flags, width and precision.
  std::string_view length;
  char conversion = 0;
};

std::string_view TakeWhile(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

Specifier TakeSpecifier(std::string_view& format) {
  Specifier specifier;
  specifier.style = TakeWhile(format, "-+ #.0123456789");
  TakeWhile(format, "v0123456789");  // The argument tells its lanes.
  specifier.length = TakeWhile(format, "hlzjtL");
  if (format.empty()) return specifier;
  specifier.conversion = format.front();
  format.remove_prefix(1);
  return specifier;
}

// Applies the width and precision of a %s.
std::string Styled(std::string text, std::string_view style) {
  const auto number = [](std::string_view digits) {
    uint16_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return size_t{value};
  };
  const bool pads_right = TakeWhile(style, "-+ #0").find('-') != std::string_view::npos;
  if (const size_t dot = style.find('.'); dot != std::string_view::npos) {
    text.resize(std::min(text.size(), number(style.substr(dot + 1))));
  }
  const size_t width = std::max(number(style), text.size());
  return text.insert(pads_right ? text.size() : 0, width - text.size(), ' ');
}

bool IsNull(const Inst* pointer) {
  while (Is(pointer, spv::OpBitcast) || Is(pointer, spv::OpGenericCastToPtr)) pointer = pointer->arg(0);
  return Is(pointer, spv::OpConstantNull);
}

// One DebugPrintf in the making.
class Message {
 public:
  explicit Message(Builder& builder) : builder_(builder), module_(builder.module()) {}

  void AddText(std::string_view text) {
    for (const char character : text) format_.append(character == '%' ? 2 : 1, character);
  }

  void AddValue(const Specifier& specifier, Inst* value) {
    for (uint32_t lane = 0; lane < Lanes(value->type()); ++lane) {
      if (lane != 0) format_ += ',';
      Inst* scalar = IsVector(value->type()) ? builder_.Extract(value, lane) : value;
      scalar = IsFloatConversion(specifier.conversion) ? AsFloat(scalar) : AsInteger(specifier, scalar);
      // DebugPrintf knows neither characters nor logical pointers.
      const char conversion = specifier.conversion == 'p' ? 'x' : specifier.conversion;
      format_.append("%").append(specifier.style).append(BitWidth(scalar->type()) == 64 ? "l" : "");
      format_ += conversion == 'c' ? 'u' : conversion;
      values_.emplace_back(scalar);
    }
  }

  void Emit() {
    values_.insert(values_.begin(), {module_.InstructionSet("NonSemantic.DebugPrintf"),
                                     Lit(NonSemanticDebugPrintfDebugPrintf), module_.String(format_)});
    builder_.Emit(spv::OpExtInst, module_.VoidType(), values_);
  }

  static bool IsFloatConversion(char conversion) {
    return std::string_view("aAeEfFgG").find(conversion) != std::string_view::npos;
  }

 private:
  // A double that is only C's promotion of a float must not bring in Float64.
  Inst* AsFloat(Inst* value) {
    Inst* single = module_.FloatType(32);
    if (!IsFloat(value->type())) return builder_.Bitcast(single, AsInteger({.length = "hl"}, value));
    if (BitWidth(value->type()) == 64 && value->op() == spv::OpFConvert) value = value->arg(0);
    if (BitWidth(value->type()) < 32) return builder_.Emit(spv::OpFConvert, single, {value});
    const std::optional<uint64_t> bits = ConstantBits(value);
    if (!bits || BitWidth(value->type()) != 64) return value;
    constexpr uint64_t kBeyondSingle = LowBits(52 - 23);
    const uint64_t exponent = (*bits >> 52) & 0x7FF;
    const bool fits = (*bits & kBeyondSingle) == 0 && ((*bits << 1) == 0 || exponent == 0x7FF || exponent - 897 < 254);
    return fits ? module_.Float(single, std::bit_cast<double>(*bits)) : value;
  }

  Inst* AsInteger(const Specifier& specifier, Inst* value) {
    Inst* word = module_.U32Type();
    if (IsPointer(value->type())) return builder_.Emit(spv::OpConvertPtrToU, word, {value});
    if (IsBool(value->type())) return builder_.Select(value, module_.U32(1), module_.U32(0));
    value = builder_.Bitcast(module_.IntType(BitWidth(value->type())), value);
    const bool is_long = !specifier.length.empty() && !specifier.length.starts_with('h');
    if (is_long && BitWidth(value->type()) == 64) return value;
    const bool is_signed = specifier.conversion == 'd' || specifier.conversion == 'i';
    value = builder_.ResizeInt(word, value, is_signed);
    if (specifier.length != "h" && specifier.length != "hh") return value;
    const uint32_t unused = specifier.length == "h" ? 16 : 24;
    return builder_.Binary(is_signed ? spv::OpShiftRightArithmetic : spv::OpShiftRightLogical,
                           builder_.Binary(spv::OpShiftLeftLogical, value, unused), unused);
  }

  Builder& builder_;
  Module& module_;
  std::string format_;
  std::vector<Operand> values_;
};

class Printer {
 public:
  Printer(PassContext& context, Inst* call) : context_(context), builder_(context.module()), call_(call) {}

  void Lower() {
    builder_.Before(call_);
    Print({call_->operands().begin() + 2, call_->operands().end()});
    builder_.Replace(call_, context_.module().Null(call_->type()));
  }

 private:
  static constexpr uint32_t kMostMessages = 64;

  void Refuse(const std::string& reason) {
    if (!failed_) context_.Error(Code::kUnsupported, call_, "printf " + reason);
    failed_ = true;
  }

  // Prints once for each string that the argument may be, under the condition that it is that one.
  void PrintEach(std::vector<Operand> arguments, size_t position) {
    const std::vector<StringPlace> candidates = PossibleStrings(context_, arguments[position].id(), kMostMessages);
    messages_ += candidates.size();
    if (candidates.empty() || messages_ > kMostMessages) {
      return Refuse("needs strings that are known when compiling, and this one is not");
    }
    Inst* pointer = arguments[position].id();
    for (const StringPlace& candidate : candidates) {
      Inst* here = PointerToString(builder_, candidate, pointer->type());
      arguments[position] = here;
      if (candidates.size() == 1) return Print(arguments);
      builder_.If(builder_.Compare(spv::OpPtrEqual, pointer, here), [&] { Print(arguments); });
    }
  }

  void Print(const std::vector<Operand>& arguments) {
    const std::optional<std::string> text = ConstantString(context_, arguments[0].id());
    if (!text) return PrintEach(arguments, 0);
    Message message(builder_);
    size_t next = 1;
    for (std::string_view format = *text; !format.empty();) {
      const size_t percent = format.find('%');
      message.AddText(format.substr(0, percent));
      if (percent == std::string_view::npos) break;
      format.remove_prefix(percent + 1);
      const Specifier specifier = TakeSpecifier(format);
      if (specifier.conversion == '%') {
        message.AddText("%");
      } else if (std::string_view("diouxXaAeEfFgGcsp").find(specifier.conversion) == std::string_view::npos) {
        return Refuse("has a conversion that OpenCL C does not define");
      } else if (next == arguments.size()) {
        return Refuse("has fewer arguments than its format asks for");
      } else if (!AddArgument(message, specifier, arguments[next].id())) {
        return PrintEach(arguments, next);
      } else {
        ++next;
      }
    }
    message.Emit();
  }

  // False for a string that is not one constant.
  bool AddArgument(Message& message, const Specifier& specifier, Inst* value) {
    if (specifier.conversion == 's') {
      const std::optional<std::string> text = IsNull(value) ? "(null)" : ConstantString(context_, value);
      if (text) message.AddText(Styled(*text, specifier.style));
      return text.has_value();
    }
    if (const uint64_t code = ConstantBits(value).value_or(0) & 0xFF; specifier.conversion == 'c' && code != 0) {
      message.AddText(Styled(std::string(1, static_cast<char>(code)), specifier.style));
    } else if (IsScalar(ScalarOf(value->type())) || IsPointer(value->type())) {
      message.AddValue(specifier, value);
    } else {
      Refuse("cannot print an aggregate");
    }
    return true;
  }

  PassContext& context_;
  Builder builder_;
  Inst* call_;
  size_t messages_ = 0;
  bool failed_ = false;
};

}  // namespace

bool LowerPrintf(PassContext& context) {
  const Inst* set = context.module().FindInstructionSet("OpenCL.std");
  if (!set) return false;
  std::vector<Inst*> calls;
  context.module().ForEachInst([&](Inst* inst) {
    const bool is_standard = inst->op() == spv::OpExtInst && inst->arg(0) == set;
    if (is_standard && inst->literal(1) == OpenCLLIB::Printf && inst->size() > 2) calls.push_back(inst);
  });
  for (Inst* call : calls) Printer(context, call).Lower();
  return !calls.empty();
}

}  // namespace spvlegal
