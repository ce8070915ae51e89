#include "driver/blame/rejection.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "core/binary/word_stream.h"
#include "core/binary/writer.h"
#include "core/grammar/grammar.h"
#include "core/ir/query.h"
#include "driver/blame/origins.h"

namespace spvlegal::blame {
namespace {

spv::Op OpOf(std::span<const uint32_t> words) { return static_cast<spv::Op>(words[0] & spv::OpCodeMask); }

uint32_t FirstWord(spv::Op op, size_t size) { return (static_cast<uint32_t>(size) << spv::WordCountShift) | op; }

// Without its operands. None for an instruction that is no decoration.
std::optional<Decoration> DecorationOf(std::span<const uint32_t> words) {
  switch (OpOf(words)) {
    case spv::OpDecorate:
    case spv::OpDecorateId:
    case spv::OpDecorateString: return Decoration{static_cast<spv::Decoration>(words[2])};
    case spv::OpMemberDecorate:
    case spv::OpMemberDecorateIdEXT:
    case spv::OpMemberDecorateString: return Decoration{static_cast<spv::Decoration>(words[3]), words[2]};
    default: return std::nullopt;
  }
}

std::vector<uint32_t> EncodeExtension(std::string_view name) {
  std::vector<Operand> text;
  AppendString(text, name);
  std::vector<uint32_t> words = {FirstWord(spv::OpExtension, text.size() + 1)};
  for (const Operand& word : text) words.push_back(word.literal());
  return words;
}

}  // namespace

Rejection::Rejection(Module& module, const khronos::Environment& environment)
    : module_(module), environment_(environment) {
  // Without lines, each instruction of a block is one of the IR.
  const WrittenModule written = WriteModuleWithIds(module, /*strip_debug=*/true);
  const std::span<const uint32_t> words = written.words;
  complaint_ = khronos::Examine(words, environment);
  header_.assign(words.begin(), words.begin() + kHeaderWords);
  for (size_t at = kHeaderWords; at < words.size(); at += encoded_.back().size()) {
    const std::span<const uint32_t> inst = words.subspan(at, words[at] >> spv::WordCountShift);
    encoded_.emplace_back(inst.begin(), inst.end());
  }
  constexpr size_t kBoundWord = 3;
  by_id_.resize(header_[kBoundWord]);
  for (const Inst* node : AllNodes(module)) {
    if (const uint32_t id = written.ids.Get(node)) by_id_[id] = node;
  }
  if (complaint_.instruction == 0 || complaint_.instruction > encoded_.size()) return;
  position_ = complaint_.instruction - 1;
  Identify();
}

void Rejection::Identify() {
  const Encoded& words = encoded_[position_];
  const spv::Op op = OpOf(words);
  if (const std::optional<Decoration> decoration = DecorationOf(words)) {
    inst_ = by_id_[words[1]];
    if (inst_) decoration_ = inst_->FindDecoration(decoration->kind, decoration->member);
  } else if (op == spv::OpEntryPoint) {
    const auto first = std::ranges::find(encoded_, op, OpOf);
    entry_ = &module_.entry_points[position_ - (first - encoded_.begin())];
    inst_ = entry_->function;
  } else if (op == spv::OpExecutionMode || op == spv::OpExecutionModeId) {
    inst_ = by_id_[words[1]];
    entry_ = &*std::ranges::find(module_.entry_points, inst_, &EntryPoint::function);
    mode_ = entry_->FindMode(static_cast<spv::ExecutionMode>(words[2]));
  } else if (op == spv::OpTypeForwardPointer) {
    inst_ = by_id_[words[1]];
  } else if (const Inst* node = NodeAt(position_); node && (node->op() == op || op == spv::OpUntypedVariableKHR)) {
    inst_ = node;
  }
}

// Code without an id is counted from the last instruction that has one.
const Inst* Rejection::NodeAt(size_t position) const {
  const auto grammar_at = [&](size_t at) { return grammar::FindOp(OpOf(encoded_[at])); };
  size_t at = position;
  while (at > 0 && !grammar_at(at)->has_result) --at;
  if (!grammar_at(at)->has_result) return nullptr;
  const Inst* node = by_id_[encoded_[at][grammar_at(at)->has_type ? 2 : 1]];
  for (; node && at < position; ++at) {
    node = node->op() == spv::OpLabel ? static_cast<const Block*>(node)->first() : node->next();
    while (Is(node, kOpHeapCast)) node = node->next();
  }
  return node;
}

bool Rejection::LastsWith(std::span<const spv::Capability> capabilities) const {
  std::vector<Encoded> edited = encoded_;
  for (const spv::Capability capability : capabilities) {
    const grammar::Entry* entry = grammar::FindEnumerant(grammar::Kind::kCapability, capability);
    if (entry->first_version == grammar::kNoVersion) {
      const auto after =
          std::ranges::find_if(edited, [](const Encoded& each) { return OpOf(each) != spv::OpCapability; });
      edited.insert(after, EncodeExtension(entry->extension(0)));
    } else if (entry->first_version > module_.version) {
      continue;
    }
    edited.insert(edited.begin(), Encoded{FirstWord(spv::OpCapability, 2), static_cast<uint32_t>(capability)});
  }
  return Lasts(edited, position_ + edited.size() - encoded_.size());
}

bool Rejection::LastsWithout(const std::function<bool(const Inst*, spv::Decoration)>& is_left_out) const {
  std::vector<Encoded> edited = encoded_;
  for (Encoded& words : edited) {
    const std::optional<Decoration> decoration = DecorationOf(words);
    if (decoration && is_left_out(by_id_[words[1]], decoration->kind)) words.clear();
  }
  return Lasts(edited, position_);
}

bool Rejection::LastsWithoutInterface() const {
  std::vector<Encoded> edited = encoded_;
  Encoded& words = edited[position_];
  words.resize(words.size() - entry_->interface.size());
  words[0] = FirstWord(spv::OpEntryPoint, words.size());
  return Lasts(edited, position_);
}

bool Rejection::Lasts(std::span<const Encoded> edited, size_t position) const {
  std::vector<uint32_t> words = header_;
  for (const Encoded& each : edited) words.insert(words.end(), each.begin(), each.end());
  const size_t left_out =
      std::ranges::count(edited.first(position), size_t{0}, [](const Encoded& each) { return each.size(); });
  return khronos::Examine(words, environment_).instruction == position - left_out + 1;
}

}  // namespace spvlegal::blame
