#ifndef SPVLEGAL_PASSES_SIMPLIFY_SSA_H_
#define SPVLEGAL_PASSES_SIMPLIFY_SSA_H_

#include <cstdint>
#include <span>

#include "core/ir/module.h"
#include "core/pass/pass_context.h"
#include "core/transform/promotion_notes.h"

namespace spvlegal {

// A load or a store of one whole slot, a piece of memory that is to become a value.
struct SlotAccess {
  Inst* inst;
  uint32_t slot;
};

// Replaces the accesses, given in the function's order, by values and phis. An access whose type is not its slot's
// goes through a bitcast. A slot is undefined until it is stored.
//
// Many slots that meet in wide joins would need phis of quadratic size. Those that hold no reference get a variable
// each instead. Returns whether any slot became a value.
//
// `parts` tells DebugInfo where each slot lay. Without it, the variables of the source lose their values.
bool BuildSsa(PassContext& context, const Function& function, std::span<Inst* const> slot_types,
              std::span<const SlotAccess> accesses, std::span<const PromotedPart> parts = {});

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_SSA_H_
