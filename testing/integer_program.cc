#include "testing/integer_program.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "testing/vulkan_runner.h"

namespace spvlegal::test {
namespace {

constexpr uint32_t kGroupSize = 64;

// It does not declare Int8, Int16 or Int64, so the options decide about them.
constexpr const char* kHead = R"(OpCapability Shader
OpCapability Float16
OpCapability Float64
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %gid %in %out
OpExecutionMode %main LocalSize 64 1 1
OpDecorate %gid BuiltIn GlobalInvocationId
OpDecorate %words ArrayStride 4
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %in DescriptorSet 0
OpDecorate %in Binding 0
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 1
%void = OpTypeVoid
%fn = OpTypeFunction %void
%I32x1 = OpTypeInt 32 0
%I32x3 = OpTypeVector %I32x1 3
%words = OpTypeRuntimeArray %I32x1
%block = OpTypeStruct %words
%p_block = OpTypePointer StorageBuffer %block
%p_word = OpTypePointer StorageBuffer %I32x1
%p_gid = OpTypePointer Input %I32x3
%in = OpVariable %p_block StorageBuffer
%out = OpVariable %p_block StorageBuffer
%gid = OpVariable %p_gid Input
)";

constexpr const char* kStart = R"(%main = OpFunction %void None %fn
%start = OpLabel
%ids = OpLoad %I32x3 %gid
%self = OpCompositeExtract %I32x1 %ids 0
)";

uint32_t WordCount(uint32_t width) { return (width + 31) / 32; }

std::string Hex(U128 bits) {
  std::ostringstream text;
  text << std::hex << static_cast<uint64_t>(bits >> 64) << std::setw(16) << std::setfill('0')
       << static_cast<uint64_t>(bits);
  return text.str();
}

// Puts an argument at each {}.
template <typename... Arguments>
std::string Format(std::string_view pattern, const Arguments&... arguments) {
  std::ostringstream text;
  ((text << pattern.substr(0, pattern.find("{}")) << arguments, pattern.remove_prefix(pattern.find("{}") + 2)), ...);
  text << pattern;
  return text.str();
}

std::vector<U128> EdgeCases(uint32_t width) {
  const U128 sign = U128{1} << (width - 1);
  std::vector<U128> edges = {0, 1, 2, 7, ~U128{0}, ~U128{1}, sign, sign - 1, sign + 1, width - 1, width / 2};
  for (const uint32_t bit : {16U, 31U, 32U, 64U}) edges.insert(edges.end(), {U128{1} << bit, (U128{1} << bit) - 1});
  // Halfway between two floats and between two doubles, and just past that.
  for (const uint32_t bits : {24U, 53U}) edges.insert(edges.end(), {sign | sign >> bits, sign | sign >> bits | 1});
  edges.push_back(-(U128{1} << 31));
  return edges;
}

}  // namespace

U128 Truncated(U128 bits, uint32_t width) { return bits << (128 - width) >> (128 - width); }

I128 Signed(U128 bits, uint32_t width) { return static_cast<I128>(bits << (128 - width)) >> (128 - width); }

std::string IntegerProgram::Global(const std::string& id, const std::string& definition) {
  if (id != "%I32x1" && id != "%I32x3" && declared_.insert(id).second) globals_ += id + " = " + definition + "\n";
  return id;
}

std::string IntegerProgram::Type(char kind, uint32_t width, uint32_t lanes) {
  const std::string id = Format("%{}{}x{}", kind, width, lanes);
  if (lanes > 1) return Global(id, Format("OpTypeVector {} {}", Type(kind, width, 1), lanes));
  if (kind == 'B') return Global(id, "OpTypeBool");
  return Global(id, Format("OpType{} {} {}", kind == 'I' ? "Int" : "Float", width, kind == 'I' ? "0" : ""));
}

std::string IntegerProgram::Literal(uint32_t width, U128 bits, uint32_t lanes) {
  bits = Truncated(bits, width);
  std::string definition = (lanes > 1 ? "OpConstantComposite " : "OpConstant ") + Type('I', width, lanes);
  for (uint32_t i = 0; i < (lanes > 1 ? lanes : WordCount(width)); ++i) {
    definition += lanes > 1 ? " " + Literal(width, bits, 1) : Format(" !{}", static_cast<uint32_t>(bits >> (32 * i)));
  }
  return Global(Format("%c{}x{}_{}", width, lanes, Hex(bits)), definition);
}

std::string IntegerProgram::Emit(const std::string& instruction) {
  std::string id = Format("%v{}", next_id_++);
  code_ += id + " = " + instruction + "\n";
  return id;
}

std::string IntegerProgram::Slot(const std::string& buffer, uint32_t row) {
  const std::string index = Emit("OpIAdd %I32x1 %self " + Literal(32, U128{row} * kInvocations, 1));
  return Emit(Format("OpAccessChain %p_word {} {} {}", buffer, Literal(32, 0, 1), index));
}

std::string IntegerProgram::Resized(const std::string& id, uint32_t from, uint32_t to) {
  return from == to ? id : Emit(Format("OpUConvert {} {}", Type('I', to, 1), id));
}

U128 IntegerProgram::Sample(uint32_t width, uint32_t position) {
  const std::vector<U128> edges = EdgeCases(width);
  U128 bits = U128{random_()} << 64 | random_();
  if (position < edges.size() * edges.size()) {
    bits = edges[input_count_ % 2 == 0 ? position % edges.size() : position / edges.size()];
  } else if (position % 3 != 0) {
    bits = static_cast<U128>(Signed(bits, 1 + random_() % width));
  }
  return Truncated(bits, width);
}

Term IntegerProgram::Input(uint32_t width) {
  Term term = {"", width, std::vector<Answer>(size_t{kInvocations} * lanes_)};
  const uint32_t count = WordCount(width);
  std::string lanes;
  for (uint32_t lane = 0; lane < lanes_; ++lane) {
    const auto first_row = static_cast<uint32_t>(input_words_.size() / kInvocations);
    input_words_.resize(input_words_.size() + size_t{count} * kInvocations);
    for (uint32_t i = 0; i < kInvocations; ++i) {
      U128 bits = *(term.answers[i * lanes_ + lane] = Sample(width, (i + lane * 97) % kInvocations));
      if (width < 128) bits |= U128{random_()} << width;
      for (uint32_t word = 0; word < count; ++word) {
        input_words_[(first_row + word) * kInvocations + i] = static_cast<uint32_t>(bits >> (32 * word));
      }
    }
    std::string whole;
    for (uint32_t word = 0; word < count; ++word) whole += " " + Emit("OpLoad %I32x1 " + Slot("%in", first_row + word));
    if (count > 1) {
      whole = Emit("OpCompositeConstruct " + Type('I', 32, count) + whole);
      whole = Emit(Format("OpBitcast {} {}", Type('I', count * 32, 1), whole));
    }
    lanes += " " + Resized(whole, count * 32, width);
  }
  term.id = lanes_ > 1 ? Emit("OpCompositeConstruct " + Type('I', width, lanes_) + lanes) : lanes;
  ++input_count_;
  return term;
}

Term IntegerProgram::Constant(uint32_t width, U128 bits) {
  return {Literal(width, bits, lanes_), width,
          std::vector<Answer>(size_t{kInvocations} * lanes_, Truncated(bits, width))};
}

std::string IntegerProgram::Resolve(const std::string& name, const Term& result, const std::vector<Term>& operands) {
  const auto number = [&] { return static_cast<uint32_t>(std::stoul(name.substr(1))); };
  std::string type = Type('I', result.width, lanes_);
  switch (name[0]) {
    case 'r': return result.id;
    case '_': return result.id + name;
    case 'T': return type;
    case 'P': return Global(type + "_pair", Format("OpTypeStruct {} {}", type, type));
    case 'B': return Type('B', 1, lanes_);
    case 'I':
    case 'F': return Type(name[0], number(), lanes_);
    case 'K': return Literal(result.width, number(), lanes_);
    case 'k': return Literal(32, number(), 1);
    case 'g': return "%glsl";
    default: return operands.at(name[0] - 'a').id;
  }
}

Term IntegerProgram::Compute(uint32_t width, const std::string& text, const std::vector<Term>& operands,
                             const std::function<Answer(std::span<const U128>)>& reference) {
  Term result = {Format("%v{}", next_id_++), width, std::vector<Answer>(size_t{kInvocations} * lanes_)};
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find_first_of(" \n", at + 1), text.size());
    const bool is_id = text[at] == '%';
    code_ += is_id ? Resolve(text.substr(at + 1, end - at - 1), result, operands) : text.substr(at, 1);
    at = is_id ? end : at + 1;
  }
  code_ += "\n";
  std::vector<U128> values;
  for (size_t i = 0; i < result.answers.size(); ++i) {
    values.clear();
    for (const Term& operand : operands) {
      if (const Answer& value = operand.answers[i]) values.push_back(*value);
    }
    if (values.size() != operands.size()) continue;
    if (const Answer answer = reference(values)) result.answers[i] = Truncated(*answer, width);
  }
  return result;
}

void IntegerProgram::Check(const Term& term, const std::string& label) {
  outputs_.push_back({term, label, output_rows_});
  const uint32_t count = WordCount(term.width);
  for (uint32_t lane = 0; lane < lanes_; ++lane) {
    std::string whole = term.id;
    if (lanes_ > 1) whole = Emit(Format("OpCompositeExtract {} {} {}", Type('I', term.width, 1), whole, lane));
    whole = Resized(whole, term.width, count * 32);
    if (count > 1) whole = Emit(Format("OpBitcast {} {}", Type('I', 32, count), whole));
    for (uint32_t word = 0; word < count; ++word) {
      const std::string value = count > 1 ? Emit(Format("OpCompositeExtract %I32x1 {} {}", whole, word)) : whole;
      const std::string slot = Slot("%out", output_rows_++);
      code_ += Format("OpStore {} {}\n", slot, value);
    }
  }
}

std::string IntegerProgram::Compare(const std::vector<uint32_t>& words) const {
  std::string faults;
  size_t compared = 0;
  for (const Output& output : outputs_) {
    const uint32_t count = WordCount(output.term.width);
    for (size_t i = 0; i < output.term.answers.size(); ++i) {
      const Answer& want = output.term.answers[i];
      if (!want) continue;
      U128 got = 0;
      for (uint32_t word = 0; word < count; ++word) {
        got |= U128{words[(output.first_row + i % lanes_ * count + word) * kInvocations + i / lanes_]} << (32 * word);
      }
      ++compared;
      if (got == *want) continue;
      faults += Format("{} ({}), invocation {}: got {}, want {}\n", output.label, output.term.id, i / lanes_, Hex(got),
                       Hex(*want));
      break;
    }
  }
  return compared == 0 ? "no result is defined" : faults;
}

std::string IntegerProgram::Run(const std::vector<api::Option>& options) const {
  const std::string text = kHead + globals_ + kStart + code_ + "OpReturn\nOpFunctionEnd\n";
  const api::Result result = api::Legalize({{"program.spvasm", text}}, options);
  if (result.status != api::Status::kDone) return "not legalized: " + result.diagnostics.Render();
  Dispatch dispatch = {.groups = {kInvocations / kGroupSize, 1, 1},
                       .resources = {StorageBuffer(0, input_words_),
                                     StorageBuffer(1, std::vector<uint32_t>(size_t{output_rows_} * kInvocations))}};
  RunOnDevice(result.words, dispatch);
  return Compare(dispatch.resources[1].As<uint32_t>());
}

}  // namespace spvlegal::test
