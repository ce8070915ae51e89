#include "core/binary/description_writer.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "core/ir/query.h"
#include "spirv/unified1/NonSemanticShaderDebugInfo100.h"

namespace spvlegal {
namespace {

using Kind = DebugOperand::Kind;

std::vector<uint32_t> LineEnds(std::string_view text) {
  std::vector<uint32_t> ends;
  while (!text.empty()) {
    const size_t length = std::min(text.find_first_of("\r\n"), text.size());
    ends.push_back(static_cast<uint32_t>(length + 1));
    text.remove_prefix(length);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  }
  return ends;
}

// Takes what fits into one OpString off `text`, without cutting a character or the end of a line in two.
std::string_view TakePiece(std::string_view& text) {
  size_t size = std::min(text.size(), kMaxTextBytes);
  const auto continues = [&] { return (text[size] & 0xC0) == 0x80 || (text[size] == '\n' && text[size - 1] == '\r'); };
  while (size < text.size() && size + 4 > kMaxTextBytes && continues()) --size;
  const std::string_view piece = text.substr(0, size);
  text.remove_prefix(size);
  return piece;
}

}  // namespace

uint32_t DescriptionWriter::Write(Section& section, uint32_t instruction, std::span<const uint32_t> operands) {
  if (set_ == 0) {
    void_ = output_.id_of(module_.VoidType());
    set_ = output_.id_of(module_.InstructionSet("NonSemantic.Shader.DebugInfo.100"));
  }
  const uint32_t id = output_.define_id();
  section.Begin(spv::OpExtInst).Word(void_).Word(id).Word(set_).Word(instruction);
  for (const uint32_t operand : operands) section.Word(operand);
  section.End();
  return id;
}

void DescriptionWriter::StartFunction(DescriptionId function) {
  function_ = function;
  copy_ = function == 0 ? 0 : definition_counts_[function]++;
}

uint64_t DescriptionWriter::KeyOf(DescriptionId id) const {
  return (uint64_t{info_.descriptions[id].function == function_ ? copy_ : 0} << 32) | id;
}

// Operands first. Lexical blocks nest as deep as the code, hence the explicit stack.
uint32_t DescriptionWriter::IdOf(DescriptionId root) {
  if (const auto found = ids_.find(KeyOf(root)); found != ids_.end()) return found->second;
  for (std::vector<DescriptionId> stack = {root}; !stack.empty();) {
    const DescriptionId top = stack.back();
    const size_t height = stack.size();
    if (!ids_.contains(KeyOf(top))) {
      for (const DebugOperand& operand : info_.descriptions[top].operands) {
        if (operand.kind == Kind::kDescription && !ids_.contains(KeyOf(operand.number)))
          stack.push_back(operand.number);
      }
      if (stack.size() != height) continue;
      const uint32_t id = WriteOne(info_.descriptions[top]);
      ids_[KeyOf(top)] = id;
    }
    stack.pop_back();
  }
  return ids_.at(KeyOf(root));
}

uint32_t DescriptionWriter::WriteOne(const Description& description) {
  const std::vector<DebugOperand>& operands = description.operands;
  std::vector<uint32_t> words;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].kind != Kind::kPlace) {
      words.push_back(IdOf(operands[i]));
      continue;
    }
    const File& file = FileOf(module_.String(info_.sources[operands[i].number].file));
    const Position position = Within(file, {operands[i + 1].number, operands[i + 2].number});
    words.insert(words.end(), {file.id, Number(position.line), Number(position.column)});
    i += 2;
  }
  return Write(output_.globals, description.instruction, words);
}

uint32_t DescriptionWriter::IdOf(const DebugOperand& operand) {
  switch (operand.kind) {
    case Kind::kNumber: return Number(operand.number);
    case Kind::kFlag: return output_.id_of(module_.Bool(operand.number != 0));
    case Kind::kVoid: return output_.id_of(module_.VoidType());
    case Kind::kDescription: return ids_.at(KeyOf(operand.number));
    case Kind::kText: return output_.id_of(module_.String(info_.texts[operand.number]));
    case Kind::kSource:
    case Kind::kPlace: return FileOf(module_.String(info_.sources[operand.number].file)).id;
    case Kind::kGlobal: break;
  }
  return output_.id_of(ShownValue(info_.globals[operand.number]));
}

uint32_t DescriptionWriter::Number(uint32_t value) {
  uint32_t& id = numbers_[value];
  return id != 0 ? id : id = output_.id_of(module_.U32(value));
}

Inst* DescriptionWriter::ShownValue(const DebugGlobal& global) {
  Inst* value = global.value ? global.value->Current() : nullptr;
  if (!value || value->parent()) return nullptr;
  if (value->op() == spv::OpVariable) {
    const bool is_left = output_.ids.Get(value) != 0 && IsPointer(value->type());
    return is_left && showable_.SameShape(global.type, Pointee(value->type())) ? value : nullptr;
  }
  return !IsReplicated(value) && showable_.SameShape(global.type, value->type()) ? showable_.Constant(value) : nullptr;
}

const DescriptionWriter::File& DescriptionWriter::FileOf(Inst* name) {
  File& file = files_[name];
  if (file.id != 0) return file;
  const auto source = info_.source_numbers.find(name->name());
  std::string_view text;
  if (source != info_.source_numbers.end()) text = info_.sources[source->second].text;
  file.ends = LineEnds(text);
  std::vector<uint32_t> operands = {output_.id_of(name)};
  if (!text.empty()) operands.push_back(output_.id_of(module_.String(TakePiece(text))));
  file.id = Write(output_.globals, NonSemanticShaderDebugInfo100DebugSource, operands);
  while (!text.empty()) {
    Write(output_.globals, NonSemanticShaderDebugInfo100DebugSourceContinued,
          std::array{output_.id_of(module_.String(TakePiece(text)))});
  }
  return file;
}

DescriptionWriter::Position DescriptionWriter::Within(const File& file, Position position) {
  if (file.ends.empty()) return position;
  if (position.line == 0 || position.line > file.ends.size()) return {0, 0};
  return {position.line, std::min(position.column, file.ends[position.line - 1])};
}

void DescriptionWriter::WriteUnreferenced() {
  StartFunction(0);
  for (DescriptionId id = 0; id < info_.descriptions.size(); ++id) {
    const Description& each = info_.descriptions[id];
    if (each.instruction == NonSemanticShaderDebugInfo100DebugGlobalVariable) {
      const auto value = std::ranges::find(each.operands, Kind::kGlobal, &DebugOperand::kind);
      if (ShownValue(info_.globals[value->number])) IdOf(id);
    } else if (each.instruction == NonSemanticShaderDebugInfo100DebugEntryPoint) {
      if (ids_.contains(KeyOf(each.operands.front().number))) IdOf(id);
    }
  }
}

}  // namespace spvlegal
