#ifndef SPVLEGAL_PASSES_IMPORT_RUST_DIALECT_H_
#define SPVLEGAL_PASSES_IMPORT_RUST_DIALECT_H_

#include "core/pass/pass_context.h"

namespace spvlegal {

// Translates what rust-gpu writes in place of well-typed code. It runs before the input is checked, and leaves alone
// what it does not recognize.
//
// Needs: nothing.
// Establishes: a constant pointer is cast to the type that it is used at, a bitcast takes only numbers and pointers,
// and an index into a struct names a member. Saturating sums and volatile loads are real code without a mark.
// NonUniform stays only if the module declares ShaderNonUniform.
bool TranslateRustDialect(PassContext& context);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_IMPORT_RUST_DIALECT_H_
