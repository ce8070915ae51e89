#ifndef SPVLEGAL_PASSES_IMPORT_ZIG_DIALECT_H_
#define SPVLEGAL_PASSES_IMPORT_ZIG_DIALECT_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Needs: nothing; the code may be ill-typed.
// Establishes: where Zig takes a pointer to a union's declared member for one to another member, a cast says so.
bool TranslateZigDialect(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_IMPORT_ZIG_DIALECT_H_
