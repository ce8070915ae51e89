#ifndef SPVLEGAL_PASSES_CALLS_FRAMES_H_
#define SPVLEGAL_PASSES_CALLS_FRAMES_H_

#include <cstdint>
#include <unordered_map>

#include "core/ir/builder.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// The memory that each activation of a recursive function has to itself. A slot is an array with an element for each
// depth, so nothing is copied at a call, and the address of an outer activation's local stays valid.
class Frames {
 public:
  // `depth` is the number of the running activation. Every call and return passes through its block, which is complete.
  Frames(PassContext& context, Inst* depth);

  // Replaces a variable without an initializer by a slot.
  void MoveLocal(Inst* local);
  // Once the control flow is final: gives a slot to each value that lives across a call. Those are the values whose
  // definitions no longer dominate their uses.
  void KeepLiveValues();

 private:
  // These give the running activation's element. `local` is the variable that it stands for, or null.
  Inst* NewSlot(Inst* type, const Inst* local);
  Inst* NewArray(Inst* type, const Inst* local);
  Inst* NewVariables(Inst* type, const Inst* local);
  Inst* NewVariable(Inst* type, const Inst* local);
  bool FollowsFromDepth(const Inst* inst) const;
  Inst* Reload(Inst* value, Inst* position);

  PassContext& context_;
  Module& module_;
  Builder b_;
  Inst* depth_;
  Block* head_;
  uint32_t count_;
  std::unordered_map<const Inst*, Inst*> slots_;
  std::unordered_map<const Inst*, bool> may_hide_data_;
};

// A Function variable in the function of the builder's cursor, or a Private one.
Inst* NewHolder(Builder& builder, Inst* type, spv::StorageClass storage = spv::StorageClassFunction);

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CALLS_FRAMES_H_
