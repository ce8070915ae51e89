#ifndef SPVLEGAL_PASSES_SIMPLIFY_SSA_H_
#define SPVLEGAL_PASSES_SIMPLIFY_SSA_H_

#include <cstdint>
#include <span>

#include "core/ir/module.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// A load or a store of one whole slot, a piece of memory that is to become a value.
struct SlotAccess {
  Inst* inst;
  uint32_t slot;
};

// Replaces the accesses, given in the function's order, by values and phis. An access whose type is not its slot's
// goes through a bitcast. A slot is undefined until it is stored.
void BuildSsa(PassContext& context, const Function& function, std::span<Inst* const> slot_types,
              std::span<const SlotAccess> accesses);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_SIMPLIFY_SSA_H_
