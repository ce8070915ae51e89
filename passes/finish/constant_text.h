#ifndef SPVLEGAL_PASSES_FINISH_CONSTANT_TEXT_H_
#define SPVLEGAL_PASSES_FINISH_CONSTANT_TEXT_H_

#include <string>

#include "core/pass_context.h"

namespace spvlegal {

// The text that `value` stands for: an OpString, or a pointer into a variable that is initialized with bytes. It may
// come through casts, constant offsets, and parameters on which all callers agree. Empty if that cannot be told.
std::string ConstantText(PassContext& context, const Inst* value);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_FINISH_CONSTANT_TEXT_H_
