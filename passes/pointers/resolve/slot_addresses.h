#ifndef SPVLEGAL_PASSES_POINTERS_RESOLVE_SLOT_ADDRESSES_H_
#define SPVLEGAL_PASSES_POINTERS_RESOLVE_SLOT_ADDRESSES_H_

#include <vector>

#include "core/ir/builder.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// A 4-byte address has no room to say which buffer of an array it is in. As an integer it still serves to compare
// and subtract pointers and to test for null or alignment, if the slot is known at that use.
class SlotAddresses {
 public:
  SlotAddresses(PassContext& context, Builder& builder) : context_(context), b_(builder) {}

  // Returns what stands for the address from here on.
  Inst* Add(Inst* address, Inst* slot);
  // Makes the uses in a rewritten function tell slots apart, and refuses those that cannot.
  void Finish(const Function* function);

 private:
  void Visit(Inst* inst);
  bool Combine(Inst* inst, Inst* first_slot, Inst* second_slot);

  PassContext& context_;
  Builder& b_;
  InstMap<Inst*> slots_;
  bool has_any_ = false;
};

void RefuseAddressWithoutSlot(PassContext& context, const Inst* user);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_POINTERS_RESOLVE_SLOT_ADDRESSES_H_
