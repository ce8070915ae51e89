#ifndef SPVLEGAL_CORE_TRANSFORM_RETYPE_H_
#define SPVLEGAL_CORE_TRANSFORM_RETYPE_H_

#include "core/ir/module.h"

namespace spvlegal {

// Whether RetypeAccesses can bridge the two: they have one shape, and their scalars are integers, bools or equal.
bool AreConvertible(const Inst* a, const Inst* b);

// After variables were given other types, or were replaced by variables of other types: fits the access chains into
// them, and converts the values that are loaded and stored. Needs legal pointers.
void RetypeAccesses(Module& module, const InstMap<bool>& is_retyped);

// Makes the variable point to a type that differs in decorations, or has 32-bit integers for bools or bytes.
void SetPointee(Module& module, Inst* variable, Inst* pointee);

// The array type, of any depth, with another innermost element. For a type that is no array: `element`.
Inst* WithElement(Module& module, Inst* type, Inst* element);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TRANSFORM_RETYPE_H_
