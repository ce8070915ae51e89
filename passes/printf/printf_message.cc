#include "passes/printf/printf_message.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "core/ir/query.h"
#include "spirv/unified1/NonSemanticDebugPrintf.h"

namespace spvlegal {
namespace {

using printf_format::Form;
using printf_format::Range;

// Writes a format that the validation layer reads as C would. A zero with a precision of 0 prints nothing, and keeps
// apart what the layer would take for one thing.
class Writer {
 public:
  Writer(Builder& builder, bool has_int64) : builder_(builder), module_(builder.module()), has_int64_(has_int64) {}

  void AddText(std::string_view text) {
    for (const char character : text) {
      // The layer's check skips the character after a conversion, and drops the message if that was half of a %%.
      if (character == '%' && skips_next_) AddValue("%.0x", module_.U32(0));
      // An `l` after a conversion makes the layer read 64 bits.
      if (character == 'l' && ends_in_conversion()) {
        if (has_int64_) {
          AddValue("%.0lx", module_.Int(module_.IntType(64), 0));
        } else {
          AddText(" ");
        }
      }
      format_.append(character == '%' ? 2 : 1, character);
      skips_next_ = false;
    }
  }

  void AddValue(std::string_view conversion, Inst* value) {
    const bool is_wide = BitWidth(value->type()) == 64;
    if (is_wide && IsFloat(value->type()) && places_ >= kPlacesForDoubles) Flush();
    // The layer respells the first %ul in the text before a 64-bit integer, even an escaped one.
    if (is_wide && format_.find("%%ul", text_start_) != std::string::npos) AddValue("%.0x", module_.U32(0));
    format_ += conversion;
    text_start_ = format_.size();
    skips_next_ = !skips_next_;
    values_.emplace_back(value);
    places_ += is_wide && IsInt(value->type()) && !has_int64_ ? 2 : 1;
  }

  void Flush() {
    if (format_.empty()) return;
    values_.insert(values_.begin(), {module_.InstructionSet("NonSemantic.DebugPrintf"),
                                     Lit(NonSemanticDebugPrintfDebugPrintf), module_.String(format_)});
    builder_.Emit(spv::OpExtInst, module_.VoidType(), values_);
    format_.clear();
    values_.clear();
    text_start_ = places_ = 0;
    skips_next_ = false;
  }

 private:
  // The layer notes which values are doubles in a mask of one word.
  static constexpr size_t kPlacesForDoubles = 32;

  bool ends_in_conversion() const { return !values_.empty() && text_start_ == format_.size(); }

  Builder& builder_;
  Module& module_;
  bool has_int64_;
  std::string format_;
  std::vector<Operand> values_;
  size_t text_start_ = 0;  // After the last conversion.
  size_t places_ = 0;      // The number of values, once integers are lowered.
  bool skips_next_ = false;
};

}  // namespace

void PrintfMessage::AddText(std::string text) { fields_.push_back({.forms = {{.before = std::move(text)}}}); }

void PrintfMessage::AddValue(Inst* value, std::vector<Range> ranges, Form plain) {
  Field& field = fields_.emplace_back(Field{.value = value, .ranges = std::move(ranges), .plain = std::move(plain)});
  for (const Range& range : field.ranges) {
    if (std::ranges::count(field.forms, range.form) == 0) field.forms.push_back(range.form);
  }
}

// The fields with the fewest forms come first, so that as many as possible are exact. Returns the number of outcomes.
size_t PrintfMessage::FitBudget(size_t most_outcomes) {
  std::vector<Field*> order;
  for (Field& field : fields_) {
    if (field.forms.size() > 1) order.push_back(&field);
  }
  std::ranges::stable_sort(order, {}, [](const Field* field) { return field->forms.size(); });
  size_t outcomes = 1;
  for (Field* field : order) {
    if (outcomes * field->forms.size() > most_outcomes) field->forms = {field->plain};
    outcomes *= field->forms.size();
  }
  return outcomes;
}

Inst* PrintfMessage::FormIndex(const Field& field) {
  Module& module = builder_.module();
  Inst* bits = builder_.Bitcast(module.IntType(BitWidth(field.value->type())), field.value);
  Inst* index = nullptr;
  for (const Range& range : field.ranges) {
    Inst* own = module.U32(static_cast<uint32_t>(std::ranges::find(field.forms, range.form) - field.forms.begin()));
    Inst* first = module.Int(bits->type(), range.first);
    index = index ? builder_.Select(builder_.Compare(spv::OpUGreaterThanEqual, bits, first), own, index) : own;
  }
  return index;
}

void PrintfMessage::EmitOutcome(size_t outcome) {
  Writer writer(builder_, has_int64_);
  for (const Field& field : fields_) {
    const Form& form = field.forms[outcome % field.forms.size()];
    outcome /= field.forms.size();
    writer.AddText(form.before);
    if (!form.conversion.empty()) writer.AddValue(form.conversion, field.value);
    writer.AddText(form.after);
  }
  writer.Flush();
}

void PrintfMessage::Emit(size_t most_outcomes) {
  const size_t outcomes = FitBudget(most_outcomes);
  if (outcomes == 1) return EmitOutcome(0);
  Module& module = builder_.module();
  // Each field is one digit of the outcome's number.
  Inst* chosen = module.U32(0);
  size_t weight = 1;
  for (const Field& field : fields_) {
    if (field.forms.size() == 1) continue;
    chosen = builder_.Binary(spv::OpIAdd, chosen, builder_.Binary(spv::OpIMul, FormIndex(field), weight));
    weight *= field.forms.size();
  }
  for (uint32_t outcome = 0; outcome < outcomes; ++outcome) {
    builder_.If(builder_.Compare(spv::OpIEqual, chosen, module.U32(outcome)), [&] { EmitOutcome(outcome); });
  }
}

}  // namespace spvlegal
