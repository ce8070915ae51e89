#ifndef SPVLEGAL_PASSES_PRINTF_PRINTF_RECORD_H_
#define SPVLEGAL_PASSES_PRINTF_PRINTF_RECORD_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/ir/builder.h"
#include "passes/printf/printf_format.h"

namespace spvlegal {

// The buffer that clspv's hosts print from: a count of words, and then the records.
Inst* NewPrintfBuffer(Module& module);

// One printf as a record of that buffer: the id of a format, then its values. The host gets plain C conversions.
class PrintfRecord {
 public:
  PrintfRecord(Builder& builder, Inst* buffer) : builder_(builder), module_(builder.module()), buffer_(buffer) {}

  void AddText(std::string_view text);
  // `value` is a scalar of 32 or 64 bits.
  void AddValue(Inst* value, const printf_format::Specifier& specifier);

  // Returns whether the buffer had no room.
  Inst* Emit();

 private:
  uint32_t IdOf(const ClspvNotes::PrintfFormat& format);
  Inst* Append();

  Builder& builder_;
  Module& module_;
  Inst* buffer_;
  ClspvNotes::PrintfFormat format_;
  std::string text_;  // Without the conversions, and not escaped.
  std::vector<Inst*> words_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_PRINTF_PRINTF_RECORD_H_
