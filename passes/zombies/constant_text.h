#ifndef SPVLEGAL_PASSES_ZOMBIES_CONSTANT_TEXT_H_
#define SPVLEGAL_PASSES_ZOMBIES_CONSTANT_TEXT_H_

#include <string>
#include <vector>

#include "core/pass/pass_context.h"

namespace spvlegal {

// The texts that `value` may stand for: each an OpString, or a pointer into a variable that is initialized with bytes.
// They may come through casts, constant offsets, selects, phis and parameters. Those that cannot be told are left out.
std::vector<std::string> ConstantTexts(PassContext& context, const Inst* value);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_ZOMBIES_CONSTANT_TEXT_H_
