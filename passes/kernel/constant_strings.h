// Finds the text behind a pointer into constant memory.
#ifndef SPVLEGAL_PASSES_KERNEL_CONSTANT_STRINGS_H_
#define SPVLEGAL_PASSES_KERNEL_CONSTANT_STRINGS_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/ir/builder.h"
#include "core/pass_context.h"

namespace spvlegal {

// The text up to the first zero, if `pointer` lies a constant way into a constant table of bytes.
std::optional<std::string> ConstantString(PassContext& context, Inst* pointer);

// Follows selects, phis, parameters and tables of pointers to the distinct constant strings that `pointer` may be.
// Empty if it may be anything else, or if there are more than `limit`.
std::vector<Inst*> PossibleStrings(PassContext& context, Inst* pointer, size_t limit);

// The address of a constant string once more, at the cursor, where the original may not be visible.
Inst* RebuildString(PassContext& context, Builder& builder, Inst* string, Inst* pointer_type);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_KERNEL_CONSTANT_STRINGS_H_
