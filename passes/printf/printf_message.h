#ifndef SPVLEGAL_PASSES_PRINTF_PRINTF_MESSAGE_H_
#define SPVLEGAL_PASSES_PRINTF_PRINTF_MESSAGE_H_

#include <cstddef>
#include <string>
#include <vector>

#include "core/ir/builder.h"
#include "passes/printf/printf_format.h"

namespace spvlegal {

// The text of one printf, as DebugPrintf instructions. Where the format depends on a value, there is one instruction
// for each outcome, and branches choose among them.
class PrintfMessage {
 public:
  PrintfMessage(Builder& builder, bool has_int64) : builder_(builder), has_int64_(has_int64) {}

  void AddText(std::string text);
  // `value` is a scalar of 32 or 64 bits. `ranges` are its exact forms; `plain` serves if those are too many.
  void AddValue(Inst* value, std::vector<printf_format::Range> ranges, printf_format::Form plain);

  void Emit(size_t most_outcomes);

 private:
  struct Field {
    Inst* value = nullptr;
    std::vector<printf_format::Range> ranges;
    std::vector<printf_format::Form> forms;  // Those of the ranges, each once.
    printf_format::Form plain;
  };

  size_t FitBudget(size_t most_outcomes);
  Inst* FormIndex(const Field& field);
  void EmitOutcome(size_t outcome);

  Builder& builder_;
  bool has_int64_;
  std::vector<Field> fields_;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_PRINTF_PRINTF_MESSAGE_H_
