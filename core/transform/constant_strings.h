// Finds the text behind a pointer into constant memory.
#ifndef SPVLEGAL_CORE_TRANSFORM_CONSTANT_STRINGS_H_
#define SPVLEGAL_CORE_TRANSFORM_CONSTANT_STRINGS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/ir/builder.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// The text up to the first zero, if `pointer` lies a constant way into a constant table of bytes.
std::optional<std::string> ConstantString(PassContext& context, Inst* pointer);

struct StringPlace {
  Inst* variable = nullptr;
  uint64_t offset = 0;

  bool operator==(const StringPlace&) const = default;
};

// Follows selects, phis, parameters, results, tables of pointers and run-time indices to the distinct constant strings
// that `pointer` may be. Empty if it may be anything else, or if there are more than `limit`.
std::vector<StringPlace> PossibleStrings(PassContext& context, Inst* pointer, size_t limit);

// The same for a message, where it is enough to find most: also an OpString, any initialized variable, and text that
// lacks its final zero.
std::vector<std::string> PossibleTexts(PassContext& context, Inst* value);

// The address of a constant string, computed at the cursor.
Inst* PointerToString(Builder& builder, const StringPlace& place, Inst* pointer_type);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TRANSFORM_CONSTANT_STRINGS_H_
