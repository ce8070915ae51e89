#include "passes/printf/printf_record.h"

#include <array>

#include "core/ir/query.h"

namespace spvlegal {

Inst* NewPrintfBuffer(Module& module) {
  const std::array decorations = {module.NewDecoration(spv::DecorationBlock),
                                  module.NewDecoration(spv::DecorationOffset, {Lit(0)}, 0)};
  Inst* type = module.StructType({module.ArrayType(module.U32Type(), nullptr, 4)},
                                 module.NewAttributes({.decorations = decorations}));
  Inst* buffer = module.NewVariable(spv::StorageClassStorageBuffer, type);
  module.SetName(buffer, "printf");
  module.Decorate(buffer, spv::DecorationDescriptorSet, {Lit(ClspvNotes::kPrintfSet)});
  module.Decorate(buffer, spv::DecorationBinding, {Lit(0)});
  return buffer;
}

void PrintfRecord::AddText(std::string_view text) {
  text_ += text;
  for (const char letter : text) format_.text.append(letter == '%' ? 2 : 1, letter);
}

void PrintfRecord::AddValue(Inst* value, const printf_format::Specifier& specifier) {
  const bool is_wide = BitWidth(value->type()) == 64;
  std::string& text = format_.text.append("%").append(specifier.flags);
  if (specifier.width != 0) text += std::to_string(specifier.width);
  if (specifier.precision) text.append(".").append(std::to_string(*specifier.precision));
  if (is_wide && !specifier.is_float()) text += 'l';
  text += specifier.conversion;
  format_.argument_bytes.push_back(is_wide ? 8 : 4);

  Inst* bits = builder_.Bitcast(module_.VectorType(module_.U32Type(), is_wide ? 2 : 1), value);
  words_.push_back(is_wide ? builder_.Extract(bits, 0) : bits);
  if (is_wide) words_.push_back(builder_.Extract(bits, 1));
}

uint32_t PrintfRecord::IdOf(const ClspvNotes::PrintfFormat& format) {
  auto& ids = module_.clspv.printf_ids;
  return ids.try_emplace(format, static_cast<uint32_t>(ids.size())).first->second;
}

Inst* PrintfRecord::Emit() {
  if (words_.empty()) {
    if (text_.empty()) return module_.Bool(false);
    // clvk drops all that follows a format without a conversion.
    words_ = {module_.U32(IdOf({text_}))};
    format_ = {"%s", {4}};
  }
  words_.insert(words_.begin(), module_.U32(IdOf(format_)));
  return Append();
}

Inst* PrintfRecord::Append() {
  const auto word = [&](Inst* index) { return builder_.AccessChain(buffer_, {module_.U32(0), index}); };
  Inst* type = module_.U32Type();
  Inst* scope = module_.U32(spv::ScopeDevice);
  Inst* relaxed = module_.U32(spv::MemorySemanticsMaskNone);
  Inst* counter = word(module_.U32(0));
  Inst* capacity = builder_.Binary(spv::OpISub, builder_.Emit(spv::OpArrayLength, type, {buffer_, Lit(0)}), 1);
  const auto is_within = [&](Inst* count) { return builder_.Compare(spv::OpULessThan, count, capacity); };
  const auto write = [&] {
    const auto size = static_cast<uint32_t>(words_.size());
    Inst* start = builder_.Emit(spv::OpAtomicIAdd, type, {counter, scope, relaxed, module_.U32(size)});
    const auto store = [&](uint32_t i) { builder_.Store(word(builder_.Binary(spv::OpIAdd, start, i + 1)), words_[i]); };
    // The host reads the id even of a record that is cut off.
    builder_.If(is_within(start), [&] { store(0); });
    Inst* fits = is_within(builder_.Binary(spv::OpIAdd, start, size - 1));
    builder_.If(fits, [&] {
      for (uint32_t i = 1; i < size; ++i) store(i);
    });
    return builder_.Unary(spv::OpLogicalNot, fits);
  };
  // A count that went on growing would wrap around.
  Inst* has_room = is_within(builder_.Emit(spv::OpAtomicLoad, type, {counter, scope, relaxed}));
  return builder_.IfElse(has_room, write, [&] { return module_.Bool(true); });
}

}  // namespace spvlegal
