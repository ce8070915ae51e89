#include "passes/integers/printf_arguments.h"

#include <algorithm>
#include <string_view>

#include "core/ir/views.h"

namespace spvlegal {
namespace {

std::string Take(std::string_view& text, size_t count) {
  std::string taken(text.substr(0, count));
  text.remove_prefix(taken.size());
  return taken;
}

// Moves the text before the next conversion to `output`.
Conversion TakeConversion(std::string_view& format, std::string& output) {
  output += Take(format, format.find('%'));
  while (format.starts_with("%%")) output += Take(format, format.find('%', 2));
  Take(format, 1);
  Conversion conversion;
  conversion.flags = Take(format, format.find_first_not_of("-+ #.0123456789"));
  if (format.starts_with('v')) conversion.lanes = Take(format, format.find_first_not_of("0123456789", 1));
  conversion.length = Take(format, format.find_first_not_of("hl"));
  conversion.letter = Take(format, 1);
  // DebugPrintf also spells %lu as %ul.
  if (conversion.letter == "u" && format.starts_with('l')) conversion.length = Take(format, 1);
  return conversion;
}

}  // namespace

bool IsDebugPrintf(const Inst* inst) {
  return inst->op() == spv::OpExtInst && ExtInstOp(inst).set_name() == "NonSemantic.DebugPrintf" &&
         !ExtInstOp(inst).arguments().empty();
}

std::string JoinLanes(const std::string& text, uint32_t lanes) {
  std::string joined = text;
  for (uint32_t i = 1; i < lanes && !text.empty(); ++i) joined.append(", ").append(text);
  return joined;
}

void RewritePrintfArguments(Module& module, Inst* inst,
                            const std::function<Printed(Inst*, const Conversion&)>& rewrite) {
  constexpr uint32_t kFormat = ExtInstOp::kFirstArgument;
  std::string_view format = inst->arg(kFormat)->name();
  std::string new_format;
  std::vector<Operand> operands(inst->operands().begin(), inst->operands().begin() + kFormat + 1);
  for (uint32_t i = kFormat + 1; i < inst->size(); ++i) {
    const Printed printed = rewrite(inst->arg(i), TakeConversion(format, new_format));
    new_format += printed.format;
    operands.insert(operands.end(), printed.arguments.begin(), printed.arguments.end());
  }
  operands[kFormat] = module.String(new_format.append(format));
  module.Rewrite(inst, spv::OpExtInst, operands);
}

}  // namespace spvlegal
