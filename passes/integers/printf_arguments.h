// Changes the arguments of a DebugPrintf together with the conversions that print them.
#ifndef SPVLEGAL_PASSES_INTEGERS_PRINTF_ARGUMENTS_H_
#define SPVLEGAL_PASSES_INTEGERS_PRINTF_ARGUMENTS_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/ir/module.h"

namespace spvlegal {

// `%08v2lx` is {"08", "v2", "l", "x"}.
struct Conversion {
  std::string flags;
  std::string lanes;
  std::string length;
  std::string letter;

  std::string Text() const { return letter.empty() ? "" : "%" + flags + lanes + length + letter; }
  Conversion Scalar() const { return {flags, "", length, letter}; }
};

struct Printed {
  std::string format;
  std::vector<Inst*> arguments;
};

bool IsDebugPrintf(const Inst* inst);

// `text` once for each lane, set apart as DebugPrintf does it for a vector.
std::string JoinLanes(const std::string& text, uint32_t lanes);

// Replaces each argument and its conversion, which is empty if the format has too few, by what `rewrite` gives.
void RewritePrintfArguments(Module& module, Inst* inst,
                            const std::function<Printed(Inst*, const Conversion&)>& rewrite);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_INTEGERS_PRINTF_ARGUMENTS_H_
