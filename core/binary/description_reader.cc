#include "core/binary/description_reader.h"

#include <algorithm>
#include <memory>
#include <string_view>

#include "spirv/unified1/NonSemanticShaderDebugInfo100.h"

namespace spvlegal {
namespace {

using Kind = DebugOperand::Kind;

// A letter for each operand.
//
//   t text      n number      p positive number    l number of lanes     z size, or none    b bool
//   s source    @ source, with a line and a column in it after it        # length of an array
//   T type      R result type     B basic type     V vector type         S type of a function
//   P parent    U compilation unit     F function     M member           G global's value
struct Signature {
  std::string_view required;
  std::string_view repeated = {};
  char optional = 0;
};

Signature SignatureOf(uint32_t instruction) {
  switch (instruction) {
    case NonSemanticShaderDebugInfo100DebugCompilationUnit: return {"nnsn"};
    case NonSemanticShaderDebugInfo100DebugTypeBasic: return {"tnnn"};
    case NonSemanticShaderDebugInfo100DebugTypePointer: return {"Tnn"};
    case NonSemanticShaderDebugInfo100DebugTypeQualifier: return {"Tn"};
    case NonSemanticShaderDebugInfo100DebugTypeArray: return {"T#", "#"};
    case NonSemanticShaderDebugInfo100DebugTypeVector: return {"Bl"};
    case NonSemanticShaderDebugInfo100DebugTypeMatrix: return {"Vlb"};
    case NonSemanticShaderDebugInfo100DebugTypeFunction: return {"nR", "T"};
    case NonSemanticShaderDebugInfo100DebugTypeEnum: return {"tT@nnPpn", "nt"};
    case NonSemanticShaderDebugInfo100DebugTypeComposite: return {"tn@nnPtzn", "M"};
    case NonSemanticShaderDebugInfo100DebugTypeMember: return {"tT@nnnnn"};
    case NonSemanticShaderDebugInfo100DebugGlobalVariable: return {"tT@nnPtGn"};
    case NonSemanticShaderDebugInfo100DebugFunction: return {"tS@nnPtnn"};
    case NonSemanticShaderDebugInfo100DebugLexicalBlock: return {"@nnP", "", 't'};
    case NonSemanticShaderDebugInfo100DebugLocalVariable: return {"tT@nnPn", "", 'n'};
    case NonSemanticShaderDebugInfo100DebugEntryPoint: return {"FUtt"};
    default: return {};
  }
}

// The operand that stands in for an instruction that only adds a name or a number to it.
std::optional<uint32_t> WrappedOperand(uint32_t instruction) {
  switch (instruction) {
    case NonSemanticShaderDebugInfo100DebugTypeTemplate:
    case NonSemanticShaderDebugInfo100DebugInlinedVariable: return 0;
    case NonSemanticShaderDebugInfo100DebugTypedef:
    case NonSemanticShaderDebugInfo100DebugTypeTemplateParameter: return 1;
    case NonSemanticShaderDebugInfo100DebugLexicalBlockDiscriminator: return 2;
    default: return std::nullopt;
  }
}

bool IsDebugType(uint32_t instruction) {
  return instruction == NonSemanticShaderDebugInfo100DebugTypeMatrix ||
         (instruction >= NonSemanticShaderDebugInfo100DebugTypeBasic &&
          instruction <= NonSemanticShaderDebugInfo100DebugTypeComposite);
}

bool IsMethod(const RawInst& member) {
  return (member.op == spv::OpExtInst || member.op == spv::OpExtInstWithForwardRefsKHR) &&
         (member[1] == NonSemanticShaderDebugInfo100DebugFunction ||
          member[1] == NonSemanticShaderDebugInfo100DebugFunctionDeclaration);
}

}  // namespace

DebugInfo& DescriptionReader::info() {
  if (!module_.debug_info) module_.debug_info = std::make_shared<DebugInfo>();
  return *module_.debug_info;
}

DescriptionId DescriptionReader::FindAny(uint32_t id) const {
  const auto found = descriptions_.find(id);
  return found == descriptions_.end() ? 0 : found->second;
}

DescriptionId DescriptionReader::Find(uint32_t id, uint32_t instruction) const {
  const DescriptionId found = FindAny(id);
  return found != 0 && module_.debug_info->descriptions[found].instruction == instruction ? found : 0;
}

DescriptionId DescriptionReader::FindScope(uint32_t id) const {
  const DescriptionId found = FindAny(id);
  switch (found == 0 ? 0 : module_.debug_info->descriptions[found].instruction) {
    case NonSemanticShaderDebugInfo100DebugCompilationUnit:
    case NonSemanticShaderDebugInfo100DebugFunction:
    case NonSemanticShaderDebugInfo100DebugLexicalBlock:
    case NonSemanticShaderDebugInfo100DebugTypeComposite: return found;
    default: return 0;
  }
}

void DescriptionReader::Read(const RawInst& inst) {
  const uint32_t instruction = inst[1];
  if (instruction == NonSemanticShaderDebugInfo100DebugSource ||
      instruction == NonSemanticShaderDebugInfo100DebugSourceContinued) {
    return ReadSource(inst);
  }
  if (const std::optional<uint32_t> wrapped = WrappedOperand(instruction)) {
    const DescriptionId inner = FindAny(inst[kFirstArgument + *wrapped]);
    descriptions_[inst.result] = inner;
    return;
  }
  const Signature signature = SignatureOf(instruction);
  if (signature.required.empty()) return;
  Description description = {instruction};
  description.operands.reserve(inst.operands.size());
  size_t position = kFirstArgument;
  const auto read = [&](char letter) { return ReadOperand(letter, inst[position++], description); };
  bool is_valid = std::ranges::all_of(signature.required, read);
  while (is_valid && !signature.repeated.empty() && position + signature.repeated.size() <= inst.operands.size()) {
    is_valid = std::ranges::all_of(signature.repeated, read);
  }
  if (position < inst.operands.size()) {
    if (signature.optional != 0) read(signature.optional);
    // A float with an encoding of its own would be taken for another.
    is_valid &= instruction != NonSemanticShaderDebugInfo100DebugTypeBasic;
  }
  if (!is_valid) return;

  std::vector<Description>& all = info().descriptions;
  const auto id = static_cast<DescriptionId>(all.size());
  if (instruction == NonSemanticShaderDebugInfo100DebugCompilationUnit) unit_ = id;
  if (instruction == NonSemanticShaderDebugInfo100DebugFunction) description.function = id;
  if (instruction == NonSemanticShaderDebugInfo100DebugLexicalBlock ||
      instruction == NonSemanticShaderDebugInfo100DebugLocalVariable) {
    description.function = all[description.parent].function;
  }
  all.push_back(std::move(description));
  descriptions_[inst.result] = id;
}

void DescriptionReader::ReadSource(const RawInst& inst) {
  const bool is_start = inst[1] == NonSemanticShaderDebugInfo100DebugSource;
  if (is_start) {
    const uint32_t source = sources_[inst.result] = SourceNamed(inst[kFirstArgument]);
    first_source_ = first_source_.value_or(source);
    continued_source_ = info().sources[source].text.empty() ? std::optional(source) : std::nullopt;
  }
  const RawInst text = stream_.Definition(inst[kFirstArgument + (is_start ? 1 : 0)]);
  if (continued_source_ && text.op == spv::OpString) info().sources[*continued_source_].text += text.Text(0);
}

uint32_t DescriptionReader::SourceNamed(uint32_t id) {
  const std::string file = info().texts[AddText(id)];
  const auto [entry, is_new] = info().source_numbers.try_emplace(file, info().sources.size());
  if (is_new) info().sources.push_back({file, ""});
  return entry->second;
}

std::optional<uint32_t> DescriptionReader::FindSource(uint32_t id) {
  if (const auto found = sources_.find(id); found != sources_.end()) return found->second;
  if (stream_.Definition(id).op == spv::OpString) return sources_[id] = SourceNamed(id);
  return first_source_;
}

bool DescriptionReader::ReadOperand(char letter, uint32_t id, Description& description) {
  const auto add = [&](Kind kind, uint32_t number) {
    description.operands.push_back({kind, number});
    return true;
  };
  const RawInst operand = stream_.Definition(id);
  const bool is_number = operand.op == spv::OpConstant;
  const uint32_t number = is_number ? operand[0] : 0;
  switch (letter) {
    case 't': return add(Kind::kText, AddText(id));
    case 'n': return add(Kind::kNumber, number);
    case 'p': return number != 0 && add(Kind::kNumber, number);
    case 'l': return number >= 1 && number <= 4 && add(Kind::kNumber, number);
    case 'z': return add(is_number ? Kind::kNumber : Kind::kDescription, number);
    case 'b': return add(Kind::kFlag, operand.op == spv::OpConstantTrue || number != 0 ? 1 : 0);
    // The validation layer refuses a specializable length, so its default stands in.
    case '#': return add(Kind::kNumber, operand.op == spv::OpSpecConstant ? operand[0] : number);
    case 'G': return add(Kind::kGlobal, AddGlobal(id));
    case 'R': return operand.op == spv::OpTypeVoid ? add(Kind::kVoid, 0) : ReadReference('T', id, description);
    // A method names its type as its parent, so to list it would take a forward reference.
    case 'M': return IsMethod(operand) || ReadReference(letter, id, description);
    case 's':
    case '@': {
      const std::optional<uint32_t> source = FindSource(id);
      return source && add(letter == 's' ? Kind::kSource : Kind::kPlace, *source);
    }
    default: return ReadReference(letter, id, description);
  }
}

bool DescriptionReader::ReadReference(char letter, uint32_t id, Description& description) {
  DescriptionId found = 0;
  switch (letter) {
    case 'T': found = IsDebugType(info().descriptions[FindAny(id)].instruction) ? FindAny(id) : UnknownType(); break;
    case 'P': found = description.parent = FindScope(id) != 0 ? FindScope(id) : unit_; break;
    case 'B': found = Find(id, NonSemanticShaderDebugInfo100DebugTypeBasic); break;
    case 'V': found = Find(id, NonSemanticShaderDebugInfo100DebugTypeVector); break;
    case 'S': found = Find(id, NonSemanticShaderDebugInfo100DebugTypeFunction); break;
    case 'U': found = Find(id, NonSemanticShaderDebugInfo100DebugCompilationUnit); break;
    case 'F': found = Find(id, NonSemanticShaderDebugInfo100DebugFunction); break;
    default: found = Find(id, NonSemanticShaderDebugInfo100DebugTypeMember); break;
  }
  description.operands.push_back({Kind::kDescription, found});
  return found != 0;
}

// spirv-val does not take DebugInfoNone for a type.
DescriptionId DescriptionReader::UnknownType() {
  if (unknown_type_ != 0) return unknown_type_;
  const DebugOperand name = {Kind::kText, static_cast<uint32_t>(info().texts.size())};
  const DebugOperand zero = {Kind::kNumber, 0};
  info().texts.emplace_back("unknown");
  info().descriptions.push_back({NonSemanticShaderDebugInfo100DebugTypeBasic, 0, 0, {name, zero, zero, zero}});
  return unknown_type_ = static_cast<DescriptionId>(info().descriptions.size() - 1);
}

uint32_t DescriptionReader::AddText(uint32_t id) {
  const auto [entry, is_new] = texts_.try_emplace(id, info().texts.size());
  if (is_new) {
    const RawInst text = stream_.Definition(id);
    info().texts.emplace_back(text.op == spv::OpString ? text.Text(0) : "");
  }
  return entry->second;
}

uint32_t DescriptionReader::AddGlobal(uint32_t id) {
  info().globals.emplace_back();
  return globals_.emplace_back(info().globals.size() - 1, id).first;
}

}  // namespace spvlegal
