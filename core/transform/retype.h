#ifndef SPVLEGAL_CORE_TRANSFORM_RETYPE_H_
#define SPVLEGAL_CORE_TRANSFORM_RETYPE_H_

#include <span>
#include <vector>

#include "core/ir/builder.h"
#include "core/ir/module.h"
#include "core/ir/query.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// Gives things other types. Interned nodes never change, so all of this makes new ones. For values, see
// Builder::Reshape.

// Types and constants.

// The node like `global`, of that type, with `map(id)` for each operand that is an id.
template <typename Map>
Inst* Remade(Module& module, const Inst* global, Inst* type, const Attributes* attributes, const Map& map) {
  std::vector<Operand> operands(global->operands().begin(), global->operands().end());
  for (Operand& operand : operands) {
    if (operand.is_id()) operand = map(operand.id());
  }
  return module.Intern(global->op(), type, operands, attributes);
}

// The type with `map(part)` for its members, its element or its pointee.
template <typename Map>
Inst* WithParts(Module& module, const Inst* type, const Attributes* attributes, const Map& map) {
  return Remade(module, type, nullptr, attributes,
                [&](Inst* operand) { return IsType(operand) ? map(operand) : operand; });
}

// It keeps its storage class and its decorations.
Inst* WithPointee(Module& module, const Inst* pointer_type, Inst* pointee);

// The array type, of any depth, with another innermost element. For a type that is no array: `element`.
Inst* WithElement(Module& module, Inst* type, Inst* element);

// Variables, once pointers are legal.

// Whether Builder::Reshape can bridge the two: they have one shape, and their scalars are integers, bools or equal.
bool AreConvertible(const Inst* a, const Inst* b);

// Makes the variable point to a convertible type, and converts its initializer.
void SetPointee(Module& module, Inst* variable, Inst* pointee);

// After variables were given other types, or were replaced by variables of other types: fits the access chains into
// them, and their loads, stores and copies.
void RetypeAccesses(Module& module, const InstMap<bool>& is_retyped);

// Makes a load or a store move the type that its pointer has, and converts the value.
void FitToPointee(Builder& builder, Inst* access);

// The whole module.

struct Replacement {
  Inst* old;
  Inst* by;  // It may hold `old`, which then means itself.
};

// Replaces types and constants wherever they are used, within others too. Values are not converted.
void ReplaceGlobals(PassContext& context, std::span<const Replacement> replacements);

}  // namespace spvlegal

#endif  // SPVLEGAL_CORE_TRANSFORM_RETYPE_H_
