#ifndef SPVLEGAL_PASSES_CONTROL_FLOW_ABORTS_ESCORT_H_
#define SPVLEGAL_PASSES_CONTROL_FLOW_ABORTS_ESCORT_H_

#include <functional>
#include <span>
#include <vector>

#include "core/ir/builder.h"
#include "core/pass/pass_context.h"

namespace spvlegal {

// All invocations of a workgroup must come to a barrier, so one that has aborted still does. It runs nothing else: it
// goes from barrier to barrier, and where a branch decides which is next, the others tell it in workgroup memory.
class Escort {
 public:
  // `flag` gives the Private variable that is set once an invocation has aborted.
  Escort(PassContext& context, std::function<Inst*()> flag);

  // Itself, or in its callees.
  bool HasBarriers(const Function* function) const { return has_barriers_.Get(function); }
  // `exits` are the returns that only an invocation which has aborted takes.
  void Run(std::span<Inst* const> exits);

 private:
  class Route;

  bool IsStop(const Inst* inst) const;
  // Every invocation calls this together. Returns the `choice` of those that have one, or 0 if none has.
  Inst* ShareChoice(Inst* choice);
  void ClearChoicesAtStart();

  PassContext& context_;
  Module& module_;
  Builder b_;
  std::function<Inst*()> flag_;
  InstMap<bool> has_barriers_;
  InstMap<bool> is_entered_;  // By function: an invocation may call it after it has aborted.
  InstMap<bool> shares_choices_;
  Inst* choices_ = nullptr;
  Inst* turn_ = nullptr;
};

}  // namespace spvlegal

#endif  // SPVLEGAL_PASSES_CONTROL_FLOW_ABORTS_ESCORT_H_
