#include "passes/printf/printf.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/query.h"
#include "core/ir/views.h"
#include "core/transform/constant_strings.h"
#include "passes/printf/printf_format.h"
#include "passes/printf/printf_message.h"
#include "passes/printf/printf_record.h"
#include "spirv/unified1/OpenCL.std.h"

namespace spvlegal {
namespace {

using printf_format::Range;
using printf_format::Specifier;

constexpr size_t kMostMessages = 64;

bool IsNull(const Inst* pointer) {
  while (Is(pointer, spv::OpBitcast) || Is(pointer, spv::OpGenericCastToPtr)) pointer = SourceOf(pointer);
  return Is(pointer, spv::OpConstantNull);
}

// The low bytes of the constants that `value` is chosen from. Empty if it may be anything else.
std::set<uint64_t> PossibleCharacters(const Inst* value) {
  std::set<uint64_t> codes;
  std::vector<const Inst*> sources = {value};
  const auto add = [&](const Inst* source) {
    if (std::ranges::count(sources, source) == 0) sources.push_back(source);
  };
  for (size_t next = 0; next < sources.size(); ++next) {
    const Inst* source = sources[next];
    if (!IsInt(source->type()) || BitWidth(source->type()) < 8 || sources.size() > 4 * kMostMessages) return {};
    if (const std::optional<uint64_t> bits = ConstantBits(source)) {
      codes.insert(*bits & 0xFF);
    } else if (source->op() == spv::OpSConvert || source->op() == spv::OpUConvert) {
      add(SourceOf(source));
    } else if (source->op() == spv::OpSelect) {
      add(SelectOp(source).if_true());
      add(SelectOp(source).if_false());
    } else if (source->op() == spv::OpPhi) {
      for (const PhiOp::Incoming incoming : PhiOp(source).incoming()) add(incoming.value);
    } else {
      return {};
    }
  }
  return codes;
}

class Printer {
 public:
  // Without a buffer it prints through DebugPrintf.
  Printer(PassContext& context, Inst* call, Inst* buffer)
      : context_(context), builder_(context.module()), call_(call), buffer_(buffer) {}

  void Lower() {
    builder_.Before(call_);
    Print({call_->operands().begin() + 2, call_->operands().end()}, kMostMessages);
    Inst* type = call_->type();
    builder_.Replace(call_, is_lost_ && IsInt(type)
                                ? builder_.Select(is_lost_, module_.Int(type, ~uint64_t{0}), module_.Null(type))
                                : module_.Null(type));
  }

 private:
  void Refuse(const std::string& reason) {
    if (!failed_) context_.Error(Code::kUnsupported, call_, "printf " + reason);
    failed_ = true;
  }

  // Prints once for each string that the argument may be, under the condition that it is that one.
  void PrintEach(std::vector<Operand> arguments, size_t position, size_t budget) {
    const std::vector<StringPlace> candidates = PossibleStrings(context_, arguments[position].id(), kMostMessages);
    messages_ += candidates.size();
    if (candidates.empty() || messages_ > kMostMessages) {
      return Refuse("needs strings that are known when compiling, and this one is not");
    }
    Inst* pointer = arguments[position].id();
    for (const StringPlace& candidate : candidates) {
      Inst* here = PointerToString(builder_, candidate, pointer->type());
      arguments[position] = here;
      if (candidates.size() == 1) return Print(arguments, budget);
      PrintIf(builder_.Compare(spv::OpPtrEqual, pointer, here), arguments, budget / candidates.size());
    }
  }

  void PrintIf(Inst* condition, const std::vector<Operand>& arguments, size_t budget) {
    if (!buffer_) return builder_.If(condition, [&] { Print(arguments, budget); });
    Inst* before = is_lost_ ? is_lost_ : module_.Bool(false);
    const auto print = [&] {
      is_lost_ = before;
      Print(arguments, budget);
      return is_lost_;
    };
    is_lost_ = builder_.IfElse(condition, print, [&] { return before; });
  }

  // `budget` is this choice of strings' share of the messages.
  void Print(const std::vector<Operand>& arguments, size_t budget) {
    const std::optional<std::string> text = ConstantString(context_, arguments[0].id());
    if (!text) return PrintEach(arguments, 0, budget);
    if (buffer_) {
      PrintfRecord record(builder_, buffer_);
      if (Compose(record, *text, arguments, budget)) is_lost_ = record.Emit();
    } else {
      PrintfMessage message(builder_, !context_.options().Forbids(spv::CapabilityInt64));
      if (Compose(message, *text, arguments, budget)) message.Emit(budget);
    }
  }

  // False if there is nothing left to emit: after an error, or after a message for each choice of a string.
  template <typename Message>
  bool Compose(Message& message, std::string_view format, const std::vector<Operand>& arguments, size_t budget) {
    for (size_t next = 1; !format.empty();) {
      const size_t percent = format.find('%');
      message.AddText(std::string(format.substr(0, percent)));
      if (percent == std::string_view::npos) break;
      format.remove_prefix(percent + 1);
      const Specifier specifier = printf_format::TakeSpecifier(format);
      if (specifier.conversion == '%') {
        message.AddText("%");
        continue;
      }
      if (!specifier.IsAnyOf("diouxXaAeEfFgGcsp")) {
        Refuse("has a conversion that OpenCL C does not define");
      } else if (next == arguments.size()) {
        Refuse("has fewer arguments than its format asks for");
      } else if (!AddArgument(message, specifier, arguments[next].id())) {
        PrintEach(arguments, next, budget);
      } else {
        ++next;
        continue;
      }
      return false;
    }
    return true;
  }

  // False for a string that is not one constant.
  template <typename Message>
  bool AddArgument(Message& message, const Specifier& specifier, Inst* value) {
    if (specifier.conversion == 's') {
      const std::optional<std::string> text = IsNull(value) ? "(null)" : ConstantString(context_, value);
      if (text) message.AddText(Padded(text->substr(0, specifier.precision.value_or(text->size())), specifier));
      return text.has_value();
    }
    if (!IsScalar(ScalarOf(value->type())) && !IsPointer(value->type())) {
      Refuse("cannot print an aggregate");
      return true;
    }
    for (uint32_t lane = 0; lane < Lanes(value->type()); ++lane) {
      if (lane != 0) message.AddText(",");
      AddScalar(message, specifier, IsVector(value->type()) ? builder_.Extract(value, lane) : value);
    }
    return true;
  }

  void AddScalar(PrintfRecord& record, Specifier specifier, Inst* value) {
    if (specifier.conversion == 'p') specifier.conversion = 'x';
    record.AddValue(specifier.is_float() ? AsFloat(value) : AsInteger(specifier, value), specifier);
  }

  void AddScalar(PrintfMessage& message, Specifier specifier, Inst* value) {
    // DebugPrintf knows neither characters nor logical pointers.
    const std::set<uint64_t> codes = specifier.conversion == 'c' ? PossibleCharacters(value) : std::set<uint64_t>();
    if (specifier.conversion == 'c') specifier = {specifier.flags, specifier.width, std::nullopt, "hh", 'u'};
    if (specifier.conversion == 'p') specifier.conversion = 'x';
    value = specifier.is_float() ? AsFloat(value) : AsInteger(specifier, value);
    const uint32_t bits = BitWidth(value->type());
    std::vector<Range> ranges;
    for (const uint64_t code : codes) {
      // A string cannot hold a zero.
      ranges.push_back({code, {.before = Padded(std::string(code == 0 ? 0 : 1, static_cast<char>(code)), specifier)}});
    }
    if (ranges.empty()) {
      const std::optional<uint64_t> known = ConstantBits(value);
      ranges = known ? std::vector<Range>{{0, FormOf(specifier, bits, *known)}} : RangesOf(specifier, bits);
    }
    message.AddValue(value, std::move(ranges), PlainForm(specifier, bits));
  }

  // A double that is only C's promotion of a float must not bring in Float64.
  Inst* AsFloat(Inst* value) {
    Inst* single = module_.FloatType(32);
    if (!IsFloat(value->type())) return builder_.Bitcast(single, AsInteger({.length = "hl"}, value));
    if (BitWidth(value->type()) == 64 && value->op() == spv::OpFConvert) value = SourceOf(value);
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
    const bool is_signed = specifier.is_signed();
    value = builder_.ResizeInt(word, value, is_signed);
    if (specifier.length != "h" && specifier.length != "hh") return value;
    const uint32_t unused = specifier.length == "h" ? 16 : 24;
    return builder_.Binary(is_signed ? spv::OpShiftRightArithmetic : spv::OpShiftRightLogical,
                           builder_.Binary(spv::OpShiftLeftLogical, value, unused), unused);
  }

  PassContext& context_;
  Module& module_ = context_.module();
  Builder builder_;
  Inst* call_;
  Inst* buffer_;
  Inst* is_lost_ = nullptr;  // Whether the buffer was full.
  size_t messages_ = 0;
  bool failed_ = false;
};

}  // namespace

bool LowerPrintf(PassContext& context) {
  const Inst* set = context.module().FindInstructionSet("OpenCL.std");
  if (!set) return false;
  std::vector<Inst*> calls;
  context.module().ForEachInst([&](Inst* inst) {
    const bool is_standard = inst->op() == spv::OpExtInst && ExtInstOp(inst).set() == set;
    if (is_standard && ExtInstOp(inst).number() == OpenCLLIB::Printf && !ExtInstOp(inst).arguments().empty())
      calls.push_back(inst);
  });
  if (calls.empty()) return false;
  Inst* buffer = nullptr;
  if (context.options().clspv_reflection && context.module().from_kernel) {
    uint32_t& spare_buffers = context.module().clspv.spare_buffers;
    if (spare_buffers == 0) {
      context.Error(
          Code::kUnsupported, calls.front(),
          "clvk cannot bind printf's buffer if one kernel takes images or samplers but no buffer, and another "
          "takes none of these; give the first a buffer");
    } else {
      --spare_buffers;
    }
    buffer = NewPrintfBuffer(context.module());
  }
  for (Inst* call : calls) Printer(context, call, buffer).Lower();
  return true;
}

}  // namespace spvlegal
