// rust-gpu writes strings, slices and untyped constants in forms that the IR cannot hold.
#ifndef SPVLEGAL_CORE_BINARY_RUST_CONSTANTS_H_
#define SPVLEGAL_CORE_BINARY_RUST_CONSTANTS_H_

#include "core/ir/module.h"

namespace spvlegal {

// What a constant is read as, if that differs from what it says. Else null. A composite of a runtime array gets a
// length, and so does a struct that ends in one. A constant that is marked as a stand-in becomes a marked OpUndef,
// and so does a marked pointer in an array of integers.
Inst* TranslateConstant(Module& module, spv::Op op, Inst* type, Operands operands, const Attributes* attributes);

// Gives a Private variable the type of such an initializer. One of void gets an empty struct.
void FitVariable(Module& module, Inst* variable);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_BINARY_RUST_CONSTANTS_H_
